"""The one path by which answers enter a course: store, carry marks over, and analyse."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.analysis.api import request_analysis
from essaygrade.answers.api import (
    add_answers,
    add_questions,
    fill_gaps,
    lock_assessment,
    reinstate_answers,
    remember_lms_marks,
    renumber_attempts,
    set_counting,
    students_of,
    withdraw_answers,
)
from essaygrade.answers.comparison import Comparison, Stored, compare_class
from essaygrade.answers.erased_rows import erased_among
from essaygrade.answers.models import Answer, Assessment
from essaygrade.answers.points import format_points
from essaygrade.answers.prepared import claim_prepared
from essaygrade.answers.records import AnswerRecord, ClassRecords, LmsMark
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Student, User
from essaygrade.grading.decisions.actions import acting, retire
from essaygrade.grading.decisions.comments import standing_comments
from essaygrade.grading.decisions.marks import standing_marks, write_marks
from essaygrade.grading.decisions.ratings import standing_ratings
from essaygrade.grading.decisions.totals import refresh_totals, standing_evidence
from essaygrade.grading.models import ActionKind, How, Mark


@dataclass(frozen=True)
class ImportResult:
    """How many answers and marks an import added, replaced and left out."""

    new: int
    replaced: int
    kept: int
    """Changed in the source, but left as they were because they have been graded."""
    marks: int
    marks_left_out: int
    """Points that differ from a mark given or cleared earlier, which stands."""
    unreadable: int = 0
    """Among the new and replaced, those that a person must read in the original."""
    erased: int = 0
    """Students who were left out, because they have been erased from the course."""
    withdrawn: int = 0
    """In attempts that no longer count."""
    returned: int = 0
    """Withdrawn earlier, and counting again with their marks."""


@dataclass(frozen=True)
class ChangedAnswers:
    """A comparison's changed answers, by whether anyone had graded them when this was made."""

    replaceable: list[Stored]
    """All but the graded ones that are only tidied, which always stay."""
    graded: list[Stored]
    """Those of them that someone has marked, or decided an argument in."""
    rereads: list[Stored]
    """Those that may only be read in another way, and that nobody has graded."""

    @classmethod
    def of(cls, assessment: Assessment | None, comparison: Comparison) -> "ChangedAnswers":
        graded = _graded(assessment) if comparison.changed else set()
        staying = {answer for answer in comparison.tidied if answer.pk in graded}
        replaceable = [(new, old) for new, old in comparison.changed if old not in staying]
        return cls(
            replaceable,
            [(new, old) for new, old in replaceable if old.is_current and old.pk in graded],
            [(new, old) for new, old in comparison.reread if old.pk not in graded],
        )


def graded_changes(assessment: Assessment | None, comparison: Comparison) -> list[Stored]:
    return ChangedAnswers.of(assessment, comparison).graded


@transaction.atomic
def import_class(
    actor: User,
    assessment: Assessment,
    records: ClassRecords,
    replace_graded: bool | None = None,
    *,
    trust_outdated: bool = False,
    replace_reread: bool | None = None,
) -> ImportResult:
    """Add what is new, all of it or nothing. Answers to questions not in `records` are left out.

    If graded answers have changed, `replace_graded` must say whether to supersede them.
    `replace_reread` must do so for ungraded ones that may only be read in another way.
    """
    lock_assessment(assessment)
    claim_prepared(assessment, {one.key: one.source_text for one in records.questions})
    erased = {one.key for one in erased_among(assessment.course, assessment, records.answers)}
    records = replace(records, answers=[a for a in records.answers if a.student.key not in erased])
    comparison = compare_class(assessment, records, trust_outdated=trust_outdated)
    if comparison.problem:
        raise Refused(comparison.problem)
    # Under the lock, and never the preview's: someone may have graded since.
    changed = ChangedAnswers.of(assessment, comparison)
    graded = {answer for _, answer in changed.graded}
    if graded and replace_graded is None:
        raise Refused(_("Some answers that you have graded have changed. Choose which to keep."))
    reread = {answer for _, answer in changed.rereads}
    if reread and replace_reread is None:
        raise Refused(_("Some answers now read differently. Choose which text to keep."))
    kept = set() if replace_graded else graded
    staying = kept if replace_reread else kept | reread
    replaced = [pair for pair in changed.replaceable if pair[1] not in staying]

    add_questions(assessment, records.questions)
    renumber_attempts(comparison.renumbered)
    stored = add_answers(assessment, comparison.new, replaced)
    _reinstate(actor, comparison.returning)
    withdrawn = _follow_rule(assessment, records, comparison)
    fill_gaps([*comparison.unchanged, *comparison.changed])
    marks, left_out = _import_marks(actor, assessment, [*stored, *comparison.unchanged])
    _analyse(assessment, [*(one for _, one in stored), *comparison.returning, *withdrawn])
    unreadable = sum(not answer.is_readable for _, answer in stored)
    counts = len(comparison.new), len(replaced), len(kept), marks, left_out, unreadable
    return ImportResult(*counts, len(erased), len(withdrawn), len(comparison.returning))


def _reinstate(actor: User, answers: Sequence[Answer]) -> None:
    """The rubric or the maximum may have changed while they did not count."""
    reinstate_answers(answers)
    for question in {answer.question_id: answer.question for answer in answers}.values():
        own = [answer.pk for answer in answers if answer.question_id == question.pk]
        with acting(actor, question, ActionKind.IMPORT_MARKS) as action:
            refresh_totals(action, own)
            retire(action, Mark.objects.filter(answer__in=own, base__gt=question.max_points))


def _follow_rule(
    assessment: Assessment, records: ClassRecords, comparison: Comparison
) -> list[Answer]:
    """Remember a file's rule for attempts. Returns the answers that this has withdrawn."""
    if records.counting is None:
        return []
    set_counting(assessment, records.counting)
    if not records.counting.needs_every_attempt:
        withdraw_answers(comparison.other_attempts)
        return comparison.other_attempts
    if records.has_attempts:
        remember_lms_marks(_lms_marks(assessment, comparison.given))
    return []


def _lms_marks(
    assessment: Assessment, records: Iterable[AnswerRecord]
) -> dict[Student, dict[int, dict[str, LmsMark]]]:
    students = {student.key: student for student in students_of(assessment)}
    marks: dict[Student, dict[int, dict[str, LmsMark]]] = defaultdict(dict)
    for one in records:
        if student := students.get(one.student.key):
            marks[student].setdefault(one.attempt, {})[one.question_key] = one.lms_mark
    return marks


def _graded(assessment: Assessment | None) -> set[int]:
    inside = {"answer__question__assessment": assessment}
    remarks = Mark.objects.filter(is_current=True).exclude(feedback="", adjustment=0)
    decisions = (
        standing_marks(),
        remarks,
        standing_evidence(),
        standing_comments(),
        standing_ratings(),
    )
    return {
        pk for rows in decisions for pk in rows.filter(**inside).values_list("answer", flat=True)
    }


def _import_marks(actor: User, assessment: Assessment, stored: Sequence[Stored]) -> tuple[int, int]:
    """A file's points never replace a mark given here, nor bring back one that was cleared."""
    latest = Mark.objects.filter(answer__question__assessment=assessment, is_current=True)
    decided = dict(latest.values_list("answer", "points"))
    left_out = 0
    marks = defaultdict(list)
    for record, answer in stored:
        if record.points is None:
            continue
        if answer.pk in decided:
            left_out += record.points != decided[answer.pk]
            continue
        question = answer.question
        if not 0 <= record.points <= question.max_points:
            raise Refused(
                _(
                    "In %(place)s, %(points)s points is outside %(question)s's range of 0 to "
                    "%(maximum)s."
                )
                % {
                    "place": record.place,
                    "points": format_points(record.points),
                    "question": question.label,
                    "maximum": format_points(question.max_points),
                }
            )
        marks[question].append(
            Mark(
                answer=answer,
                base=record.points,
                feedback=record.feedback,
                how=How.IMPORTED,
                was_shown=True,
            )
        )
    for question, given in marks.items():
        with acting(actor, question, ActionKind.IMPORT_MARKS) as action:
            write_marks(action, given)
    return sum(map(len, marks.values())), left_out


def _analyse(assessment: Assessment, added: Iterable[Answer]) -> None:
    for question in assessment.questions.filter(pk__in={answer.question_id for answer in added}):
        request_analysis(question)
