"""Groups and roles in Moodle: enrol/, group/ and course/externallib.php."""

from collections import defaultdict
from dataclasses import dataclass, field
from html import escape

from .moodle_rest import Failure, flag, function, ids
from .records import LTI

NO_GROUPS, SEPARATE_GROUPS, VISIBLE_GROUPS = range(3)
_OF_TEACHERS = {"mod/lti:manage", "mod/assign:grade"}
_OF_EDITORS = {
    "moodle/course:manageactivities",
    "moodle/site:accessallgroups",
    "mod/assign:manageallocations",
}


@dataclass(eq=False)
class Group:
    id: int
    course: object
    name: str
    people: list


@dataclass
class GroupSettings:
    """A course's or an activity's."""

    mode: int = NO_GROUPS
    is_forced: bool = False
    grouping: list | None = None  # of groups
    granted: dict = field(default_factory=dict)  # person: capabilities beyond their role's


def _options(value):
    return {one["name"]: one["value"] for one in value.values()}


class Members:
    def __init__(self, **platform):
        super().__init__(**platform)
        self.course_groups = []
        self.group_settings = defaultdict(GroupSettings)
        self.suspended_accounts = set()  # only their profile tells

    def add_group(self, course, name, *people):
        self.course_groups.append(Group(self.next_id(), course, name, list(people)))
        return self.course_groups[-1]

    def holds(self, person, capability, course, activity=None):
        by_role = {"teacher": _OF_TEACHERS | _OF_EDITORS, "ta": _OF_TEACHERS}
        held = set(by_role.get(course.roles.get(person), ()))
        for place in filter(None, (course, activity)):
            held.update(self.group_settings[place].granted.get(person, ()))
        return capability in held

    def link_request_claims(self, launch):
        # With no activity to ask about, lti_get_ims_role asks about editing the course.
        edits = self.holds(launch.person, "moodle/course:manageactivities", launch.course)
        roles = self.ROLES["teacher" if edits else "student"]
        return super().link_request_claims(launch) | {f"{LTI}roles": roles}

    def _course_with(self, id):
        return self.record({course.id: course for course in self.courses}, int(id))

    def _activities(self):
        return [*self.assignments.values(), *self.quizzes.values()]

    def _details(self, course, people, options):
        """Without the capability, only the course's contacts are listed, and nothing is said."""
        fields, rows = options["userfields"].split(","), []
        for person in people:
            if self.can("moodle/user:viewdetails") or course.roles[person] == "teacher":
                row = {"id": person.id, "fullname": person.name}
                groups = [
                    g for g in self.course_groups if g.course is course and person in g.people
                ]
                if "groups" in fields and groups:
                    row["groups"] = [{"id": g.id, "name": escape(g.name)} for g in groups]
                rows.append(row)
        return rows

    @function
    def core_enrol_get_enrolled_users(self, courseid: int, options: _options):
        self.require("moodle/course:viewparticipants")
        course = self._course_with(courseid)
        return self._details(course, course.roles, options)

    @function
    def core_enrol_get_enrolled_users_with_capability(
        self, coursecapabilities: dict, options: _options
    ):
        self.require("moodle/role:review", "moodle/course:enrolreview")
        rows = []
        for asked in coursecapabilities.values():
            course = self._course_with(asked["courseid"])
            for name in asked["capabilities"].values():
                people = [one for one in course.roles if self.holds(one, name, course)]
                users = self._details(course, people, options)
                rows.append({"courseid": course.id, "capability": name, "users": users})
        return rows

    @function
    def core_user_get_course_user_profiles(self, userlist: dict):
        self.require()
        people = [self.person(int(one["userid"])) for one in userlist.values()]
        return [{"id": one.id, "suspended": one in self.suspended_accounts} for one in people]

    @function
    def core_course_get_courses_by_field(self, field: str = "", value: str = ""):
        reply = super().core_course_get_courses_by_field(field, value)
        for row in reply["courses"]:
            settings = self.group_settings[self._course_with(row["id"])]
            row |= {"groupmode": settings.mode, "groupmodeforce": int(settings.is_forced)}
            row["defaultgroupingid"] = 0 if settings.grouping is None else row["id"]
        return reply

    @function
    def core_course_get_course_module_by_instance(self, module: str, instance: int):
        self.require()
        activity = self.record(self.quizzes if module == "quiz" else self.assignments, instance)
        row = {"id": activity.cmid, "course": activity.course.id, "instance": instance}
        return {"cm": row | {"groupmode": self.group_settings[activity].mode}, "warnings": []}

    @function
    def core_group_get_groupings(self, groupingids: ids, returngroups: flag):
        self.require("moodle/course:managegroups")
        return [
            {"id": id, "groups": [{"id": group.id} for group in settings.grouping]}
            for id in groupingids
            if (settings := self.group_settings[self._course_with(id)])
        ]

    @function
    def core_group_get_activity_allowed_groups(self, cmid: int, userid: int):
        if not self.can("moodle/course:managegroups"):
            raise Failure("accessdenied", "Access denied")
        activity = self.record({one.cmid: one for one in self._activities()}, cmid)
        person, grouping = self.person(userid), self.group_settings[activity].grouping
        sees_all = self.holds(person, "moodle/site:accessallgroups", activity.course, activity)
        groups = [
            {"id": group.id, "name": escape(group.name)}
            for group in (self.course_groups if grouping is None else grouping)
            if group.course is activity.course and (sees_all or person in group.people)
        ]
        return {"groups": groups, "canaccessallgroups": sees_all, "warnings": []}
