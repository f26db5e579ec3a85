"""Register, launch, pull, mark and release for 500 students, while the LMS and the site fail."""

from contextlib import ExitStack
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from lti.lms.canvas.oauth import SCOPES
from tests.browser.lms_pages import (
    SLOW,
    add_administrator,
    click,
    confirm_steps,
    give_credential,
    invite,
    preview,
    pull,
    section,
    shot,
)
from tests.support.lms import faults
from tests.support.lms.canvas import Draw, FakeCanvas, choice, essay
from tests.support.lms.moodle import FakeMoodle
from tests.support.lms.moodle_quiz import Question
from tests.support.lms.moodle_rest import calling
from tests.support.site import free_port, run, running, wait_for

pytestmark = pytest.mark.large

SIZE = 500
TIMEOUT = 2
# Each answer names the student's number, so a mark that reached another student would show.
MARK_BY_NUMBER = """
import re
from decimal import Decimal
from essaygrade.answers.models import Question
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting
from essaygrade.grading.decisions.marks import write_marks
from essaygrade.grading.models import Mark
for question in Question.objects.all():
    numbers = {one: int(re.search(r"\\d+", one.text)[0]) for one in question.current_answers()}
    with acting(User.objects.get(is_local=False), question, "mark") as action:
        write_marks(action, [
            Mark(answer=one, base=Decimal(n % 5), feedback=f"For {n}.", how="read", was_shown=True)
            for one, n in numbers.items()
        ])
"""


def is_write(request):
    is_score = request.path.endswith("/scores")
    return request.method == "PUT" or is_score or calling("mod_assign_save_grade")(request)


def is_api(request):
    return any(
        part in request.path
        for part in ("/api/v1/", "/api/lti/courses", "/webservice/", "/services.php")
    )


def misbehave(lms):
    def expire(request):
        lms.expire_service_tokens()
        if lms.PRODUCT == "canvas":
            lms.expire_tokens()

    return [
        lms.inject(faults.fail_before(), is_write, every=97),
        lms.inject(faults.fail_after(), is_write, every=89),
        lms.inject(faults.drop_after(), is_write, every=131),
        lms.inject(faults.delay(TIMEOUT + 1), is_write, every=301),
        lms.inject(faults.throttle(429), is_api, every=211),
        lms.inject(faults.throttle(403), is_api, every=499),
        lms.inject(faults.fail_before(503), is_api, every=401),
        lms.inject(faults.delay(TIMEOUT + 1), is_api, after=300, times=1),
        lms.inject(faults.call(expire), is_api, every=701),
    ]


class Site:
    """The real command, which can be killed and started again on the same port."""

    def __init__(self, home, stack):
        self.home, self.stack, self.port = home, stack, free_port()
        add_administrator(home)
        self.start()

    def start(self):
        env = {"ESSAYGRADE_LMS_TIMEOUT": str(TIMEOUT), "ESSAYGRADE_JOB_CLAIM_SECONDS": "8"}
        started = running(self.home, "serve", env=env, port=self.port)
        self.url, self.process = self.stack.enter_context(started)

    def connect(self, page, lms):
        page.goto(f"{invite(page, self.url)}&{urlencode(lms.registration_params())}")
        expect(page.locator("h1")).to_have_text("essaygrade is registered")

    def mark(self):
        assert run(self.home, "shell", "-c", MARK_BY_NUMBER).returncode == 0

    def release_with_a_kill(self, lms, tool, title):
        """The process dies after the LMS has stored a grade, and before it hears so."""
        preview(tool, title)
        expect(tool.locator("#guessed")).to_have_count(0)
        expect(tool.locator("#summary")).to_have_text(f"Ready: {SIZE}", timeout=SLOW)
        confirm_steps(tool)
        kill = lms.inject(faults.call(lambda _: self.process.kill()), is_write, after=200, times=1)
        click(tool, f"Release {SIZE} grades")
        wait_for(lambda: self.process.poll() is not None)
        assert kill.fired
        self.start()
        expect(tool.locator("#summary")).to_have_text(f"Released: {SIZE}", timeout=SLOW)
        lms.settle()


@pytest.fixture
def site(tmp_path):
    with ExitStack() as stack:
        yield Site(tmp_path / "home", stack)


def enrol(lms):
    course = lms.add_course()
    students = [lms.add_person(f"Student {number:03}", course) for number in range(SIZE)]
    return course, lms.add_person("Tess Teacher", course, "teacher"), students


def test_moodle(page, site):
    with FakeMoodle() as lms:
        course, teacher, students = enrol(lms)
        assignment = lms.add_assignment(course)
        pool, pick = (
            [Question(f"Why {n}?", mark=8) for n in "AB"],
            Question("?", "multichoice", 2, "a"),
        )
        quiz = lms.add_quiz(course, [pool, pick])
        for n, student in enumerate(students):
            assignment.submit(student, files={"essay.txt": f"Essay {n}.".encode()})
            quiz.attempt(student, {pool[n % 2]: f"Answer {n}.", pick: "ab"[n % 2]})
        site.connect(page, lms)
        lms.activate()
        give_credential(page, site.url, lms.token)

        rules = misbehave(lms)
        page.goto(lms.course_page(teacher, course))
        tool = page.frame_locator("iframe")
        for title in ("Essay", "Quiz"):
            pull(tool, title)
            expect(section(tool, title)).to_contain_text(f"Added {SIZE} answers")
        site.mark()
        for title in ("Essay", "Quiz"):
            site.release_with_a_kill(lms, tool, title)

        assert all(rule.fired for rule in rules)
        [item] = course.line_items
        assert sorted(person.id for person, _ in item.history) == [one.id for one in students]
        for n, student in enumerate(students):
            cell, total = assignment.gradebook[student], lms.column(item)[student]
            assert (cell.value, cell.feedback) == (n % 5, f"<p>For {n}.</p>")
            assert (assignment.writes[student], len(assignment.submissions[student])) == (1, 1)
            assert total.value == n % 5 + 2 - n % 2 * 2 and f"For {n}." in total.feedback


def test_canvas(page, site):
    with FakeCanvas(separate_sso=True) as lms:
        course, teacher, students = enrol(lms)
        assignment = lms.add_assignment(course)
        quizzes = {}
        for title in ("Classic", "New"):
            pool, pick = [essay(f"Why {n}?") for n in "AB"], choice("?", "a", "b", points=2)
            entries = [Draw(pool, points=8), pick]
            quizzes[title] = lms.add_quiz(course, entries, name=title, new=title == "New")
            for n, student in enumerate(students):
                quizzes[title].attempt(student, {pool[n % 2]: f"Answer {n}.", pick: "ab"[n % 2]})
        for n, student in enumerate(students):
            lms.submit(assignment, student, files={"essay.txt": f"Essay {n}.".encode()})
        site.connect(page, lms)
        key = lms.add_api_key(f"{site.url}lti/canvas/authorised", SCOPES)
        give_credential(page, site.url, key.secret, key.client_id)

        rules = misbehave(lms)
        page.goto(lms.course_page(teacher, course))
        tool = page.frame_locator("iframe")
        click(tool, "Pull from Canvas")
        with page.context.expect_page() as opened:
            click(tool, "Allow in Canvas")
        shot(page, "canvas-permission")
        click(opened.value, "Authorize")
        expect(opened.value.locator("h1")).to_have_text("essaygrade can now reach Canvas")
        opened.value.close()
        expect(tool.locator("tbody tr")).to_have_count(3)
        for title in ("Essay", "Classic", "New"):
            pull(tool, title)
            expect(section(tool, title)).to_contain_text(f"Added {SIZE} answers")
        site.mark()
        for title in ("Essay", "Classic", "New"):
            site.release_with_a_kill(lms, tool, title)

        assert all(rule.fired for rule in rules)
        classic, column = quizzes["Classic"].assignment, quizzes["New"].assignment
        for n, student in enumerate(students):
            total = n % 5 + 2 - n % 2 * 2
            assert [one[student].score for one in (assignment, classic, column)] == [
                n % 5,
                total,
                total,
            ]
            assert [one.grade_writes[student] for one in (assignment, classic, column)] == [1, 1, 1]
            assert assignment[student].comment_texts == [f"For {n}."]
            assert [f"For {n}." in text for text in column[student].comment_texts] == [True]
            assert [len(one[student].attempts) for one in (assignment, classic, column)] == [
                1,
                1,
                1,
            ]
