"""All that one student handed in, with its marks and where to change them."""

from collections import defaultdict
from dataclasses import dataclass

from django.urls import reverse

from essaygrade.analysis.api import current_analysis
from essaygrade.answers.models import Answer, Assessment
from essaygrade.courses.models import Student
from essaygrade.grading.decisions.marks import current_marks
from essaygrade.grading.lms_record import HandIn, LmsRecord
from essaygrade.grading.models import Mark
from essaygrade.grading.release.results import MarkedAnswer, results_of


@dataclass(frozen=True)
class Written:
    answer: Answer
    mark: Mark | None
    told: MarkedAnswer | None
    """The feedback and comments, as the student would get them."""
    address: str
    """Where to mark it."""


@dataclass(frozen=True)
class AttemptWork:
    number: int
    hand_in: HandIn | None
    answers: list[Written]


def work_of(
    assessment: Assessment, student: Student, record: LmsRecord
) -> tuple[list[AttemptWork], list[Written]]:
    """Their attempts, and the answers that have been replaced or no longer count."""
    answers = list(
        student.answers.select_related("question")
        .prefetch_related("documents")
        .order_by("attempt", "question", "version")
    )
    marks = current_marks(one.pk for one in answers)
    told = {one["answer_id"]: one for its in results_of(assessment, student) for one in its.marks}
    attempts: dict[int, list[Written]] = defaultdict(list)
    earlier: list[Written] = []
    for answer in answers:
        mark = marks.get(answer.pk)
        mark = mark if mark and mark.points is not None else None
        written = Written(answer, mark, told.get(answer.pk), _address(assessment, answer))
        (attempts[answer.attempt] if answer.is_current else earlier).append(written)
    hand_ins = record.hand_ins().get(student.pk, {})
    return [AttemptWork(n, hand_ins.get(n), its) for n, its in attempts.items()], earlier


def _address(assessment: Assessment, answer: Answer) -> str:
    route = [assessment.course_id, answer.question_id]
    has_page = answer.is_readable or (answer.question.is_essay and answer.text)
    if not has_page or current_analysis(answer.question) is None:
        return reverse("original", args=[*route, answer.pk])
    if answer.question.is_essay:
        return reverse("essay", args=[*route, answer.pk])
    return reverse("guided", args=route, query={"answer": answer.pk, "alone": 1})
