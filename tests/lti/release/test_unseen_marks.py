"""A release holds the marks that nobody has seen."""

from decimal import Decimal

import pytest

from essaygrade.grading.audit.drawing import draw_next, record_reading
from essaygrade.grading.checking.report import audit_report
from essaygrade.grading.decisions.actions import acting
from essaygrade.grading.decisions.marks import accept_predictions, confirm_seen, mark_group
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.models import ActionKind
from essaygrade.grading.release.holds import holds_in
from essaygrade.grading.release.outbox import changed_since
from essaygrade.grading.release.totals import FinalGrades
from tests.support.clients.school import School
from tests.support.lms.moodle import FakeMoodle


@pytest.fixture
def school(db):
    with FakeMoodle() as lms:
        yield School(lms)


def look_over(grader, question, answer_ids):
    with acting(grader, question, ActionKind.LOOK_OVER) as action:
        confirm_seen(action, answer_ids)


def test_only_a_student_with_an_unseen_mark_is_held_until_it_is_looked_over(school):
    assignment = school.lms.add_assignment(school.course)
    for person in (school.ada, school.ben):
        school.submit(assignment, person, f"By {person.name}")
    assessment = school.pull(assignment.name)
    question, grader = assessment.questions.get(), assessment.source.requested_by
    ada, ben = question.answers.order_by("text").values_list("pk", flat=True)
    mark_group(grader, question, [ada, ben], [ada], Decimal(1))

    page = school.preview(assessment)
    assert "Ready" in page.row(school.ada)
    assert "marked without being seen" in page.row(school.ben)
    assert len(FinalGrades(assessment).complete) == 1

    look_over(grader, question, [ben])
    assert "Ready" in school.preview(assessment).row(school.ben)
    undo(grader, question)
    assert changed_since(assessment.releases.last()) == 1, "the preview can no longer be sent"


def test_an_audit_that_meets_its_target_lifts_the_hold(teacher, instructor, course):
    exam = course.assessments.create(title="Exam")
    question = exam.questions.create(key="q", kind="short", max_points=1)
    students = [course.students.create(key=str(number)) for number in range(150)]
    ids = [question.answers.create(student=one, text=f"Yes {one.key}").pk for one in students]
    accept_predictions(instructor, question, dict.fromkeys(ids, Decimal(1)))
    teacher.post(f"/courses/{course.pk}/assessments/{exam.pk}/audit/target", {"target": 10})
    for left in range(audit_report(exam).plan().if_clean):
        assert len(holds_in(exam)) == 150 - left
        record_reading(instructor, draw_next(instructor, exam), Decimal(1))
    assert (audit_report(exam).target, holds_in(exam)) == (10, {})

    look_over(instructor, question, ids[:50])
    assert holds_in(exam) == {}, "seeing more of them holds nobody again"
    teacher.post(f"/courses/{course.pk}/assessments/{exam.pk}/audit/target", {"target": 1})
    assert holds_in(exam)
