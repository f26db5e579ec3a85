"""An audit by keyboard alone, in Chromium."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.chromium import look, serious_violations
from tests.support.site import COMMAND, environment, run, running

PASSWORD = "correct horse battery"
# Twelve answers that a group mark gave one point. No analysis, so no model has to load.
CLASS = """
from decimal import Decimal
from essaygrade.courses.api import create_course
from essaygrade.courses.models import User
from essaygrade.grading.decisions.marks import mark_group
from essaygrade.grading.short_answers.rubric_items import create_item

tess = User.objects.get()
exam = create_course("Geography", tess).assessments.create(title="Seasons")
question = exam.questions.create(key="q", text="Why is summer warm?", kind="short", max_points=2)
students = [exam.course.students.create(key=str(n)) for n in range(12)]
answers = [question.answers.create(student=one, text=f"Tilt {one.key}").pk for one in students]
item = create_item(tess, question, "Names the tilt", Decimal(1))
mark_group(tess, question, answers, (), None, items=[item.pk])
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("audit") / "home"
    assert run(home, "adduser", "tess", stdin=f"{PASSWORD}\n").returncode == 0
    subprocess.run([COMMAND, "shell", "-c", CLASS], env=environment(home), check=True)
    with running(home, "serve") as (address, _):
        yield address


def test_an_audit_by_keyboard(page, site):
    page.goto(site)
    page.get_by_label("Username").fill("tess")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Geography").first).to_be_visible()
    page.goto(f"{site.rstrip('/')}/courses/1/assessments/1/audit")
    expect(page.locator("#standing")).to_contain_text("12 answers were marked without being seen")
    with page.expect_navigation():
        page.keyboard.press("n")

    def assert_read(count, outcome):
        expect(page.locator("#standing")).to_contain_text(f"Read in the audit: {count}.")
        expect(page.locator("#outcome")).to_contain_text(outcome)
        expect(page.locator("#outcome")).to_be_focused()
        look(page)

    look(page)
    page.keyboard.press("1")
    expect(page.locator("#sum")).to_have_text("Ticked: 1 / 2")
    page.keyboard.press("s")
    assert_read(1, "Agreed.")
    # The second press of two must not mark the answer that the first one brings.
    page.keyboard.press("x")
    page.wait_for_timeout(250)
    page.keyboard.press("x")
    expect(page.locator("#ignored")).to_contain_text("ignored")
    assert_read(2, "had 1 / 2 and now has your 0 / 2")
    page.keyboard.press("u")
    expect(page.locator("#outcome")).to_contain_text("You gave this answer 0")
    look(page)
    page.keyboard.press("c")
    assert_read(2, "had 1 / 2 and now has your 2 / 2")
    expect(page).to_have_url(re.compile(r"^[^?]*$"))
    page.keyboard.press("p")
    expect(page.get_by_label("Or type points")).to_be_focused()
    page.keyboard.press("1")
    page.keyboard.press("Control+Enter")
    assert_read(3, "Agreed.")
    page.keyboard.press("x")
    assert_read(4, "now has your 0 / 2")
    assert serious_violations(page) == []

    with page.expect_navigation():
        page.keyboard.press("Shift+T")
    expect(page.locator("#findings dd")).to_have_text(["4", "2", "2", "8"])
    with page.expect_navigation():
        page.get_by_role("button", name="10%").press("Enter")
    expect(page.locator("#plan")).to_contain_text("at most 10% are wrong")
    assert serious_violations(page) == []
