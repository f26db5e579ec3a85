"""Merging and splitting arguments, and moving passages between them."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import append, edit, retire
from essaygrade.grading.decisions.evidence import current_evidence, write_evidence, write_examples
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.rubric import check_rubric, require_live
from essaygrade.grading.decisions.scope import actors_scope
from essaygrade.grading.decisions.totals import refresh_totals, standing_evidence
from essaygrade.grading.essays.arguments import acting_on, add_argument
from essaygrade.grading.models import Action, ActionKind, Argument, Evidence


def merge_arguments(actor: User, source: Argument, target: Argument) -> None:
    """Merge one argument into another.

    The target takes the source's passages and nested arguments, and keeps its own points.
    """
    with acting_on(actor, source, ActionKind.MERGE) as action:
        if actors_scope(actor, action.question).is_limited:
            raise Refused(
                _("Merging changes the whole class's essays, and you see only your own students.")
            )
        _require_other(action, source, target)
        examples = source.examples.filter(is_current=True, answer__is_current=True)
        write_examples(action, target, [Passage.of(example) for example in examples])
        _bring_evidence(action, source, target)
        if target.parent_id == source.pk:
            edit(action, target, parent_id=None)
        children = list(source.children.filter(is_deleted=False))
        if children and not target.parent_id and not target.counts_at_most:
            edit(action, target, counts_at_most=source.counts_at_most)
        for child in children:
            edit(action, child, parent_id=target.parent_id or target.pk)
        edit(
            action,
            target,
            description=target.description or source.description,
            comment=target.comment or source.comment,
        )
        edit(action, source, is_deleted=True)
        check_rubric(action.question)
        refresh_totals(action)


def split_argument(
    actor: User, source: Argument, name: str, passages: Collection[Passage]
) -> Argument:
    """Move passages to a new argument, which starts with the same points."""
    with acting_on(actor, source, ActionKind.SPLIT) as action:
        new = add_argument(
            action, name, source.points, stance=source.stance, parent_id=source.parent_id
        )
        _move(action, source, new, passages)
    return new


def move_passages(
    actor: User, source: Argument, target: Argument, passages: Collection[Passage]
) -> None:
    with acting_on(actor, source, ActionKind.MOVE) as action:
        _require_other(action, source, target)
        _move(action, source, target, passages)


def _require_other(action: Action, source: Argument, target: Argument) -> None:
    require_live(action, target)
    if target == source or target.question_id != source.question_id:
        raise Refused(_("Choose another of this question's arguments."))


def _move(
    action: Action, source: Argument, target: Argument, passages: Collection[Passage]
) -> None:
    if not passages:
        raise Refused(_("Tick the passages to move."))
    # Rejected, not just removed, or the source would suggest them again.
    write_evidence(action, source, passages, False)
    write_evidence(action, target, passages, True)
    write_examples(action, target, passages)
    refresh_totals(action, {passage.answer_id for passage in passages})


def _bring_evidence(action: Action, source: Argument, target: Argument) -> None:
    """What made either argument makes the merged one."""
    rows = list(standing_evidence().filter(argument=source))
    there = current_evidence(target, {row.answer_id for row in rows})
    replaced, brought = [], []
    for row in rows:
        passage = Passage.of(row)
        rivals = [one for one in there[row.answer_id] if passage.overlaps(Passage.of(one))]
        # Two confirmed passages that overlap only in part both stay.
        rivals = [
            one for one in rivals if not (one.present and row.present) or Passage.of(one) == passage
        ]
        if all(_weight(row) > _weight(rival) for rival in rivals):
            replaced += [rival.pk for rival in rivals]
            row.pk, row.argument = None, target
            brought.append(row)
    retire(action, Evidence.objects.filter(pk__in=replaced))
    append(action, brought)


def _weight(row: Evidence) -> int:
    """A confirmation outweighs a rejection, and either outweighs what nobody has seen."""
    if row.present is None:
        return 0
    return 1 if row.is_accepted else 3 if row.present else 2
