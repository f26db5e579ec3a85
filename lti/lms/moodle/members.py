"""Who teaches a Moodle course, and whose work each of them may see there."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext as _

from essaygrade.answers.readers import html_text
from essaygrade.core.errors import Refused
from essaygrade.core.shapes import Flag, Id, Many, Shape, Text
from essaygrade.courses.models import Role, User
from essaygrade.courses.roster import learners
from essaygrade.grading.models import Reach
from lti.lms.checks import Finding, attempt
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.connector import MoodleConnector
from lti.lms.moodle.replies import SiteInfo
from lti.lms.staff import Enrolled, Sight, Staff
from lti.models import ActivityKind, CourseLink, Source
from lti.protocol.replies import Json, needed, parse, unexpected

FUNCTIONS = (
    "core_course_get_course_module_by_instance",
    "core_course_get_courses_by_field",
    "core_enrol_get_enrolled_users",
    "core_enrol_get_enrolled_users_with_capability",
    "core_group_get_activity_allowed_groups",
    "core_group_get_groupings",
    "core_user_get_course_user_profiles",
    "mod_assign_get_user_flags",
)
CAPABILITIES = (
    "moodle/course:enrolreview",
    # Moodle asks for it before it tells of another user's groups. No function here changes one.
    "moodle/course:managegroups",
    "moodle/course:viewhiddengroups",
    "moodle/course:viewparticipants",
    "moodle/role:review",
    "moodle/site:accessallgroups",
    "moodle/user:viewdetails",
)

_TEACHES = "mod/lti:manage"
_EDITS = "moodle/course:manageactivities"
_SEES_ALL_GROUPS = "moodle/site:accessallgroups"
_ALLOCATES = "mod/assign:manageallocations"
_SEPARATE_GROUPS = 1


class _Identified(Shape):
    id: Id


class _Group(_Identified):
    name: Text = ""


class _User(_Identified):
    groups: Many[_Group] = []


class _Profile(_Identified):
    suspended: Flag = False


class _Holders(Shape):
    capability: str
    users: list[_Identified]


class _Course(_Identified):
    groupmode: int
    groupmodeforce: Flag
    defaultgroupingid: int


class _Courses(Shape):
    courses: list[_Course]


class _Module(_Identified):
    course: Id
    groupmode: int


class _FoundModule(Shape):
    cm: _Module


class _Grouping(Shape):
    groups: Many[_Identified] = []


class _AllowedGroups(Shape):
    groups: list[_Identified]
    canaccessallgroups: Flag


class _Marking(Shape):
    markingworkflow: Flag
    markingallocation: bool | None = None


class _Flags(Shape):
    userid: Id
    allocatedmarker: Id | None = None


class _FlaggedAssignment(Shape):
    userflags: list[_Flags]


class _FlaggedAssignments(Shape):
    assignments: list[_FlaggedAssignment]


@dataclass(frozen=True)
class _Rules:
    """How one activity divides its students among its graders."""

    module_id: str
    has_separate_groups: bool
    markers: dict[str, str | None] | None
    """By student, if markers are allocated."""


class MoodleStaff(Staff):
    """LTI calls a non-editing teacher an instructor at launch, and a learner on the roster."""

    def __init__(
        self,
        link: CourseLink,
        roster: Sequence[Enrolled],
        launcher: Enrolled | None,
        *,
        retries: bool,
    ) -> None:
        super().__init__(link, roster, launcher, retries=retries)
        self.limits_activities = link.platform.has_api
        self._rules: dict[int, _Rules] = {}

    def roles(self, subjects: Collection[str]) -> dict[str, Role | None]:
        listed = super().roles(subjects)
        sure: dict[str, Role | None] = {
            one: role for one, role in listed.items() if role != Role.STUDENT
        }
        if self.link.platform.has_api:
            with suppress(Refused):
                # Whoever is off a roster is no member, whatever enrolment they once had.
                for subject in listed if self.roster else subjects:
                    if subject in self._holders[_TEACHES] or subject in self._enrolled:
                        sure[subject] = self._role(subject)
                sure |= dict.fromkeys(self._suspended(list(sure)))
        return sure

    def listed_as_learners(self) -> set[str]:
        listed = {subject for subject, one in self.roster.items() if one.role == Role.STUDENT}
        if listed and self.link.platform.has_api:
            with suppress(Refused):
                return listed & self._holders[_TEACHES]
        return set()

    def sight(self, subject: str, source: Source | None) -> Sight:
        if not self.link.platform.has_api or subject not in self._holders[_TEACHES]:
            return Sight(Reach.UNKNOWN)
        seen = self._in_activity(subject, source) if source else self._in_course(subject)
        return Sight(Reach.EVERYONE) if seen is None else Sight(Reach.SOME, seen)

    def groups(self) -> dict[str, list[str]]:
        return {
            user.id: [html_text(group.name) for group in user.groups]
            for user in self._enrolled.values()
        }

    def check(self) -> str:
        site = self._client.read(SiteInfo, "core_webservice_get_site_info")
        if missing := sorted(set(FUNCTIONS) - {function.name for function in site.functions}):
            raise Refused(
                _("Add to the external service: %(missing)s.") % {"missing": ", ".join(missing)}
            )
        students = set(learners(self.link.course).values_list("subject", flat=True))
        # Without a permission, Moodle leaves students out and says nothing.
        if not self._holders[_TEACHES] or (students and students.isdisjoint(self._enrolled)):
            raise Refused(_("Moodle leaves out some of the course's members."))
        return _("Moodle says who teaches “%(course)s”.") % {"course": self.link.course}

    def _role(self, subject: str) -> Role | None:
        if subject not in self._holders[_TEACHES]:
            return Role.STUDENT
        return Role.INSTRUCTOR if subject in self._holders[_EDITS] else Role.ASSISTANT

    def _suspended(self, subjects: list[str]) -> list[str]:
        """The roster and the enrolments go on listing a suspended account as active."""
        if self.launcher:
            # They are signed in to Moodle, and the others can wait for the next sync.
            return []
        wanted = [{"userid": one, "courseid": self.link.context_id} for one in subjects]
        function = "core_user_get_course_user_profiles"
        profiles = self._client.read(list[_Profile], function, userlist=wanted) if wanted else []
        return [one.id for one in profiles if one.suspended]

    def _in_course(self, subject: str) -> set[str] | None:
        if self._course.groupmode != _SEPARATE_GROUPS or subject in self._holders[_SEES_ALL_GROUPS]:
            return None
        own = self._enrolled[subject].groups if subject in self._enrolled else []
        groups = {one.id for one in own}
        if self._course.defaultgroupingid:
            groups &= self._default_grouping
        return self._members_of(groups)

    def _in_activity(self, subject: str, source: Source) -> set[str] | None:
        if source.pk not in self._rules:
            self._rules[source.pk] = self._read_rules(source)
        rules, seen = self._rules[source.pk], None
        if rules.has_separate_groups:
            # This heeds the activity's grouping, and permissions that are changed for it alone.
            allowed = self._client.read(
                _AllowedGroups,
                "core_group_get_activity_allowed_groups",
                cmid=rules.module_id,
                userid=subject,
            )
            if not allowed.canaccessallgroups:
                seen = self._members_of({one.id for one in allowed.groups})
        if rules.markers is not None and subject not in self._holders[_ALLOCATES]:
            allocated = {student for student, marker in rules.markers.items() if marker == subject}
            seen = allocated if seen is None else seen & allocated
        return seen

    def _read_rules(self, source: Source) -> _Rules:
        is_quiz = source.kind == ActivityKind.QUIZ
        module = self._client.read(
            _FoundModule,
            "core_course_get_course_module_by_instance",
            module="quiz" if is_quiz else "assign",
            instance=source.activity_id,
        ).cm
        if module.course != self._course.id:
            raise unexpected("cm.course")
        mode = self._course.groupmode if self._course.groupmodeforce else module.groupmode
        markers = None if is_quiz else self._markers(source.activity_id)
        return _Rules(module.id, mode == _SEPARATE_GROUPS, markers)

    def _markers(self, assignment_id: str) -> dict[str, str | None] | None:
        marking = parse(_Marking, needed(self._assignments.get(assignment_id), "assignments"))
        if not (marking.markingworkflow and needed(marking.markingallocation, "markingallocation")):
            return None
        found = self._client.read(
            _FlaggedAssignments, "mod_assign_get_user_flags", assignmentids=[assignment_id]
        )
        return {
            row.userid: row.allocatedmarker for one in found.assignments for row in one.userflags
        }

    def _members_of(self, groups: set[str]) -> set[str]:
        users = self._enrolled.values()
        return {user.id for user in users if any(one.id in groups for one in user.groups)}

    @cached_property
    def _client(self) -> MoodleClient:
        return MoodleClient(self.link.platform, retries=self.retries)

    @cached_property
    def _holders(self) -> dict[str, set[str]]:
        """By capability, those who have it in the course and whose enrolment is active."""
        wanted = [_TEACHES, _EDITS, _SEES_ALL_GROUPS, _ALLOCATES]
        found = self._client.read(
            list[_Holders],
            "core_enrol_get_enrolled_users_with_capability",
            coursecapabilities=[{"courseid": self.link.context_id, "capabilities": wanted}],
            options=_options(onlyactive="1", userfields="id"),
        )
        users = {one.capability: {user.id for user in one.users} for one in found}
        return {name: needed(users.get(name), "capability") for name in wanted}

    @cached_property
    def _enrolled(self) -> dict[str, _User]:
        users = self._client.read(
            list[_User],
            "core_enrol_get_enrolled_users",
            courseid=self.link.context_id,
            options=_options(userfields="id,groups"),
        )
        return {user.id: user for user in users}

    @cached_property
    def _course(self) -> _Course:
        found = self._client.read(
            _Courses, "core_course_get_courses_by_field", field="id", value=self.link.context_id
        )
        return needed(next(iter(found.courses), None), "courses")

    @cached_property
    def _default_grouping(self) -> set[str]:
        found = self._client.read(
            list[_Grouping],
            "core_group_get_groupings",
            groupingids=[self._course.defaultgroupingid],
            returngroups=1,
        )
        return {group.id for grouping in found for group in grouping.groups}

    @cached_property
    def _assignments(self) -> dict[str, Json]:
        listed = MoodleConnector(self.link, User(), retries=self.retries).activities()
        return {one.id: one.settings for one in listed if one.kind == ActivityKind.ASSIGNMENT}


def check_staff(link: CourseLink) -> Finding:
    remedy = _("The token's user needs these capabilities: %(names)s.") % {
        "names": ", ".join(CAPABILITIES)
    }
    return attempt(_("Roles and groups"), MoodleStaff(link, [], None, retries=False).check, remedy)


def _options(**values: str) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in values.items()]
