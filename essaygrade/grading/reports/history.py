"""Everything that was decided about one answer in one attempt, version by version."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from essaygrade.answers.models import Answer
from essaygrade.grading.decisions.scope import is_in_scope
from essaygrade.grading.models import (
    AboutPassage,
    Action,
    ActionKind,
    Decision,
    Delivery,
    Evidence,
    Mark,
    PassageComment,
    Placement,
    Rating,
    RubricItem,
)
from essaygrade.grading.release.outbox import delivered


@dataclass
class Step:
    """What one action did to one version of the answer."""

    action: Action
    mark: Mark | None = None
    items: list[RubricItem] = field(default_factory=list)
    evidence: list[tuple[Evidence, str]] = field(default_factory=list)
    comments: list[tuple[PassageComment, str]] = field(default_factory=list)
    deleted_comments: list[tuple[PassageComment, str]] = field(default_factory=list)
    rating: Rating | None = None
    placement: Placement | None = None
    beside: Answer | None = None
    """The answer that it was moved to, if the grader may see that."""
    returned_to_group: bool = False
    is_undone: bool = False
    """An undo leaves alone what others have changed since, so it may not have reached here."""

    @property
    def at(self) -> datetime:
        return self.action.at

    @property
    def is_resum(self) -> bool:
        """Whether the points only followed the rubric, and nobody judged the answer anew."""
        return bool(self.mark and self.mark.decided_in_id not in (None, self.action.pk))


@dataclass(frozen=True)
class Released:
    at: datetime
    delivery: Delivery
    points: str
    out_of: str


@dataclass(frozen=True)
class Version:
    answer: Answer
    mark: Mark | None
    events: list[Step | Released]
    """Newest first."""


def history_of(answer: Answer) -> list[Version]:
    """Every version of the answer, newest first."""
    own = answer.question.answers.filter(student=answer.student_id, attempt=answer.attempt)
    answers = {one.pk: one for one in own.select_related("student").order_by("-version")}
    rows: list[Decision] = [
        *Mark.objects.filter(answer__in=answers).select_related("marked_by"),
        *Evidence.objects.filter(answer__in=answers).select_related("argument"),
        *PassageComment.objects.filter(answer__in=answers),
        *Rating.objects.filter(answer__in=answers).select_related("criterion", "level"),
        *Placement.objects.filter(answer__in=answers).select_related("beside"),
    ]
    actions = (
        Action.objects.filter(pk__in=_involved(rows))
        .select_related("actor", "undone_by__actor", "undid")
        .in_bulk()
    )
    items, releases = answer.question.rubric_items.in_bulk(), _releases(answer)
    versions = []
    for pk, one in answers.items():
        its_rows = [row for row in rows if row.answer_id == pk]
        events: list[Step | Released] = [*_steps(one, its_rows, actions, items), *releases[pk]]
        marks = (row for row in its_rows if isinstance(row, Mark) and row.is_current)
        mark = next((row for row in marks if row.points is not None), None)
        versions.append(Version(one, mark, sorted(events, key=lambda event: event.at)[::-1]))
    return versions


def _involved(rows: list[Decision]) -> set[int]:
    """The actions that added or retired the rows. An old row may not say what retired it."""
    return {pk for row in rows for pk in (row.action_id, row.retired_by_id) if pk}


def _steps(
    answer: Answer, rows: list[Decision], actions: dict[Any, Action], items: dict[Any, RubricItem]
) -> list[Step]:
    def quote(row: AboutPassage) -> str:
        return answer.text[row.start : row.end]

    steps = {pk: Step(actions[pk]) for pk in sorted(_involved(rows))}
    for row in rows:
        step = steps[row.action_id]
        if isinstance(row, Mark):
            step.mark, step.items = row, [items[pk] for pk in row.items if pk in items]
        elif isinstance(row, Evidence):
            step.evidence.append((row, quote(row)))
        elif isinstance(row, PassageComment):
            step.comments.append((row, quote(row)))
        elif isinstance(row, Rating):
            step.rating = row
        elif isinstance(row, Placement):
            step.placement = row
            step.beside = row.beside if is_in_scope(answer.question, row.beside_id) else None

    # Deleting a comment and returning to a group add no row: they only retire one.
    for row in rows:
        ending = steps.get(row.retired_by_id or 0)
        if ending is None or ending.action.kind == ActionKind.UNDO:
            continue
        if isinstance(row, PassageComment) and not ending.comments:
            ending.deleted_comments.append((row, quote(row)))
        elif isinstance(row, Placement) and not ending.placement:
            ending.returned_to_group = True

    for step in steps.values():
        step.is_undone = step.action.undone_by_id in steps
    return list(steps.values())


def _releases(answer: Answer) -> defaultdict[int, list[Released]]:
    """By version. A group's answer is delivered to each member, which is one release."""
    rows = delivered().filter(student=answer.student_id).select_related("released_by")
    found = defaultdict(list)
    for row in {row.release_id: row for row in rows}.values():
        for mark in row.marks:
            if row.delivered_at:
                released = Released(row.delivered_at, row, mark["points"], mark["out_of"])
                found[mark["answer_id"]].append(released)
    return found
