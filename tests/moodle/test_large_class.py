"""300 students' two essays, pulled and released through the plugin. `-rP` shows the times."""

import subprocess
import time
from contextlib import ExitStack

import pytest

from tests.moodle.moodle import PEOPLE, needs_moodle
from tests.moodle.samples import essay
from tests.support.clients.pages import form_values
from tests.support.deployment import Site, kill, parsed
from tests.support.services import postgresql_server
from tests.support.site import COMMAND, environment, wait_for

pytestmark = needs_moodle

SIZE = 300
# Each answer begins with its mark, so a mark that reached another student would show.
MARK_AS_TOLD = """
from essaygrade.answers.models import Answer
from essaygrade.courses.models import User
from essaygrade.grading.decisions.marks import mark_answers
grader = User.objects.get(is_local=False)
for one in Answer.objects.filter(question__assessment__is_pulled=True):
    mark_answers(grader, one.question, [one.pk], int(one.text.split()[0]), "Well argued.")
"""


@pytest.fixture
def site(tmp_path):
    with postgresql_server() as server, ExitStack() as stack:
        site = Site(tmp_path, stack, server)
        site.serve(sentences=10)
        yield site


def marks_of(number):
    return {"why": number % 20, "how": number // 20}


def fill(moodle):
    students = {f"s{number}": ("Student", str(number), "student") for number in range(SIZE)}
    course = moodle.add_course({key: PEOPLE[key] for key in ("admin", "tess")} | students)
    questions = {"why": essay("Why does a cell shrink?", 20), "how": essay("How fast?", 20)}
    given = {"questions": questions, "settings": {"grade": 40}}
    course.quiz = moodle.do("quiz", course=course.id, name="Exam", **given)["id"]
    more = "Water leaves the cell for the saltier side. " * 30
    attempts = [
        {
            "user": getattr(course, key),
            "answers": {name: f"<p>{mark} {more}</p>" for name, mark in marks_of(number).items()},
        }
        for number, key in enumerate(students)
    ]
    moodle.do("attempts", quiz=course.quiz, attempts=attempts)
    return course


def connect_and_launch(site, moodle, course):
    site.sql("UPDATE courses_user SET is_staff = true RETURNING id")
    platforms = f"{site.url}/lti/platforms/"
    moodle.install_plugin(lambda: site.browser.get(f"{platforms}local_essaygrade.zip").content)
    invitation = parsed(site.post(platforms, {"private_network": "on"})).select_one("#invitation")
    assert "are connected" in moodle.paste(course.admin, invitation["value"])
    [(client,)] = site.sql("SELECT client_id FROM lti_platform WHERE vendor = 'moodle'")
    course.tool = moodle.do("add_tool", course=course.id, client=client)
    login = moodle.login(course.tess, course)
    redirect = site.browser.post(f"{site.url}/lti/login", login, allow_redirects=False)
    return site.browser.post(*moodle.launch_form(redirect.headers["Location"])).url


def test_a_large_class_is_pulled_and_released_once_although_the_worker_is_killed(site, moodle):
    course = fill(moodle)
    worker = site.ready_worker("--only", "lms")
    home = connect_and_launch(site, moodle, course)

    def finish(kind, start, tries=1):
        wait_for(lambda: site.jobs(kind)[0][0] in ("done", "failed"), 900)
        assert site.jobs(kind) == [("done", tries)]
        print(f"{kind}: {time.monotonic() - start:.0f} s")

    form = site.page(f"{home}lms/").select_one('[aria-label="Pull Exam"]').find_parent("form")
    start = time.monotonic()
    site.post(f"{home}lms/pull", form_values(form))
    finish("pull", start)
    env = environment(site.folder / "web", **site.env)
    subprocess.run([COMMAND, "shell", "-v0", "-c", MARK_AS_TOLD], env=env, check=True)
    [(assessment,)] = site.sql("SELECT id FROM answers_assessment WHERE is_pulled")
    release, start = f"{home}assessments/{assessment}/release/", time.monotonic()
    site.post(f"{release}preview")
    finish("preview", start)

    def delivered():
        return site.sql("SELECT count(*) FROM grading_delivery WHERE state = 'delivered'")[0][0]

    form, start = site.page(release).select_one(".deliveries").find_parent("form"), time.monotonic()
    site.post(site.url + form["action"], form_values(form))
    wait_for(lambda: delivered() >= SIZE // 2, 900)
    kill(worker)
    assert delivered() < SIZE
    site.ready_worker("--only", "lms")
    finish("release", start, tries=2)

    assert delivered() == SIZE
    grades = moodle.rows(
        "SELECT u.lastname, g.finalgrade FROM {grade_grades} g JOIN {user} u ON u.id = g.userid"
        " JOIN {grade_items} i ON i.id = g.itemid WHERE i.courseid = ? AND i.itemtype = 'mod'",
        course.id,
    )
    wanted = {number: sum(marks_of(number).values()) for number in range(SIZE)}
    assert {int(number): float(grade) for number, grade in grades} == wanted
    steps = moodle.rows(
        "SELECT count(*) FROM {question_attempt_steps} s"
        " JOIN {question_attempts} qa ON qa.id = s.questionattemptid"
        " JOIN {quiz_attempts} a ON a.uniqueid = qa.questionusageid"
        " WHERE a.quiz = ? AND s.state LIKE 'man%' GROUP BY qa.id",
        course.quiz,
    )
    assert steps == [("1",)] * (2 * SIZE)
