"""From an upload to the export, pressing only what each page offers next."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_flows import ANALYSIS_TIMEOUT, PASSWORD, click, start_upload
from tests.support.chromium import after_second_stage, look, serious_violations
from tests.support.samples.classes import SAMPLE, sample_quiz
from tests.support.site import run, running

IS_RIGHT = {
    "Why is it warmer": lambda text: "tilt" in text and "closer" not in text,
    "": lambda text: len(text) > 60,
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("grade") / "home"
    assert run(home, "adduser", "tess", stdin=f"{PASSWORD}\n").returncode == 0
    with running(home, "serve") as (address, _):
        yield address


def deserves(question, text):
    return next(rule for start, rule in IS_RIGHT.items() if question.startswith(start))(text)


def press_and_wait(page, key, replaced):
    look(page)
    page.locator(replaced).evaluate("one => one.classList.add('old')")
    page.keyboard.press(key)
    expect(page.locator(".old")).to_have_count(0)


def take_step(page):
    """Do what the page asks, and return which kind of page it was."""
    asking = page.locator(".served, #sheet, [data-next]").first
    expect(asking).to_be_visible(timeout=ANALYSIS_TIMEOUT)
    page.wait_for_load_state()
    question = page.locator("h1").inner_text()
    if page.locator(".served").count():
        text = page.locator(".served-text").inner_text()
        press_and_wait(page, "c" if deserves(question, text) else "x", ".served")
        return "read"
    if page.locator("#sheet").count():
        for line in page.locator("[data-sheet-line]").all():
            text = "".join(line.locator("p > .student-text").all_inner_texts())
            is_offered = line.locator("[type=radio]").first.is_checked()
            if is_offered != deserves(question, text):
                page.keyboard.press(line.locator("kbd").inner_text())
        press_and_wait(page, "y", "#sheet")
        return "sheet"
    if page.locator("[data-next][download]").count():
        return "finished"
    with page.expect_navigation():
        page.locator("[data-next]").first.click()
    return "go on"


def test_the_sample_class_from_upload_to_export(page, site):
    start_upload(page, site, SAMPLE / "quiz.csv")
    page.get_by_label("Import Q3").uncheck()
    expect(page.locator(".import-bar")).to_contain_text("80 new answers")
    with page.expect_navigation():
        click(page, "Import")
    taken = []
    while (step := take_step(page)) != "finished":
        taken.append(step)
    assert 10 <= taken.count("read") < 50 and "sheet" in taken
    expect(page.locator("#outcome")).to_contain_text(" of 80.")
    assert serious_violations(page) == []
    with page.expect_download() as started:
        page.locator("[data-next]").click()

    marks = csv.DictReader(io.StringIO(started.value.path().read_text("utf-8-sig")))
    marks = {row["Student"]: row for row in marks}
    with (SAMPLE / "quiz.csv").open(encoding="utf-8") as file:
        for row in (one for one in csv.DictReader(file) if one["question_id"] != "Q3"):
            right = row["max_points"] if deserves(row["question"], row["answer"]) else "0"
            assert marks[row["student_id"]][f"{row['question_id']} points"] == right, row


def test_on_a_tablet_the_controls_are_in_view_and_only_lines_on_screen_are_marked(
    page, site, tmp_path
):
    page.set_viewport_size({"width": 768, "height": 600})
    (tmp_path / "seasons.csv").write_bytes(sample_quiz())
    start_upload(page, site, tmp_path / "seasons.csv")
    with page.expect_navigation():
        click(page, "Import")
    click(page, "Why is it warmer")
    expect(page.locator("#groups")).to_be_visible(timeout=ANALYSIS_TIMEOUT)
    page.locator(".line").last.click()
    expect(page.locator("#panel-full")).to_be_in_viewport()
    expect(page.locator("#panel-feedback")).to_be_in_viewport()

    page.locator("[data-step=look-over]").click()
    expect(page.locator("#confirm-sheet")).to_be_in_viewport()
    assert serious_violations(page) == []
    lines = page.locator("[data-sheet-line]")
    look(page)
    on_screen = page.locator("[data-sheet-line][data-seen]").count()
    assert 0 < on_screen < lines.count()
    # A line that flashes past has not been seen.
    page.evaluate("""async () => {
        scrollTo(0, document.body.scrollHeight);
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        scrollTo(0, 0);
    }""")
    look(page)
    expect(page.locator("[data-sheet-line][data-seen]")).to_have_count(on_screen)
    first, last = (one.get_attribute("id") for one in (lines.first, lines.nth(on_screen)))
    press_and_wait(page, "y", "#sheet")
    expect(page.locator(f"#{first}")).to_have_count(0)
    expect(page.locator(f"#{last}")).to_be_visible()

    corrected = page.locator(f"#{lines.first.get_attribute('id')}")
    page.keyboard.press("1")
    press_and_wait(page, "y", "#sheet")
    with page.expect_event("load"):
        page.locator("#undo").click()
    expect(corrected).to_contain_class("changed")
    corrected.locator("[type=radio]").first.check()
    expect(corrected).not_to_contain_class("changed")


def test_a_groups_mark_is_unseen_for_the_lines_below_the_fold(page, site, tmp_path):
    page.set_viewport_size({"width": 1200, "height": 380})
    (tmp_path / "seasons.csv").write_bytes(sample_quiz())
    start_upload(page, site, tmp_path / "seasons.csv")
    with page.expect_navigation():
        click(page, "Import")
    click(page, "Why is it warmer")
    expect(page.locator("#groups")).to_be_visible(timeout=ANALYSIS_TIMEOUT)
    after_second_stage(page)
    page.on("dialog", lambda about_hidden_answers: about_hidden_answers.accept())
    group = page.locator(".group").first
    first, last = (
        one.get_attribute("id")
        for one in (group.locator(".line").first, group.locator(".line").last)
    )
    expect(page.locator(f"#{first}")).to_be_in_viewport()
    expect(page.locator(f"#{last}")).not_to_be_in_viewport()
    page.wait_for_timeout(700)
    page.keyboard.press("c")
    expect(group).to_have_class(re.compile("done"))
    page.locator("[data-step=look-over]").click()
    expect(page.locator(f"#sheet #{last}")).to_be_attached()
    expect(page.locator(f"#{first}")).to_have_count(0)
