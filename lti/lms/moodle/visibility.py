"""What Moodle's gradebook holds for a student, and what it and the course hide from them."""

import json
import time
from collections.abc import Callable
from functools import cached_property

from django.utils.translation import gettext as _

from essaygrade.courses.models import Person
from lti.lms.connector import Activity
from lti.lms.moodle.assignments import participants
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.replies import (
    Assignment,
    CoursesByField,
    GradeItem,
    GradeReport,
    Module,
    Restriction,
    Section,
)
from lti.models import ActivityKind
from lti.protocol.replies import parse, unexpected

_CONTENTS = "core_course_get_contents"
# Moodle leaves out of the participants anyone who fails one of these.
_LASTING = {"group", "grouping", "profile"}


class UserReport:
    """One student's row of the gradebook."""

    def __init__(self, client: MoodleClient, course_id: str, user_id: str) -> None:
        report = client.read(
            GradeReport, "gradereport_user_get_grade_items", courseid=course_id, userid=user_id
        )
        self.items = [item for user in report.usergrades for item in user.gradeitems]

    def item(self, item_id: str) -> GradeItem | None:
        return next((one for one in self.items if one.id == item_id), None)

    def of_activity(self, kind: str, activity_id: str) -> GradeItem | None:
        wanted = ("quiz" if kind == ActivityKind.QUIZ else "assign", activity_id, 0)
        return next(
            (
                one
                for one in self.items
                if (one.itemmodule, one.iteminstance, one.itemnumber) == wanted
            ),
            None,
        )

    def total_of(self, category_id: str | None) -> GradeItem | None:
        """None for a category whose grade type is "None", which counts for nothing."""
        totals = (one for one in self.items if one.itemtype in ("category", "course"))
        return next((one for one in totals if one.iteminstance == category_id), None)

    def may_hide_category_of(self, item: GradeItem) -> bool:
        """Hiding a category hides its total and its items, but not those that are added later.

        The report tells nothing else of it. The course's total is often hidden by itself.
        """
        total = self.total_of(item.categoryid)
        if total and total.itemtype == "course":
            others = [one for one in self.items if one is not item]
            return len(others) > 1 and all(one.gradeishidden for one in others)
        return bool(total and total.gradeishidden)


def why_no_gradebook(client: MoodleClient, course_id: str) -> str:
    function = "core_course_get_courses_by_field"
    told = client.read_if_offered(CoursesByField, function, field="id", value=course_id)
    if told is None:
        return _(
            "essaygrade cannot tell whether students see this course's gradebook, until Moodle's "
            "administrator adds %(function)s to its service."
        ) % {"function": function}
    if not any(one.visible and one.showgrades for one in told.courses):
        return _("The course, or its gradebook, is hidden from students in Moodle.")
    return ""


class AssignmentVisibility:
    def __init__(self, client: MoodleClient, course_id: str, activity: Activity) -> None:
        self._client, self._course_id, self._activity = client, course_id, activity

    def why_hidden(self, person: Person) -> str:
        """Moodle shows no grade for an activity that the student cannot see."""
        if not self._client.site.offers(_CONTENTS):
            # Hiding an activity hides its column too, so the gradebook tells of most.
            return ""
        if not (self._module and self._module.visible):
            return _("The assignment is hidden from students in Moodle.")
        if self._module.availability:
            try:
                restriction = parse(Restriction, json.loads(self._module.availability))
            except ValueError:
                raise unexpected("availability") from None
            if _may_hide(restriction, lambda: person.lms_id in self._listed):
                return _("The assignment's access restrictions may hide it, and its grade.")
        return ""

    @cached_property
    def _module(self) -> Module | None:
        """None if its section is hidden."""
        cmid = parse(Assignment, self._activity.settings).cmid
        options = [{"name": "cmid", "value": cmid}, {"name": "excludecontents", "value": 1}]
        sections = self._client.read(
            list[Section], _CONTENTS, courseid=self._course_id, options=options
        )
        return next((one for each in sections for one in each.modules if one.id == cmid), None)

    @cached_property
    def _listed(self) -> set[str]:
        return {str(one.id) for one in participants(self._client, self._activity)}


def _may_hide(root: Restriction, is_listed: Callable[[], bool]) -> bool:
    """An unmet condition hides the grade only if it hides the activity, and does not grey it."""
    if root.op == "&":
        hiding = [one for one, is_shown in zip(root.c, root.showc, strict=False) if not is_shown]
    else:
        hiding = [] if root.show and all(root.showc) else [root]
    return not all(_is_surely_met(one, is_listed) for one in hiding)


def _is_surely_met(one: Restriction, is_listed: Callable[[], bool]) -> bool:
    if one.type == "date":
        return (time.time() >= one.t) == (one.d == ">=")
    if _is_lasting(one):
        return is_listed()
    return one.op == "&" and all(_is_surely_met(each, is_listed) for each in one.c)


def _is_lasting(one: Restriction) -> bool:
    return all(map(_is_lasting, one.c)) if one.op else one.type in _LASTING
