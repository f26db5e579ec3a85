"""Who is in which group now. Canvas spreads a grade by that, not by who handed the work in."""

from dataclasses import dataclass

from lti.lms.canvas.client import CanvasClient
from lti.lms.connector import Activity


@dataclass(frozen=True)
class Group:
    id: int
    name: str
    members: frozenset[str]


def shares_grades(activity: Activity) -> bool:
    settings = activity.settings
    is_individual = settings.get("grade_group_students_individually")
    return bool(settings.get("group_category_id")) and not is_individual


def groups_by_member(client: CanvasClient, activity: Activity) -> dict[str, Group]:
    category = activity.settings["group_category_id"]
    groups: dict[str, Group] = {}
    for listed in client.all(f"/api/v1/group_categories/{category}/groups"):
        users = client.all(f"/api/v1/groups/{listed['id']}/users")
        group = Group(listed["id"], listed["name"], frozenset(str(one["id"]) for one in users))
        groups |= dict.fromkeys(group.members, group)
    return groups
