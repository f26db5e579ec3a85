"""An assessment's marks as a table with a row per student."""

from collections import defaultdict
from collections.abc import Container, Iterator
from decimal import Decimal

from django.utils.translation import override

from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.answers.points import format_points
from essaygrade.answers.spreadsheets import (
    Cell,
)
from essaygrade.courses.models import Student
from essaygrade.grading.decisions.comments import standing_comments
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.totals import confirmed_arguments, counted_arguments
from essaygrade.grading.models import Argument, How, Mark
from essaygrade.grading.release.results import items_of, overall_feedback


def marks_table(assessment: Assessment) -> Iterator[list[Cell]]:
    """The table's header, then a row per student.

    A total is given only once all its answers are marked.
    """
    questions = list(assessment.questions.all())
    yield [
        *("Student", "Name", "Email", "Total", "Out of", "Note"),
        *(f"{q.label} {part}" for q in questions for part in ("points", "feedback", "status")),
    ]
    marks = {m.answer_id: m for m in standing_marks().filter(answer__question__in=questions)}
    made = {q.pk: confirmed_arguments(q) for q in questions if q.is_essay}
    items, remarks = items_of(assessment), defaultdict(list)
    comments = standing_comments().filter(answer__question__in=questions)
    for one in comments.select_related("answer").order_by("start", "pk"):
        remarks[one.answer_id].append(f"“{one.answer.text[one.start : one.end]}” {one.text}")
    by_student: dict[Student, dict[int, Answer]] = defaultdict(dict)
    answers = Answer.objects.filter(question__in=questions, is_current=True)
    for answer in answers.select_related("student").defer("text"):
        by_student[answer.student][answer.question_id] = answer

    for student, answered in by_student.items():
        cells: list[Cell] = []
        earned: list[Decimal | None] = []
        asked: list[Question] = []
        for question in questions:
            if question.pk not in answered:
                cells += [None, None, None]
                continue
            answer = answered[question.pk]
            mark = marks.get(answer.pk)
            asked.append(question)
            earned.append(mark.points if mark else None)
            if mark:
                arguments = made[question.pk][answer.pk] if question.is_essay else []
                lines = [
                    overall_feedback(mark, items),
                    *_listed(mark, arguments),
                    *remarks[answer.pk],
                ]
                cells += [mark.points, "\n".join(filter(None, lines)), _status(mark)]
            else:
                cells += [None, None, "ungraded"]
        total = None if None in earned else sum(filter(None, earned), Decimal(0))
        out_of = sum((question.max_points for question in asked), Decimal(0))
        yield [
            student.key,
            student.name,
            student.email,
            total,
            out_of,
            _note(questions, answered),
            *cells,
        ]


def _note(questions: list[Question], answered: Container[int]) -> str:
    missing = [question.label for question in questions if question.pk not in answered]
    listed = ", ".join(missing) if len(missing) <= 5 else f"{len(missing)} questions"
    return f"No row in the upload for {listed}" if missing else ""


def _listed(mark: Mark, made: list[Argument]) -> list[str]:
    counted = counted_arguments(made) if mark.follows_arguments else []
    listed = [f"{one.name} ({format_points(one.points)})" for one in counted]
    return [f"Arguments: {'; '.join(listed)}" if listed else "", *(one.comment for one in made)]


def _status(mark: Mark) -> str:
    if mark.follows_arguments and mark.how == How.GROUP:
        return "by arguments, not read"
    with override(None):  # programs read this column
        return str(mark.get_how_display()) + ("" if mark.was_shown else ", not read")
