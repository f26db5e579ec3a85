"""A large group's different answers, and its students, come a page at a time."""

import csv
import io
import re
import subprocess
from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from tests.support.chromium import after_second_stage, hold, look, serious_violations
from tests.support.samples.classes import SEASONS, class_csv
from tests.support.site import COMMAND, environment, running

WORDINGS = [f"The axis is tilted by {n} degrees." for n in range(1, 51)]
# How a model groups them is not what is tested.
IN_ONE_GROUP = """
from essaygrade.answers.models import Question
from essaygrade.courses.models import User
from essaygrade.grading.short_answers.moves import place_answers

question = Question.objects.get()
answers = list(question.answers.values_list("pk", flat=True))
place_answers(User.objects.get(), question, answers, answers[0])
"""


def test_turning_pages_keeps_the_choice_in_the_group_and_what_was_seen(page, tmp_path):
    answers = {f"s{n}": "The axis is tilted." if n < 70 else "No idea." for n in range(130)}
    (tmp_path / "quiz.csv").write_bytes(class_csv(SEASONS, answers))
    with running(tmp_path / "home", "demo", tmp_path / "quiz.csv", "--no-browser") as (link, _):
        page.goto(link)
        page.get_by_role("link", name="Why is it warmer").click()
        expect(page.locator("#groups")).to_be_visible(timeout=180_000)
        after_second_stage(page)
        group = page.locator(".group", has_text="No idea.")
        everyone = group.locator(".line").get_attribute("data-answers").split(",")
        group.locator(".line").focus()
        page.wait_for_timeout(800)
        group.get_by_text("Show each student").click()
        group.get_by_role("button", name="Next").click()
        expect(group).to_contain_text("Answers 26–50 of 60")
        expect(group.locator(".line").first).to_have_attribute("aria-current", "true")
        look(page)
        page.keyboard.press("c")
        expect(group.locator(".line").first).to_contain_text("2 / 2")
        expect(group).to_contain_text("Answers 26–50 of 60")

        group.locator(".group-head").focus()
        page.once("dialog", lambda dialog: dialog.accept())
        with page.expect_request(lambda request: request.method == "POST") as sent:
            page.keyboard.press("x")
        expect(page.locator("#progress")).to_contain_text("60 of 130 marked")
        # Their one line was on screen before it was taken apart.
        posted = parse_qs(sent.value.post_data)
        assert sorted(posted["shown"][0].split(",")) == sorted(everyone)
        assert "off_screen" not in posted


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """The address of one group of 50 different answers, each written twice, and the cookies."""
    folder = tmp_path_factory.mktemp("wordings")
    answers = {f"s{n}": text for n, text in enumerate(WORDINGS * 2)}
    (folder / "quiz.csv").write_bytes(class_csv(SEASONS, answers))
    with running(folder / "home", "demo", folder / "quiz.csv", "--no-browser") as (link, _):
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(link)
            page.get_by_role("link", name="Why is it warmer").click()
            expect(page.locator("#groups")).to_be_visible(timeout=180_000)
            after_second_stage(page)
            address, cookies = page.url, context.cookies()
        moving = [COMMAND, "shell", "-c", IN_ONE_GROUP]
        subprocess.run(moving, env=environment(folder / "home"), check=True)
        yield address, cookies


@pytest.fixture
def group(page, site):
    """The group at its first 20 different answers. A test's marks are undone after it."""
    page.context.add_cookies(site[1])
    page.goto(site[0])
    turn(page, "Show more", "Different answers 1–20 of 50")
    yield page.locator(".group")
    page.reload()
    for _ in range(3):
        if re.search(r"\b0 of 100", page.locator("#progress").inner_text()):
            return
        with page.expect_event("load"):
            page.get_by_role("button", name="Undo").click()
    pytest.fail("the test's marks were not undone")


def pager(page, name):
    return page.locator(".group-foot").get_by_role("button", name=name)


def turn(page, name, told):
    expect(page.locator(".htmx-added, .htmx-settling")).to_have_count(0)
    pager(page, name).press("Enter")
    expect(page.locator(".group-foot")).to_contain_text(told)
    look_at_lines(page)


def look_at_lines(page):
    """As long as a line must be on the screen to count as seen."""
    page.wait_for_timeout(700)


def texts_in(group):
    return group.locator(".line [data-title]").all_inner_texts()


def exported(page):
    """By wording, the points and statuses of its students."""
    reply = page.request.get(page.url.split("questions/")[0] + "assessments/1/marks.csv")
    marks = {text: set() for text in WORDINGS}
    for row in csv.DictReader(io.StringIO(reply.body().decode("utf-8-sig"))):
        text = WORDINGS[int(row["Student"][1:]) % len(WORDINGS)]
        marks[text].add((row["Q1 points"], row["Q1 status"]))
    return marks


def test_a_groups_mark_counts_as_seen_on_the_pages_that_were_shown(page, group):
    page.set_viewport_size({"width": 1200, "height": 2400})
    look_at_lines(page)
    first = texts_in(group)
    turn(page, "Next", "Different answers 21–40 of 50")
    own, *second = texts_in(group)
    page.keyboard.press("x")
    expect(page.locator("#progress")).to_contain_text("2 of 100 marked")
    assert texts_in(group) == [own, *second]
    turn(page, "Previous", "Different answers 1–20 of 50")
    assert texts_in(group) == first

    group.locator(".group-head").focus()
    page.once("dialog", lambda dialog: dialog.accept())
    page.keyboard.press("c")
    expect(page.locator("#progress")).to_contain_text("100 of 100 marked")
    expected = {text: {("2", "applied to a group, not read")} for text in WORDINGS}
    expected |= {text: {("2", "applied to a group")} for text in first + second}
    assert exported(page) == expected | {own: {("0", "read individually")}}
    turn(page, "Next", "Different answers 21–40 of 50")
    turn(page, "Next", "Different answers 41–50 of 50")
    assert sorted([*first, own, *second, *texts_in(group)]) == sorted(WORDINGS)
    expect(pager(page, "Next")).to_have_count(0)


@pytest.mark.parametrize("width", [1200, 768])
def test_both_pagers_pass_axe_and_lead_to_a_first_line_that_is_in_sight(page, group, width):
    page.set_viewport_size({"width": width, "height": 850})
    for name, told in (
        ("Next", "Different answers 21–40 of 50"),
        ("Show each student", "Answers 1–25 of 100"),
        ("Next", "Answers 26–50 of 100"),
    ):
        turn(page, name, told)
        expect(group.locator(".line").first).to_be_focused()
        expect(group.locator(".line").first).to_be_in_viewport(ratio=1)
        assert serious_violations(page) == []
        assert not page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_next_saves_the_points_that_are_typed_and_then_turns(page, group):
    text = texts_in(group)[-1]
    group.locator(".line").last.focus()
    page.keyboard.type("p1.5")
    held = hold(page, "**/mark", times=1)
    pager(page, "Next").click()
    look_at_lines(page)
    held().continue_()
    expect(page.locator("#progress")).to_contain_text("2 of 100 marked")
    expect(group).to_contain_text("Different answers 21–40 of 50")
    assert exported(page)[text] == {("1.5", "read individually")}


def test_a_slow_turn_does_not_overwrite_a_later_mark(page, group):
    group.locator(".line").last.focus()
    held = hold(page, "**/groups/*skip=20*", times=1)
    pager(page, "Next").click()
    slow = held()
    before_the_mark = slow.fetch()
    page.keyboard.press("c")
    expect(page.locator("#progress")).to_contain_text("2 of 100 marked")
    slow.fulfill(response=before_the_mark)
    look_at_lines(page)
    expect(page.locator("#progress")).to_contain_text("2 of 100 marked")
    turn(page, "Previous", "Different answers 1–20 of 50")
    expect(group.locator(".line").last).to_contain_text("2 / 2")


def test_a_reply_to_a_button_that_is_gone_leaves_the_page_whole(page, group):
    held = hold(page, "**/groups/*skip=20*", times=1)
    pager(page, "Next").click()
    slow = held()
    # As any reply that redraws it does.
    pager(page, "Next").evaluate("(button) => button.remove()")
    with page.expect_response(slow.request.url):
        slow.continue_()
    look_at_lines(page)
    expect(group.locator(".line")).to_have_count(20)
