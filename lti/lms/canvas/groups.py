"""Who is in which group now. Canvas spreads a grade by that, not by who handed the work in."""

from dataclasses import dataclass

from lti.lms.canvas.client import CanvasClient
from lti.lms.canvas.replies import Assignment, Identified, ListedGroup


@dataclass(frozen=True)
class Group:
    id: str
    name: str
    members: frozenset[str]


def groups_by_member(client: CanvasClient, assignment: Assignment) -> dict[str, Group]:
    path = f"/api/v1/group_categories/{assignment.group_category_id}/groups"
    groups: dict[str, Group] = {}
    for listed in client.all(list[ListedGroup], path):
        users = client.all(list[Identified], f"/api/v1/groups/{listed.id}/users")
        group = Group(listed.id, listed.name, frozenset(one.id for one in users))
        groups |= dict.fromkeys(group.members, group)
    return groups
