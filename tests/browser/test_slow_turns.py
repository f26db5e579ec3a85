"""A mark is kept when a slow save and the turning of a group's page overlap."""

import pytest
from playwright.sync_api import expect

from tests.support.chromium import after_second_stage, hold, look
from tests.support.samples.classes import SEASONS, class_csv
from tests.support.site import running


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    folder = tmp_path_factory.mktemp("turns")
    answers = {f"s{n}": "The axis is tilted." if n < 60 else "It is closer." for n in range(120)}
    (folder / "quiz.csv").write_bytes(class_csv(SEASONS, answers))
    with running(folder / "home", "demo", folder / "quiz.csv", "--no-browser") as (link, _):
        yield link


@pytest.mark.parametrize(("slow", "text"), [("save", "is tilted."), ("turn", "It is closer.")])
def test_the_page_turns_after_the_marks_are_saved(page, link, slow, text):
    page.goto(link)
    page.get_by_role("link", name="Why is it warmer").click()
    expect(page.locator("#groups")).to_be_visible(timeout=180_000)
    after_second_stage(page)
    group = page.locator(".group", has_text=text)
    group.get_by_text("Show each student").click()
    expect(group).to_contain_text("Answers 1–25 of 60")
    turn, lines = group.get_by_role("button", name="Next").click, group.locator(".line")
    look(page)

    if slow == "turn":
        held = hold(page, "**/*skip=25*", times=1)
        turn()
        held()
    held = hold(page, "**/mark", times=1)
    lines.nth(0).get_by_role("button", name="Correct", exact=True).click()
    save = held()
    if slow == "save":
        turn()
    page.wait_for_timeout(500)
    expect(group).to_contain_text("Answers 1–25 of 60")
    lines.nth(1).get_by_role("button", name="Incorrect").click()
    save.continue_()

    expect(group).to_contain_text("Answers 26–50 of 60")
    group.get_by_role("button", name="Previous").click()
    expect(lines.nth(0)).to_have_attribute("data-old_points", "2")
    expect(lines.nth(1)).to_have_attribute("data-old_points", "0")
    expect(page.locator("#failure")).to_be_hidden()
