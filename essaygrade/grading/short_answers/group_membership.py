"""Which group and subgroup each short answer is in, once graders have moved some.

A moved answer joins the group that its anchor was in when it was moved. So it stays when the anchor
is later moved away, and since each step leads back in time, no chain of moves can be a cycle.
Answers whose anchor has been superseded stay together, in a group of their own.
"""

from collections import defaultdict
from dataclasses import dataclass

from essaygrade.grading.decisions.inventory import inventory_of
from essaygrade.grading.models import Placement
from essaygrade.grading.short_answers.lines import MarkedClass


@dataclass(frozen=True)
class GroupMembership:
    """Each row's group and subgroup, and the rows that were moved by hand."""

    groups: list[int]
    subgroups: list[int]
    moved: set[int]


def group_membership_of(marked: MarkedClass) -> GroupMembership:
    stored, (groups, subgroups) = marked.stored, marked.suggested
    placements = []
    if inventory_of(marked.question).has_placements:
        placements = list(Placement.objects.filter(answer__question=marked.question))
    history = defaultdict(list)
    for placement in reversed(placements):
        history[placement.answer_id].append(placement)
    # Of the whole class, so that a move leads to the same group for every grader.
    analysed = stored.row_of if placements else {}
    current = {pk: row for pk, row in analysed.items() if pk not in marked.superseded}

    def in_force(answer_id: int, action_id: int) -> Placement | None:
        for one in history[answer_id]:
            is_standing = one.is_current or (one.retired_by_id or 0) > action_id
            if one.action_id <= action_id and is_standing:
                return one
        return None

    def group_of(placement: Placement) -> tuple[int, int]:
        # New groups are numbered past the suggested ones, the two kinds odd and even.
        while placement.beside_id != placement.answer_id:
            anchor = placement.beside_id
            if earlier := in_force(anchor, placement.action_id):
                placement = earlier
            elif anchor in current:
                return groups[current[anchor]], subgroups[current[anchor]]
            else:
                return len(stored) + 2 * anchor + 1, 0
        return len(stored) + 2 * placement.pk, 0

    membership = GroupMembership(list(groups), list(subgroups), set())
    for placement in placements:
        if placement.is_current and (row := current.get(placement.answer_id)) is not None:
            membership.groups[row], membership.subgroups[row] = group_of(placement)
            membership.moved.add(row)
    return membership
