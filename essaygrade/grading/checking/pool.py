"""The marks that an audit draws from: those whose answers nobody has seen."""

from collections import defaultdict
from decimal import Decimal
from hashlib import sha256

from django.db.models import Q, QuerySet

from essaygrade.answers.models import Assessment
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.models import Argument, Criterion, Edit, Level, Mark, RubricItem

BLANK = Q(answer__text="", answer__is_readable=True)

Pool = dict[str, tuple[str, int]]
"""By answer: its mark's stamp, and the first draw since which the stamp has been the same."""


def unseen_marks() -> QuerySet[Mark]:
    """The marks of answers that were not on screen. A blank answer has nothing to see."""
    return standing_marks().filter(~BLANK, was_shown=False)


def stamp_of(points: Decimal | None, scoring: str) -> str:
    """A mark's points with its scoring digest.

    While the stamp is the same, the mark stays as right or as wrong as it was.
    """
    return f"{points} {scoring}"


def unread_stamps(assessment: Assessment) -> dict[str, str]:
    """By answer, the stamp of each mark that the audit can draw."""
    scoring = scoring_digests(assessment)
    marks = unseen_marks().filter(answer__question__in=scoring)
    rows = marks.order_by().values_list("answer", "answer__question", "points")
    return {str(answer): stamp_of(points, scoring[question]) for answer, question, points in rows}


def carried_over(earlier: Pool, stamps: dict[str, str], draw_number: int) -> Pool:
    """The pool of these marks, in which those that are new or changed join at this draw."""
    pool = {}
    for answer, stamp in stamps.items():
        old, since = earlier.get(answer, (None, 0))
        pool[answer] = stamp, since if old == stamp else draw_number
    return pool


def scoring_digests(assessment: Assessment) -> dict[int, str]:
    """By question, a digest of what earns points.

    If it changes, an answer may deserve other points though its mark stays.
    """
    rules: defaultdict[int, list[object]] = defaultdict(list)
    arguments = Argument.objects.filter(question__assessment=assessment, is_deleted=False)
    for argument in arguments.exclude(points=0).select_related("parent"):
        limit = argument.parent and argument.parent.counts_at_most
        limited_by = (argument.parent_id, limit) if limit else None
        rules[argument.question_id].append((argument.pk, argument.points, limited_by))
    criteria = Criterion.objects.filter(question__assessment=assessment, is_deleted=False)
    levels = Level.objects.filter(criterion__in=criteria, is_deleted=False)
    for question, *rule in (
        *criteria.values_list("question", "pk", "points"),
        *levels.values_list("criterion__question", "pk", "points"),
    ):
        rules[question].append(rule)
    # A new item only puts a name to points that could be typed, so it is no change.
    scoring = RubricItem.objects.filter(question__assessment=assessment).exclude(points=0)
    repriced = Edit.objects.filter(
        Q(after__has_key="points") | Q(after__is_deleted=True, row_id__in=scoring.values("pk")),
        action__question__assessment=assessment,
        model=RubricItem._meta.label,
    )
    for question, edit in repriced.values_list("action__question", "pk"):
        rules[question].append(edit)
    limits = assessment.questions.values_list(
        "pk", "kind", "max_points", "floor", "cap", "starts_from_full"
    )
    return {row[0]: sha256(repr([row, rules[row[0]]]).encode()).hexdigest()[:16] for row in limits}
