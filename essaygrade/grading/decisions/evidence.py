"""Writing down which passages make an argument, and which only suggest it."""

from collections import defaultdict
from collections.abc import Collection

from essaygrade.grading.decisions.actions import append, retire
from essaygrade.grading.decisions.passages import Passage, require_passages
from essaygrade.grading.models import Action, Argument, Evidence, Example


def current_evidence(
    argument: Argument, answer_ids: Collection[int]
) -> defaultdict[int, list[Evidence]]:
    """By answer, the latest decisions on an argument.

    Unlike `standing_evidence`, it includes those that take a decision back.
    """
    by_answer = defaultdict(list)
    current = argument.evidence.filter(is_current=True, answer__in=answer_ids)
    for row in current.select_related("action"):
        by_answer[row.answer_id].append(row)
    return by_answer


def write_evidence(
    action: Action,
    argument: Argument,
    passages: Collection[Passage],
    present: bool | None,
    *,
    is_accepted: bool = False,
) -> None:
    """Replace earlier decisions by overlap, since passages and sentences can be cut anywhere.

    One that repeats a colleague's replaces it too, and so outlasts their undo.
    """
    require_passages(action.question, passages)
    earlier = current_evidence(argument, {passage.answer_id for passage in passages})
    replaced, rows = [], []
    for passage in dict.fromkeys(passages):
        under = [row for row in earlier[passage.answer_id] if passage.overlaps(Passage.of(row))]
        stands = [
            (Passage.of(row), row.present, row.is_accepted, row.action.actor_id) for row in under
        ]
        is_repeated = stands == [(passage, present, is_accepted, action.actor_id)]
        is_undecided = present is None and all(row.present is None for row in under)
        if not (is_repeated or is_undecided):
            replaced += under
            rows.append(
                Evidence(
                    argument=argument, present=present, is_accepted=is_accepted, **passage._asdict()
                )
            )
    # A passage that was to stand as it is may lie under another of these, and then still does.
    repeated = set(passages) - {Passage.of(row) for row in rows}
    retired = [row.pk for row in replaced if Passage.of(row) not in repeated]
    retire(action, Evidence.objects.filter(pk__in=retired))
    append(action, rows)


def write_examples(action: Action, argument: Argument, passages: Collection[Passage]) -> None:
    """Add passages to an argument's examples, skipping those that it has."""
    require_passages(action.question, passages)
    known = {Passage.of(example) for example in argument.examples.filter(is_current=True)}
    new = sorted(set(passages) - known)
    append(action, [Example(argument=argument, **passage._asdict()) for passage in new])
