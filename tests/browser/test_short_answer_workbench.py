"""The sample quiz graded by keyboard alone, in Chromium, against the real command."""

import csv
import io
import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.support.chromium import after_second_stage, hold, look, serious_violations
from tests.support.samples.classes import SAMPLE, as_csv
from tests.support.site import running

ANALYSIS_TIMEOUT = 180_000
DISTANCE = "The Earth is closer to the sun in summer."


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keyboard")
    header, *rows = csv.reader(io.StringIO((SAMPLE / "quiz.csv").read_text("utf-8")))
    (folder / "quiz.csv").write_bytes(as_csv([header, *(row for row in rows if row[2] == "Q1")]))
    with running(folder / "home", "demo", folder / "quiz.csv", "--no-browser") as (link, _):
        yield link


class Keyboard:
    def __init__(self, page):
        self.page = page
        self.row = page.locator("[data-answers][aria-current]")
        self.progress = page.locator("#progress")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def fill(self, *texts):
        """One field after another."""
        for number, text in enumerate(texts):
            self.press(*["Tab"][:number])
            self.page.keyboard.type(text)

    def save(self, *keys):
        look(self.page)
        with self.page.expect_response(lambda response: response.request.method == "POST") as sent:
            self.press(*keys)
        sent.value.finished()
        expect(self.page.locator(".htmx-request, .htmx-settling")).to_have_count(0)

    def open(self, *keys):
        with self.page.expect_event("load"):
            self.press(*keys)
        look(self.page)

    def reach(self, target, key="Tab"):
        for _ in range(80):
            if target.evaluate("element => element === document.activeElement"):
                return
            self.press(key)
        pytest.fail(f"{key} does not reach {target}")

    def assert_accessible(self):
        assert serious_violations(self.page) == []


def open_question(page, link):
    keys = Keyboard(page)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(link)
    keys.reach(page.get_by_role("link", name="Why is it warmer"))
    keys.open("Enter")
    expect(page.locator("#groups")).to_be_visible(timeout=ANALYSIS_TIMEOUT)
    after_second_stage(page)
    page.wait_for_load_state()
    return keys


def test_a_class_is_graded_without_the_mouse(page, link):
    keys = open_question(page, link)

    # A rubric, written on its own page and in the panel.
    keys.open("R")
    for item in (("Tilt", "1", "Yes, the tilt."), ("Direct light", "0.5", "")):
        keys.press("a")
        keys.fill(*item)
        keys.save("Control+Enter")
        keys.press("Escape")
    keys.assert_accessible()
    keys.open("B")
    keys.press("a")
    keys.fill("Distance", "0", "It is not the distance.")
    keys.save("Control+Enter")
    keys.press("?")
    expect(page.locator("#shortcuts")).to_contain_text(re.compile("3Distance.*nNext ungraded"))
    keys.press("Escape")

    # Keys that are pressed during a save wait their turn.
    keys.press("1", "2")
    expect(keys.row).to_contain_text("1.5 / 2")
    expect(page.locator(".rubric-item[aria-pressed=true]")).to_have_count(2)
    keys.open("u")
    expect(keys.row).to_contain_text("1 / 2")
    keys.open("U")
    expect(keys.row).to_contain_text("1.5 / 2")
    keys.open("u")
    keys.save("2")
    in_first_group = keys.row.get_attribute("data-answers").count(",") + 1
    keys.press("n")
    expect(keys.row).to_have_attribute("data-ungraded", "")

    # One of three identical answers is marked.
    distance = page.locator(".line", has_text=DISTANCE).first
    keys.reach(distance, "j")
    keys.reach(page.locator(".group", has_text=DISTANCE).get_by_text("Show each student"))
    keys.press("Enter")
    expect(page.locator(".line", has_text=DISTANCE)).to_have_count(3)
    keys.reach(distance, "k")
    keys.save("3")
    keys.press("f")
    keys.fill("See the orbit.")
    keys.save("Escape")
    expect(distance).to_be_focused()
    expect(distance).to_contain_text("See the orbit.")
    keys.assert_accessible()

    # Guided mode: a refusal, undo, skipping and going back.
    keys.open("G")
    first = keys.row.get_attribute("id")
    keys.press("p")
    keys.fill("9")
    keys.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Points must be between 0 and 2.")
    keys.press("Backspace")
    keys.fill("0.25")
    keys.save("Enter")
    keys.save("n")
    second = keys.row.get_attribute("id")
    keys.save("x")
    keys.open("u")
    expect(page.locator(f"#{second}[data-ungraded]")).to_be_focused()
    keys.open("b")
    expect(page.locator(f"#{first}")).to_contain_text("0.25 / 2")
    keys.save("n")
    keys.assert_accessible()

    # The rest, a group at a time.
    keys.open("B")
    keys.open("g")
    while page.locator("[data-ungraded]").count():
        keys.save(
            "c" if "tilt" in keys.row.locator("xpath=ancestor::section").inner_text() else "x"
        )
        keys.press("n")
    expect(keys.progress).to_contain_text("40 of 40 marked")
    expect(page.locator("#panel-status")).to_contain_text("Every answer")

    keys.open("]")
    keys.reach(page.get_by_role("link", name="Export CSV"))
    with page.expect_download() as started:
        keys.press("Enter")
    rows = list(csv.DictReader(io.StringIO(started.value.path().read_text("utf-8-sig"))))
    marks = Counter((row["Q1 points"], row["Q1 feedback"]) for row in rows)
    assert (len(rows), all(row["Total"] for row in rows)) == (40, True)
    assert marks["0", "It is not the distance.\nSee the orbit."] == 1
    assert marks["1.5", "Yes, the tilt. (+1)\nDirect light (+0.5)"] >= in_first_group
    assert marks["0.25", ""] >= 1


def test_a_failed_or_contested_save_is_repeated_for_its_own_answer(page, link):
    keys, other_tab = open_question(page, link), page.context.new_page()
    other_tab.goto(page.url)

    def line(text, tab=page):
        return tab.locator(".line", has_text=text).first

    def give(tab, text, points):
        line(text, tab).get_by_title("Points and feedback").click()
        tab.keyboard.type(f"{points}\n")

    give(other_tab, "idk", "0.1")
    expect(line("idk", other_tab)).to_contain_text("0.1 / 2")
    give(page, "idk", "0.2")
    expect(page.locator("#conflict")).to_contain_text("gave an answer here 0.1 / 2")
    page.get_by_role("button", name="Replace it with mine").click()
    expect(line("idk")).to_contain_text("0.2 / 2")

    page.context.set_offline(True)
    give(page, "idk", "0.3")
    expect(page.get_by_role("alert")).to_contain_text("Not saved.")
    page.context.set_offline(False)
    line(DISTANCE).locator("[data-title]").click()
    page.get_by_role("button", name="Try again").click()
    expect(line("idk")).to_contain_text("0.3 / 2")
    expect(line(DISTANCE)).not_to_contain_text("0.3 / 2")

    # What is typed for the dialog during a save must not run as shortcuts.
    held = hold(page, "**/mark", times=1)
    keys.press("x", "m")
    keys.fill("closser")
    held().continue_()
    expect(page.locator("#destinations button")).to_have_count(1)
    keys.open("Tab", "Enter")
    expect(page.locator(".group", has_text="closser")).to_contain_text("idk")


def test_a_split_reference_is_predicted_in_the_panel(page, link):
    keys = open_question(page, link)
    keys.open("R")
    page.get_by_role("link", name="Split into items").first.click()
    keys.assert_accessible()
    page.get_by_role("button", name="Add these items").click()
    expect(page.locator("main")).to_contain_text("Added the rubric items.")
    expect(page.locator("#second-stage progress")).to_have_count(0, timeout=ANALYSIS_TIMEOUT)

    keys.open("B")
    outlook = page.locator("#predicted-items")
    page.locator(".line", has_text="tilted").first.locator("[data-title]").click()
    expect(outlook).to_contain_text("% likely")
    keys.assert_accessible()
    page.locator(".group-head [data-title]").first.click()
    expect(outlook).to_be_hidden()
