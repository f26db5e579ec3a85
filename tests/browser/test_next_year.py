"""Starting from an earlier assessment and uploading again, in Chromium at a tablet's width."""

import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.chromium import serious_violations
from tests.support.samples.classes import class_csv
from tests.support.site import COMMAND, environment, run, running

PASSWORD = "correct horse battery"
# No analysis, so no model has to load.
CLASSES = """
from decimal import Decimal
from essaygrade.courses.api import create_course
from essaygrade.courses.models import User
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.short_answers.rubric_items import create_item

tess = User.objects.get()
for year, planet in ((2026, "Earth"), (2027, "Mars")):
    exam = create_course(f"Geography {year}", tess).assessments.create(title="Seasons")
    ada = exam.course.students.create(key="ada", source=f"file:{exam.pk}")
    for text in ("Why is summer warm?", f"How long is a year on {planet}?"):
        fields = {"key": text.lower(), "text": text, "source_text": text, "label": text[:3]}
        question = exam.questions.create(**fields, kind="short", max_points=2)
        answer = question.answers.create(student=ada, text="The axis is tilted towards the sun.")
        if year == 2026:
            exam.questions.update(references=["The axis is tilted."], note="Be kind.")
            create_item(tess, question, "Names the tilt", Decimal(1))
            mark_answers(tess, question, [answer.pk], Decimal(2))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("next-year") / "home"
    assert run(home, "adduser", "tess", stdin=f"{PASSWORD}\n").returncode == 0
    subprocess.run([COMMAND, "shell", "-c", CLASSES], env=environment(home), check=True)
    with running(home, "serve") as (address, _):
        yield address


def check(page):
    assert serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_matching_by_keyboard_and_a_second_upload(page, site):
    page.set_viewport_size({"width": 768, "height": 1024})
    page.goto(site)
    page.get_by_label("Username").fill("tess")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Geography 2027").click()
    page.get_by_role("link", name="Start from an earlier assessment").first.click()
    check(page)
    page.get_by_role("link", name="Seasons").press("Enter")
    expect(page.locator("ins")).to_have_text("Mars")
    check(page)

    page.get_by_label("The note for graders").first.press("Space")
    second = page.get_by_label("Earlier question").last
    second.press("Home")
    expect(page.locator("ins")).to_have_count(0)
    expect(second).to_be_focused()
    expect(page.get_by_label("The note for graders")).not_to_be_checked()
    page.get_by_role("button", name="Take what is ticked").press("Enter")
    expect(page.get_by_text("Set up 1 question from “Seasons”")).to_be_visible()

    page.get_by_role("link", name="Add answers").click()
    content = class_csv("Why is summer warm?", {"ada": "The axis is tilted away from the sun."})
    file = {"name": "late.csv", "mimeType": "text/csv", "buffer": content}
    page.locator("#file").set_input_files(file)
    expect(page.locator("#changes ins")).to_have_text("away from")
    check(page)
