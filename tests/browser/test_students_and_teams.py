"""The pages for students, shares and second marks, with something on each, in Chromium."""

import subprocess
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from essaygrade.grading.double_marking.marking import give_second_mark
from essaygrade.grading.double_marking.sample import ask_for_second_marks, waiting_for
from essaygrade.grading.team.splitting import split_by_share
from tests.browser.test_accessibility import faults_of
from tests.lti import conftest as schools
from tests.support.chromium import look
from tests.support.clients.students import StudentsPage, show_names
from tests.support.samples.classes import CARS_ESSAYS
from tests.support.site import COMMAND, environment, run, running

moodle = schools.moodle

PASSWORD = "correct horse battery"
# No analysis, so no model has to load.
CLASS = """
from decimal import Decimal
from essaygrade.courses.api import create_course, set_role
from essaygrade.courses.models import User
from essaygrade.grading.decisions.marks import mark_answers

course, ann = create_course("Geography", User.objects.get()), User.objects.create(username="ann")
set_role(course, ann, "assistant")
exam = course.assessments.create(title="Seasons")
question = exam.questions.create(key="q", label="Q1", text="Why?", kind="short", max_points=2)
students = [course.students.create(source=f"file:{exam.pk}", key=name) for name in ("Ada", "Ben")]
answers = [question.answers.create(student=one, text="Tilt").pk for one in students]
mark_answers(ann, question, answers, Decimal(2))
"""


@pytest.fixture
def replies(moodle):
    lms, teacher, now = moodle.lms, moodle.teacher, timezone.now()
    dee, eli, _fay, gus = moodle.enrol("Dee Ray", "Eli Stone", "Fay Wu", "Gus Berg")
    assignment = lms.add_assignment(moodle.course, due=int((now - timedelta(days=2)).timestamp()))
    for person in (moodle.cy, eli):
        assignment.extensions[person] = int((now + timedelta(days=2)).timestamp())
    lms.add_group(moodle.course, "Monday", moodle.ada, moodle.ben)
    authors = (moodle.ada, moodle.ben, moodle.cy, dee)
    for person, text in zip(authors, CARS_ESSAYS.values(), strict=False):
        assignment.submit(person, text)
    exam = moodle.pull("Essay")
    for person in authors[:3]:
        moodle.mark(exam, person, 14, "Well argued.")
    show_names(teacher, moodle.ours)
    StudentsPage(teacher, exam, show="missing").give_zero(gus)
    moodle.release(exam)
    moodle.mark(exam, moodle.ben, 12)

    question, toms = (
        exam.questions.get(),
        moodle.launch(lms.add_person("Tom Lee", moodle.course, "teacher")),
    )
    tess, tom = moodle.ours.memberships.order_by("pk")
    split_by_share(question, {tess.pk: 1, tom.pk: 1})
    ask_for_second_marks(tess.user, question, 3, [tom.pk])
    for second in waiting_for(tom, question)[:2]:
        give_second_mark(tom, question, second.answer_id, Decimal(9), Decimal(20), "No evidence.")
    cy = moodle.ours.students.get(name=moodle.cy.name)
    return [
        teacher.get(moodle.url("students", exam.pk)),
        teacher.get(moodle.url("students", exam.pk), {"show": "missing"}),
        teacher.get(moodle.url("student", exam.pk, cy.pk)),
        teacher.get(moodle.url("graders")),
        teacher.get(moodle.url("shares", question.pk)),
        teacher.get(moodle.url("second-marks", question.pk)),
        toms.get(moodle.url("mark-again", question.pk)),
        toms.get(moodle.url("course")),
    ]


def test_each_page_passes_axe(replies):
    assert faults_of(replies) == (len(replies), {})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("team") / "home"
    assert run(home, "adduser", "tess", stdin=f"{PASSWORD}\n").returncode == 0
    subprocess.run([COMMAND, "shell", "-c", CLASS], env=environment(home), check=True)
    with running(home, "serve") as (address, _):
        yield address.rstrip("/")


def test_second_marks_and_finding_a_student_by_keyboard(page, site):
    page.set_viewport_size({"width": 768, "height": 850})
    page.goto(site)
    page.get_by_label("Username").fill("tess")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Geography").first).to_be_visible()
    page.goto(f"{site}/courses/1/questions/1/second-marks")
    page.get_by_role("button", name="Ask for second marks").press("Enter")
    page.get_by_role("link", name="Mark your 2").press("Enter")
    for left, key in (("2 answers left", "x"), ("1 answer left", "c")):
        expect(page.get_by_text(left)).to_be_visible()
        page.wait_for_load_state()
        look(page)
        page.keyboard.press(key)
    page.get_by_role("link", name="See where graders differ").press("Enter")
    page.get_by_label("Points", exact=True).fill("1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Settled at 1")).to_be_visible()

    page.goto(f"{site}/courses/1/assessments/1/students/")
    page.keyboard.press("/")
    page.keyboard.type("ben\n")
    page.locator("main").get_by_role("button", name="Show names").press("Enter")
    page.get_by_role("link", name="Ben").press("Enter")
    expect(page.get_by_role("heading", name="Ben")).to_be_visible()
    assert not page.evaluate("document.documentElement.scrollWidth > innerWidth")
