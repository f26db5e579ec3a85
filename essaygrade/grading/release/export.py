"""An assessment's marks as a table with a row per student."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import override

from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.answers.points import format_points
from essaygrade.answers.records import Counting
from essaygrade.answers.spreadsheets import Cell
from essaygrade.courses.models import Student
from essaygrade.grading.decisions.comments import standing_comments
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.totals import confirmed_arguments, counted_arguments
from essaygrade.grading.lms_record import record_of
from essaygrade.grading.models import Argument, How, Mark
from essaygrade.grading.release.attempts import WholeQuiz
from essaygrade.grading.release.counting import attempt_sum, mean, total_of
from essaygrade.grading.release.holds import holds_in
from essaygrade.grading.release.results import items_of, overall_feedback, ratings_in
from essaygrade.grading.release.zeros import NOTE, objections_to_zeros, standing_zeros

_PARTS = ("points", "feedback", "status")


class _Entry(NamedTuple):
    """An answer's three cells."""

    points: Decimal | None
    feedback: str | None
    status: str | None


_NOT_ASKED, _UNGRADED = _Entry(None, None, None), _Entry(None, None, "ungraded")

_Attempt = Mapping[Question, _Entry]


def marks_table(assessment: Assessment) -> Iterator[list[Cell]]:
    """The table's header, then a row per student.

    A total is given only once all its answers are marked. The first columns hold what counts, and
    if anyone has several attempts, each attempt's marks follow.
    """
    questions, quiz = list(assessment.questions.all()), WholeQuiz(assessment)
    students = _attempts_by_student(assessment, questions)
    for student, attempts in students.items():
        attempts |= {n: {} for n in quiz.attempts_elsewhere(student.pk) - attempts.keys()}
    has_several = any(len(attempts) > 1 for attempts in students.values())
    numbers = sorted({n for attempts in students.values() for n in attempts if has_several})

    titles = [f"{question.label} {part}" for question in questions for part in _PARTS]
    header: list[Cell] = ["Student", "Name", "Email", "Total", "Out of", "Note", *titles]
    for number in numbers:
        header += [f"Attempt {number} sum", *(f"{one} (attempt {number})" for one in titles)]
    yield header

    fullest = Decimal(0)
    with override(None):
        holds = record_of(assessment).withheld() | holds_in(assessment)
    for student, attempts in students.items():
        points = {n: {q: one.points for q, one in its.items()} for n, its in attempts.items()}
        total = total_of(student.pk, points, Counting(assessment.counting), quiz)
        counted = [attempts[number] for number in total.attempts]
        note = _note(questions, {question for attempt in counted for question in attempt})
        row: list[Cell] = [student.key, student.name, student.email, total.points, total.out_of]
        row.append(" ".join(filter(None, [total.rule, note, holds.get(student.pk)])))
        fullest = max(fullest, total.out_of)
        for question in questions:
            row += _combined(question, counted, total.points is not None)
        for number in numbers:
            attempt = attempts.get(number)
            row.append(None if attempt is None else attempt_sum(points[number]))
            row += [cell for one in questions for cell in (attempt or {}).get(one, _NOT_ASKED)]
        yield row
    for row in _zeros(assessment, fullest):
        yield row + [None] * (len(header) - len(row))


def _zeros(assessment: Assessment, out_of: Decimal) -> list[list[Cell]]:
    """The first cells for each of those who were given zero. One that is held has no total."""
    with override(None):
        objections = objections_to_zeros(assessment)
    rows: list[list[Cell]] = []
    for zero in standing_zeros(assessment).select_related("student"):
        student, objection = zero.student, objections.get(zero.student_id)
        total = None if objection else Decimal(0)
        rows.append([student.key, student.name, student.email, total, out_of, objection or NOTE])
    return rows


def _attempts_by_student(
    assessment: Assessment, questions: Sequence[Question]
) -> dict[Student, dict[int, _Attempt]]:
    marks = {m.answer_id: m for m in standing_marks().filter(answer__question__in=questions)}
    made = {q.pk: confirmed_arguments(q) for q in questions if q.is_essay}
    items, remarks = items_of(assessment), defaultdict(list)
    comments = standing_comments().filter(answer__question__in=questions)
    for one in comments.select_related("answer").order_by("start", "pk"):
        remarks[one.answer_id].append(f"“{one.answer.text[one.start : one.end]}” {one.text}")

    ratings = ratings_in(assessment)
    by_pk = {question.pk: question for question in questions}
    found: dict[Student, dict[int, dict[Question, _Entry]]] = defaultdict(dict)
    answers = Answer.objects.filter(question__in=questions, is_current=True)
    for answer in answers.select_related("student").defer("text"):
        question, entry = by_pk[answer.question_id], _UNGRADED
        if mark := marks.get(answer.pk):
            arguments = made[question.pk][answer.pk] if question.is_essay else []
            overall = overall_feedback(mark, items, ratings[question.pk].of(answer.pk))
            lines = [overall, *_listed(mark, arguments), *remarks[answer.pk]]
            entry = _Entry(mark.points, "\n".join(filter(None, lines)), _status(mark))
        found[answer.student].setdefault(answer.attempt, {})[question] = entry
    return {student: dict(attempts) for student, attempts in found.items()}


def _combined(question: Question, counted: Sequence[_Attempt], is_marked: bool) -> _Entry:
    entries = [attempt[question] for attempt in counted if question in attempt]
    if not entries or len(counted) == 1:
        return entries[0] if entries else _NOT_ASKED
    if not is_marked:
        return _UNGRADED
    return _Entry(mean([one.points for one in entries], len(counted)), None, "average")


def _note(questions: list[Question], answered: Container[Question]) -> str:
    missing = [question.label for question in questions if question not in answered]
    listed = ", ".join(missing) if len(missing) <= 5 else f"{len(missing)} questions"
    return f"No row in the upload for {listed}" if missing else ""


def _listed(mark: Mark, made: list[Argument]) -> list[str]:
    counted = counted_arguments(made) if mark.follows_arguments else []
    listed = [f"{one.name} ({format_points(one.points)})" for one in counted]
    return [f"Arguments: {'; '.join(listed)}" if listed else "", *(one.comment for one in made)]


def _status(mark: Mark) -> str:
    if mark.follows_arguments and mark.how == How.GROUP:
        return "by arguments, " + ("looked over" if mark.was_shown else "not read")
    with override(None):  # programs read this column
        return str(mark.get_how_display()) + ("" if mark.was_shown else ", not read")
