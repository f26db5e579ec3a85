"""Walk docs/tutorial.md through the real demo in Chromium, and write every picture in docs/images.

Run it as `python -m tests.screenshots`. It fails if a step fails, or if a name or a text that it
relies on is not in the tutorial. The pictures are replaced only once the whole walk has passed.
"""

import csv
import re
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.support.chromium import chromium, look
from tests.support.site import running

DOCS = Path(__file__).parents[1] / "docs"
ANALYSIS_TIMEOUT = 600_000
HALF_RIGHT = "because the days are longer"


def told(text):
    """Return the text, after checking that the tutorial has it."""
    tutorial = " ".join((DOCS / "tutorial.md").read_text().split())
    assert text in tutorial, f"The tutorial does not say {text!r}."
    return text


def press(scope, name):
    """Click the first button or link of that name, in which "N" stands for any number."""
    words = re.sub(r"\bN\b", r"\\d+", re.escape(name))
    pattern = re.compile(rf"^{words}( \w)?$")  # Its shortcut key may follow the name.
    told(f"**{name}**")
    button = scope.get_by_role("button", name=pattern)
    button.or_(scope.get_by_role("link", name=pattern)).first.click()


def go(page, name, scope=None):
    """Press something that opens another page."""
    with page.expect_navigation():
        press(scope or page, name)
    look(page)


def fill(scope, label, value):
    told(f"`{value}`")
    scope.get_by_label(label).fill(value)


def sees(scope, text):
    expect(scope).to_contain_text(told(text))


def picture(page, path):
    page.mouse.move(0, 0)
    page.evaluate("scrollTo(0, 0)")
    page.screenshot(path=path, animations="disabled")


def deserves_full_marks(answer):
    """Stand in for the teacher's judgement of why summer is warmer."""
    is_wrong = re.search(r"closer|closser|near|not because|distance to", answer)
    return bool(re.search(r"tilt|tipped|lean|slanted|angled|rays", answer)) and not is_wrong


def wait_for_second_model(page):
    """Reload until the page has no progress bar, since it does not update its own contents."""
    page.reload()
    while page.locator(".notice.job").count():
        expect(page.locator(".notice.job")).to_have_count(0, timeout=ANALYSIS_TIMEOUT)
        page.reload()
    expect(page.locator(".notice.error")).to_have_count(0)
    look(page)


def wait_for_analysis(page):
    sees(page.locator("#assessments"), "Quiz: climate basics")
    expect(page.locator("#assessments .meter")).to_have_count(5, timeout=ANALYSIS_TIMEOUT)


def start(page, assessment):
    go(page, "Grade", page.locator(".assessment", has_text=told(assessment)))
    wait_for_second_model(page)
    go(page, "Start grading")


def settle(page):
    """Wait for the reply to a press, and for any page that it leads to."""
    page.wait_for_timeout(200)
    expect(page.locator(".htmx-request:not([hx-trigger]), .htmx-settling")).to_have_count(0)
    page.wait_for_timeout(500)
    page.wait_for_load_state()
    page.wait_for_timeout(600)


def read_answer(page):
    answer, panel = page.locator(".served-text").inner_text(), page.locator("#panel")
    if answer == HALF_RIGHT:
        fill(panel, "Points", "1")
        fill(panel, "Feedback", "Why are they longer?")
        press(panel, "Save")
        settle(page)
        press(page.locator(".panel-foot"), "Next")
    else:
        press(panel, "Correct" if deserves_full_marks(answer) else "Incorrect")
    settle(page)


def mark_short_answers(page, folder):
    start(page, "Quiz: climate basics")
    picture(page, folder / "reading.png")
    while page.locator(".served").count():
        read_answer(page)
    sees(page.locator("main"), "You have read enough to go on")
    go(page, "Look them over")
    picture(page, folder / "sheet.png")
    was_taken_out = False
    while page.locator("#sheet").count():
        for line in page.locator("[data-sheet-line]").all():
            line.scroll_into_view_if_needed()
            answer = "".join(line.locator("p > .student-text").all_inner_texts())
            if answer == told(HALF_RIGHT):
                was_taken_out = True
                line.get_by_label("Take out").check()
            else:
                line.get_by_label("2" if deserves_full_marks(answer) else "0", exact=True).check()
        press(page, "Give these marks")
        settle(page)
    assert was_taken_out, "The answer that the tutorial takes out was not on a sheet."
    while page.locator(".served").count():
        read_answer(page)
    expect(page.locator("#outcome")).to_contain_text("40 of 120 marked")
    go(page, "Environment and Society (model-written sample)", page.locator(".crumbs"))


def mark_essays(page, folder):
    start(page, "Essay: car-free city centres")
    wait_for_second_model(page)
    for step in ("confirm", "read", "look-over"):
        expect(page.locator(f"[data-step={step}] .chip")).to_be_visible()
    quoted = page.locator("blockquote", has_text=told("the land now used for parking"))
    cluster = page.locator(".cluster", has=quoted)
    fill(cluster, "Argument name", "Space for people")
    fill(cluster, "Points", "3")
    press(cluster, "Make argument")
    settle(page)
    wait_for_second_model(page)
    picture(page, folder / "clusters.png")
    go(page, "Done naming")
    wait_for_second_model(page)
    picture(page, folder / "review.png")
    while page.locator("#review").count():
        if page.locator("#confirm-shown").count():
            press(page, "Confirm the N shown")
        else:
            page.locator("[data-next]").click()
        settle(page)
    while page.locator("#essay-text").count():
        page.locator("#points").fill("1")
        press(page, "Save and go on")
        settle(page)
    picture(page, folder / "essays.png")
    while page.locator("#essay-sheet").count():
        page.keyboard.press(told("`y`").strip("`"))
        settle(page)
    sees(page.locator("#outcome"), "Every answer has a mark")


def export(page, folder):
    with page.expect_download() as started:
        press(page, "Export CSV")
    with started.value.path().open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 30 and all(row["Total"] for row in rows)
    assert {row["Q1 status"] for row in rows} == {"read individually", "by arguments, looked over"}

    # The README's picture.
    page.locator(".tallies a").click()
    page.locator(".tools").get_by_role("link", name="Essays").click()
    page.locator(".matrix tbody th a").first.click()
    expect(page.locator("#essay-text")).to_be_visible()
    picture(page, folder / "essay.png")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "images"
        folder.mkdir()
        demo = running(Path(scratch) / "home", "demo", "--no-browser")
        with demo as (link, _), chromium() as browser:
            page = browser.new_page(viewport={"width": 1200, "height": 800})
            errors = []
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(link)
            wait_for_analysis(page)
            for step in (mark_short_answers, mark_essays, export):
                step(page, folder)
            assert errors == []
        shutil.rmtree(DOCS / "images", ignore_errors=True)
        shutil.copytree(folder, DOCS / "images")
    print(f"The tutorial works. Its pictures are in {DOCS / 'images'}.")


if __name__ == "__main__":
    main()
