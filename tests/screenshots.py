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


def open_question(page, text):
    go(page, text)
    expect(page.locator("#groups, .cluster").first).to_be_visible()
    wait_for_second_model(page)


def wait_for_analysis(page):
    sees(page.locator("#assessments"), "Quiz: climate basics")
    expect(page.locator("#assessments .meter")).to_have_count(5, timeout=ANALYSIS_TIMEOUT)


def mark_groups(page, folder):
    open_question(page, "Why is it warmer in summer than in winter?")
    first, second = page.locator(".group").first, page.locator(".group").nth(1)
    progress = page.locator("#progress")
    sees(first, "12 answers")
    picture(page, folder / "groups.png")
    press(first, "Show more (4 answers not shown)")
    expect(first.locator(".group-head")).not_to_contain_text("not shown")
    press(first, "All correct")
    sees(progress, "12 of 40 marked")

    exception = first.locator(".line", has_text=told("The tilt brings our side closer to the sun"))
    press(exception, "Incorrect")
    expect(exception).to_contain_text("0 / 2")

    sees(second, "The Earth is closer to the sun in summer")
    press(second, "All incorrect")
    sees(progress, "19 of 40 marked")

    half_right = second.locator(".line", has_text=told("because the days are longer"))
    half_right.locator(".student-text").click()
    panel = page.locator("#panel")
    fill(panel, "Points", "1")
    fill(panel, "Feedback", "Why are they longer?")
    press(panel, "Save")
    sees(half_right, "1 / 2")


def mark_guided(page, folder):
    go(page, "Guided")
    picture(page, folder / "guided.png")
    progress = page.locator("#progress")
    told("After 17 decisions")
    for _ in range(17):
        before = progress.inner_text()
        look(page)
        answer = page.locator(".served-text").inner_text()
        press(page.locator("#panel"), "Correct" if deserves_full_marks(answer) else "Incorrect")
        expect(progress).not_to_have_text(before, use_inner_text=True)
    sees(progress, "40 of 40 marked")
    sees(page.locator("main"), "Every answer has a mark")


def audit(page, folder):
    go(page, "Audit", page.locator(".tabs"))
    go(page, "Start the audit")
    for count in range(1, 6):
        answer = page.locator("#answer").inner_text()
        press(page, "Full points" if deserves_full_marks(answer) else "No points")
        expect(page.locator("#standing")).to_contain_text(f"Read in the audit: {count}.")
        look(page)
    go(page, "Stop and see the report")
    picture(page, folder / "audit.png")
    go(page, "Back to course")


def make_argument(page, sentence, name, points):
    cluster = page.locator(".cluster", has=page.locator("blockquote", has_text=told(sentence)))
    fill(cluster, "Argument name", name)
    fill(cluster, "Points", points)
    press(cluster, "Make argument")
    expect(page.locator("#suggested")).to_be_visible()
    wait_for_second_model(page)


def find_arguments(page, folder):
    open_question(page, "Should cities close their centres to private cars? Argue for your view.")
    make_argument(page, "the land now used for parking", "Space for people", "3")
    picture(page, folder / "review.png")
    stray = page.locator(".match", has_text=told("Whether a centre should be closed"))
    press(stray, "Reject")
    expect(page.locator("#rejected")).to_be_visible()
    look(page)
    press(page, "Confirm the 9 shown")
    expect(page.locator("#confirmed h3")).to_contain_text("9")

    go(page, "Back to the clusters")
    make_argument(page, "emissions of greenhouse gases", "Cleaner air", "4")
    go(page, "Back to the clusters")
    picture(page, folder / "clusters.png")
    make_argument(page, "some disabled people cannot get around", "Access for all", "3")


def mark_essays(page, folder):
    go(page, "Essays", page.locator(".tabs"))
    wait_for_second_model(page)
    go(page, "Show names")
    go(page, "Amara Okonkwo")
    total = page.locator("#essay-total")
    sees(total, "3 / 10")
    for sentence, score in (("Exhaust fumes", "7 / 10"), ("It is true that", "10 / 10")):
        press(page.locator(".evidence", has_text=told(sentence)), "Confirm")
        sees(total, score)
        look(page)
    picture(page, folder / "essay.png")
    go(page, "Save and go on", page.locator(".total-card"))

    go(page, "Essays", page.locator(".tabs"))
    wait_for_second_model(page)
    go(page, "Accept them, and mark N essays")
    picture(page, folder / "essays.png")


def download(page, assessment):
    """Return the assessment's exported rows by student's name."""
    with page.expect_download() as started:
        press(page.locator(".assessment", has_text=told(assessment)), "Export CSV")
    with started.value.path().open(encoding="utf-8-sig") as file:
        return {row["Name"]: row for row in csv.DictReader(file)}


def export(page):
    go(page, "Environment and Society (model-written sample)", page.locator(".crumbs"))
    quiz = download(page, "Quiz: climate basics")
    assert len(quiz) == 40
    assert all(row["Q1 points"] and not row["Total"] for row in quiz.values())
    columns = ("Name", "Q1 points", "Q1 feedback", "Q1 status")
    told(" | ".join(quiz["Diego Arriaga"][column] for column in columns))

    essays = download(page, "Essay: car-free city centres")
    assert essays["Amara Okonkwo"]["Total"] == "10"
    statuses = {row["Q1 status"] for row in essays.values()}
    assert {told("accepted from a prediction, not read"), "ungraded"} <= statuses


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
            for step in (mark_groups, mark_guided, audit, find_arguments, mark_essays):
                step(page, folder)
            export(page)
            assert errors == []
        shutil.rmtree(DOCS / "images", ignore_errors=True)
        shutil.copytree(folder, DOCS / "images")
    print(f"The tutorial works. Its pictures are in {DOCS / 'images'}.")


if __name__ == "__main__":
    main()
