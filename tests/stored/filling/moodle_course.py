"""A course in Moodle: a rubric, deadlines, zeros, a limited assistant and a quiz's attempts."""

import time
from decimal import Decimal

from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.team.splitting import split_by_group
from tests.support.clients.criteria import grade_by_rubric
from tests.support.clients.pages import run_queued_jobs
from tests.support.clients.regrades import OwnPage, allow_requests
from tests.support.clients.school import School
from tests.support.clients.students import StudentsPage, show_names
from tests.support.lms.moodle_grading import Form
from tests.support.lms.moodle_members import SEPARATE_GROUPS
from tests.support.lms.moodle_quiz import Question

DAY = 24 * 60 * 60


def fill(lms):
    school = School(lms)
    pull_essay(school)
    pull_quiz(school)
    run_queued_jobs()


def pull_essay(school):
    """Ada is late, Ben and Eve have extensions, Cy has a zero, and Dee's was taken back."""
    lms, course, ada, ben, cy = school.lms, school.course, school.ada, school.ben, school.cy
    dee, eve = school.enrol("Dee Ray", "Eve Lund")
    theo = lms.add_person("Theo Tutor", course, "ta")
    lms.add_group(course, "Red", theo, ada)
    lms.add_group(course, "Blue", ben)
    now, levels = int(time.time()), {"Weak": 0, "Fair": 1, "Strong": 3}
    rubric = Form({"Structure": dict(levels), "Style": dict(levels)})
    essay = lms.add_assignment(
        course, rubric=rubric, due=now - 2 * DAY, workflow=True, allocation=True
    )
    lms.group_settings[essay].mode = SEPARATE_GROUPS
    essay.markers[ada] = theo
    essay.extensions |= dict.fromkeys([ben, eve], now + 5 * DAY)
    school.submit(essay, ada, "Water leaves the cell.")
    school.submit(essay, ben, "The cell shrinks.")
    school.launch(theo)
    school.launch(school.tess)
    ours = school.pull("Essay")

    graders = dict(school.ours.memberships.values_list("user__display_name", "pk"))
    shares = {"Red": graders[theo.name], "Blue": graders[school.tess.name]}
    split_by_group(ours.questions.get(), shares)
    grade_by_rubric(school, ours, ada, {"Structure": ("Fair", "Signpost <it>."), "Style": "Strong"})
    grade_by_rubric(school, ours, ben, {"Structure": "Weak", "Style": "Strong"})
    show_names(school.teacher, school.ours)
    StudentsPage(school.teacher, ours, show="missing").give_zero(cy, dee).take_back(dee)
    released = school.release(ours, state="released")
    assert "Released: 2" in released.text, released.text

    allow_requests(school.teacher, ours)
    student = school.launch(ada)
    OwnPage(student, student.landing).ask("My structure is strong.")


def pull_quiz(school):
    """The highest attempt counts, and Moodle has marked the choice."""
    why, pick = (
        Question("<p>Why does a cell swell?</p>", mark=4),
        Question("Pick.", "multichoice", 6, "a"),
    )
    quiz = school.lms.add_quiz(school.course, [why, pick], method="highest")
    quiz.attempt(school.ada, {why: "Water enters.", pick: "a"})
    quiz.attempt(school.ada, {why: "Water enters by osmosis.", pick: "b"})
    ours = school.pull("Quiz")
    question, tess = ours.questions.get(), school.ours.memberships.get(role="instructor").user
    for attempt, points in ((1, 1), (2, 4)):
        mark_answers(tess, question, [question.answers.get(attempt=attempt).pk], Decimal(points))
    released = school.release(ours)
    assert "Released: 1" in released.text, released.text
