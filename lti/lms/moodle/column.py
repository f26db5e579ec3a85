"""The tool's own column in Moodle's gradebook, and the steps that make it count once.

No web service moves a column or sets a weight, and none tells how a category adds its grades up.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from django.utils.translation import gettext as _
from pydantic import Json

from essaygrade.answers.api import students_of
from essaygrade.answers.points import format_points
from essaygrade.answers.readers import html_text
from essaygrade.courses.roster import learners
from essaygrade.grading.release import outbox
from essaygrade.grading.release.counting import rounded
from lti.lms.column import Column
from lti.lms.connector import Activity
from lti.lms.gradebook import GRADE, Entry, Recipient, Step
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.replies import Assignment, GradeCategory, GradeItem, Grades, Points
from lti.lms.moodle.visibility import UserReport, why_no_gradebook
from lti.models import ActivityKind, Source, Submission
from lti.protocol.replies import parse

_ITEM_ID = re.compile(r"/lineitems/(\d+)/lineitem")
_STUDENTS_TO_ASK_ABOUT = 3


class MoodleColumn(Column):
    _hidden: dict[int, str] | None = None

    @cached_property
    def _client(self) -> MoodleClient:
        return MoodleClient(self.link.platform, retries=self.retries)

    def preload(self) -> None:
        if self.link.platform.has_api:
            self._hidden = {}

    def read(self, recipient: Recipient) -> Entry:
        entry, person = super().read(recipient), recipient.person
        if self._hidden is None or not entry.fields[GRADE]:
            return entry
        if person.pk not in self._hidden:
            self._hidden[person.pk] = self.why_hidden(recipient)
        return replace(entry, hidden=self._hidden[person.pk])

    def why_hidden(self, recipient: Recipient) -> str:
        if not self.link.platform.has_api:
            return super().why_hidden(recipient)
        if self._why_no_gradebook:
            return self._why_no_gradebook
        report = UserReport(self._client, self.link.context_id, recipient.person.lms_id)
        ours = self._item_in(report)
        if ours is None or ours.graderaw is None or ours.gradeishidden is not False:
            return _("Moodle's gradebook hides this grade.")
        if report.may_hide_category_of(ours):
            return _("The category of this column, or its total, is hidden in Moodle's gradebook.")
        source = Source.objects.filter(assessment=self._assessment).first()
        if source and source.kind == ActivityKind.QUIZ:
            # A quiz hides its own column for as long as its review options hold marks back.
            quiz = report.of_activity(source.kind, source.activity_id)
            if quiz and quiz.gradeishidden:
                return _(
                    "The quiz is hidden, or its review options do not show marks yet, so students "
                    "see none in essaygrade either."
                )
        return ""

    def steps(self, activity: Activity | None) -> list[Step]:
        if activity is None:
            return self._steps_for_a_file()
        reports = self._reports(activity)
        ours, theirs = self._items(activity, reports[0]) if reports else (None, None)
        names = {"column": self.label, "activity": activity.title}
        hiding = self._hiding(activity, ours, theirs)
        if reports and theirs is None:
            # The activity has no grade of its own.
            return [self._placing(), *hiding]
        is_out = _is_uncounted(reports, theirs)
        steps = [self._moving(self.label, ours, activity.title, theirs, is_settled=is_out)]
        # A scale's maximum is its number of values, and a quiz's can change.
        maximum = theirs and theirs.grademax and rounded(theirs.grademax)
        has_now = rounded(ours.grademax) if ours and ours.grademax else activity.max_points
        if maximum and maximum != has_now:
            text = _(
                "In the menu of “%(column)s”, choose “Edit grade item” and set “Maximum grade” to "
                "%(maximum)s, as “%(activity)s” has. If Moodle asks, rescale existing grades."
            )
            steps.append(Step(text % (names | {"maximum": format_points(maximum)}), False))
        return [
            *steps,
            _weighing(self.label, activity.title, _counts(reports, ours)),
            _setting_aside(activity.title, reports, theirs),
            *hiding,
        ]

    def steps_back(self, activity: Activity) -> list[Step]:
        reports = self._reports(activity)
        ours, theirs = self._items(activity, reports[0]) if reports else (None, None)
        # If the column was never put in its place, the activity must not follow it.
        in_place = bool(reports) and not _is_uncounted(reports, theirs)
        moving = [] if in_place else [self._moving(activity.title, theirs, self.label, ours)]
        weighing = _(
            "In Grades → Gradebook setup, look under “Weights”. If “%(activity)s” has 0, give it "
            "the weight of “%(column)s”, and press “Save changes”. If there are boxes and that of "
            "“%(column)s” is not ticked, just untick that of “%(activity)s”."
        ) % {"activity": activity.title, "column": self.label}
        return [
            *moving,
            Step(weighing, _counts(reports, theirs)),
            _setting_aside(self.label, reports, ours),
        ]

    def grades_in(self, activity: Activity) -> dict[str, Decimal]:
        if activity.kind != ActivityKind.ASSIGNMENT:
            return {}
        told = self._client.read(Grades, "mod_assign_get_grades", assignmentids=[activity.id])
        grades = sorted(
            (one for each in told.assignments for one in each.grades),
            key=lambda one: one.attemptnumber,
        )
        latest = {one.userid: parse(Points, dict(one)).grade for one in grades}
        return {user: grade for user, grade in latest.items() if grade is not None and grade >= 0}

    def _steps_for_a_file(self) -> list[Step]:
        other = _(
            "If the gradebook has another item for the same work, “%(column)s” takes its category "
            "and weight. Then add a category named “Not counted”, give that category a weight of "
            "0, and move the other item into it."
        )
        return [self._placing(), Step(other % {"column": self.label})]

    def _placing(self) -> Step:
        text = _(
            "In Grades → Gradebook setup, move “%(column)s” to the category in which it should "
            "count. Under “Weights”, give it the weight that it should have: in a weighted "
            "category it starts at 0, and counts for nothing."
        )
        return Step(text % {"column": self.label})

    def _moving(
        self,
        name: str,
        item: GradeItem | None,
        other_name: str,
        other: GradeItem | None,
        *,
        is_settled: bool = False,
    ) -> Step:
        """With `is_settled`, the other has left the category, so where it is says nothing."""
        category = self._categories.get(other.categoryid) if other and not is_settled else None
        if category:
            text = _(
                "In Grades → Gradebook setup, move “%(item)s” into the category “%(category)s”, "
                "beside “%(other)s”."
            )
        else:
            text = _(
                "In Grades → Gradebook setup, move “%(item)s” into the category in which "
                "“%(other)s” has counted so far."
            )
        is_done = item.categoryid == other.categoryid if item and other and not is_settled else None
        return Step(text % {"item": name, "category": category, "other": other_name}, is_done)

    def _hiding(
        self, activity: Activity, ours: GradeItem | None, theirs: GradeItem | None
    ) -> list[Step]:
        is_held = activity.is_anonymous or (theirs and theirs.gradeishidden)
        if activity.kind == ActivityKind.ASSIGNMENT:
            is_held = is_held or parse(Assignment, activity.settings).markingworkflow
        released = outbox.delivered().filter(
            release__assessment=self._assessment, release__gradebook=self.key
        )
        if not is_held or released.exists():
            return []
        text = _(
            "Moodle holds back the grades of “%(activity)s”, but would show “%(column)s” at once. "
            "Choose “Hide” in the column's menu, and “Show” when students may see their grades."
        ) % {"activity": activity.title, "column": self.label}
        return [Step(text, ours.gradeishidden if ours else None)]

    @cached_property
    def _why_no_gradebook(self) -> str:
        return why_no_gradebook(self._client, self.link.context_id)

    @cached_property
    def _categories(self) -> dict[str | None, str]:
        tree = self._client.read_if_offered(
            Json[GradeCategory], "core_grades_get_grade_tree", courseid=self.link.context_id
        )
        return dict(_named(tree)) if tree else {}

    def _item_in(self, report: UserReport) -> GradeItem | None:
        found = _ITEM_ID.search(self.url)
        return report.item(found[1]) if found else None

    def _items(
        self, activity: Activity, report: UserReport
    ) -> tuple[GradeItem | None, GradeItem | None]:
        return self._item_in(report), report.of_activity(activity.kind, activity.id)

    def _reports(self, activity: Activity) -> list[UserReport]:
        """A report tells a weight only where its student has a grade, so such students go first."""
        people = set(learners(self.link.course).exclude(lms_id="").values_list("lms_id", flat=True))
        released = outbox.delivered().filter(release__assessment=self._assessment)
        groups = [
            sorted(people & self._graded_in(activity))[: _STUDENTS_TO_ASK_ABOUT - 1],
            sorted(people & set(released.values_list("person__lms_id", flat=True)))[:1],
        ]
        chosen = dict.fromkeys(one for group in groups for one in group) or sorted(people)[:1]
        return [UserReport(self._client, self.link.context_id, one) for one in chosen]

    def _graded_in(self, activity: Activity) -> set[str]:
        if activity.kind == ActivityKind.ASSIGNMENT:
            return set(self.grades_in(activity))
        pulled = Submission.objects.filter(student__in=students_of(self._assessment))
        return {
            author.removeprefix("user:")
            for author, parts in pulled.values_list("author_key", "parts")
            if all(part["mark"] is not None for part in parts)
        }


def _weighing(column: str, activity: str, is_done: bool | None) -> Step:
    text = _(
        "Under “Weights”, give “%(column)s” the same weight as “%(activity)s”, and press “Save "
        "changes”. Skip this if there are no weights, or if “%(activity)s” has an empty tick box "
        "there: Moodle then works the weight out."
    )
    return Step(text % {"column": column, "activity": activity}, is_done)


def _setting_aside(name: str, reports: list[UserReport], item: GradeItem | None) -> Step:
    """A weight of 0 is not enough inside a category: Moodle takes 0 out of 0 for full marks."""
    text = _(
        "Choose Add → Add category, and name it “Not counted”. Give that category a weight of 0, "
        "ticking its box if there is one, and press “Save changes”. Then move “%(item)s” into it. "
        "If the category has no weight to set, edit it and set its “Grade type” to None instead."
    ) % {"item": name}
    counts = _counts(reports, item)
    if item is None or counts is None:
        return Step(text)
    total = reports[0].total_of(item.categoryid)
    is_in_category = total is not None and total.itemtype == "category"
    return Step(text, _is_uncounted(reports, item) or not (counts or is_in_category))


def _is_uncounted(reports: list[UserReport], item: GradeItem | None) -> bool:
    """Whether its whole category counts for nothing."""
    if item is None or item.categoryid is None:
        return False
    total = reports[0].total_of(item.categoryid)
    return total is None or (total.itemtype == "category" and _weighs(reports, total) is False)


def _counts(reports: list[UserReport], item: GradeItem | None) -> bool | None:
    if item is None:
        return None
    return False if _is_uncounted(reports, item) else _weighs(reports, item)


def _weighs(reports: list[UserReport], item: GradeItem) -> bool | None:
    """Whether it has a weight in its category, or None if no report tells."""
    for report in reports:
        cell = report.item(item.id)
        if cell is None or cell.graderaw is None or cell.status not in ("", "extra"):
            continue
        if cell.weightraw is not None:
            return cell.weightraw > 0
    return None


def _named(category: GradeCategory) -> Iterator[tuple[str, str]]:
    if category.iscategory:
        yield category.id, html_text(category.name)
        for child in category.children:
            yield from _named(child)
