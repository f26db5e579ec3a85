"""No key marks an answer that the grader has not had before them."""

import pytest
from playwright.sync_api import expect

from tests.support.chromium import after_second_stage, hold, look
from tests.support.samples.classes import SEASONS, class_csv
from tests.support.site import running

ANALYSIS_TIMEOUT = 180_000
ANSWERS = [f"Wrong {word}." for word in ("moon", "wind", "rain", "tides", "soil", "fog")]
ANSWERS += ["The axis is tilted."]


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unseen")
    openings = ["", "Well, ", "I think ", "I think that ", "Well, I think ", "Well I think that "]
    alike = [f"{one}the axis is tilted{end}" for one in openings for end in ("", " I think", "!")]
    (folder / "quiz.csv").write_bytes(class_csv(SEASONS, dict(enumerate([*ANSWERS, *alike]))))
    with running(folder / "home", "demo", folder / "quiz.csv", "--no-browser") as (link, _):
        yield link


@pytest.fixture
def groups(page, link):
    page.goto(link)
    page.get_by_role("link", name="Why is it warmer").click()
    expect(page.locator("#groups")).to_be_visible(timeout=ANALYSIS_TIMEOUT)
    after_second_stage(page)
    return page


def test_a_groups_mark_asks_before_it_reaches_answers_that_are_not_shown(groups):
    asked, head = [], groups.locator(".group-head[data-unseen]").first
    head.focus()
    groups.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    groups.keyboard.press("c")
    assert "not shown" in asked[0]
    groups.reload()
    expect(groups.locator("#progress")).to_contain_text("0 of 25 marked")
    head.focus()
    groups.once("dialog", lambda dialog: dialog.accept())
    groups.keyboard.press("c")
    expect(head).to_contain_text("2 / 2")


def test_drumming_on_a_key_or_holding_it_marks_one_answer(groups):
    groups.goto(f"{groups.url}guided/?all=1")
    posted = []
    groups.on("request", lambda request: request.method == "POST" and posted.append(request))
    look(groups)
    for _ in range(6):
        groups.keyboard.press("x")
        groups.wait_for_timeout(250)
    assert len(posted) == 1
    groups.locator("#panel-zero").focus()
    for key in ("Enter", "x"):
        look(groups)
        for _ in range(3):
            groups.keyboard.down(key)
            groups.wait_for_timeout(600)
        groups.keyboard.up(key)
    assert len(posted) == 3


@pytest.mark.parametrize("saving", ["Escape", "Control+Enter"])
def test_saving_what_is_typed_does_not_repeat_the_last_verdict(groups, saving):
    keyboard = groups.keyboard
    first, second = (groups.locator(".line", has_text=one).first for one in ("tides", "soil"))
    for row, key, points in ((second, "c", "2 / 2"), (first, "x", "0 / 2")):
        row.focus()
        look(groups)
        # The row may have these points already, from an earlier test.
        with groups.expect_response(lambda reply: reply.request.method == "POST"):
            keyboard.press(key)
        expect(row).to_contain_text(points)
    for key, typed, points in (("f", f"See {saving}", "2 / 2"), ("p", "1", "1 / 2")):
        second.focus()
        look(groups)
        keyboard.press(key)
        keyboard.type(typed)
        with groups.expect_response(lambda reply: reply.request.method == "POST"):
            keyboard.press(saving)
        look(groups)
        expect(second).to_contain_text(points)
    expect(first).to_contain_text("0 / 2")


@pytest.mark.parametrize("saving", ["Escape", "Control+Enter"])
def test_feedback_that_is_typed_and_ended_during_a_slow_save_takes_no_more_keys(groups, saving):
    keyboard = groups.keyboard
    row = groups.locator(".line", has_text="soil" if saving == "Escape" else "tides").first
    row.focus()
    look(groups)
    held = hold(groups, "**/mark", times=1)
    keyboard.press("c")
    keyboard.type("f Late.")
    keyboard.press(saving)
    keyboard.type("p1.5")
    keyboard.press(saving)
    held().continue_()
    expect(row).to_have_attribute("data-old_points", "1.5")
    assert row.get_attribute("data-old_feedback").endswith("Late.")


def test_after_feedback_and_a_click_the_keys_mark_the_next_answer(groups):
    groups.goto(f"{groups.url}guided/?all=1")
    first = groups.locator(".served").get_attribute("id")
    groups.locator("#panel-feedback").fill("Think again.")
    look(groups)
    groups.locator("#panel-zero").click()
    expect(groups.locator(f"#{first}")).to_have_count(0)
    expect(groups.locator(".served")).to_be_focused()
