"""A Moodle assignment's rubric or marking guide, and the grades that are given through it.

Moodle ignores the grade that is sent with a rubric, and works out its own from the levels.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from essaygrade.answers.readers import html_text
from essaygrade.grading.models import Criterion
from essaygrade.grading.release.totals import Grade
from lti.lms.connector import Activity
from lti.lms.gradebook import GRADE, OVERRIDE, Entry, Fields, Recipient
from lti.lms.moodle.client import MANAGE_FORMS, MoodleClient
from lti.lms.moodle.grades import AssignmentGrades
from lti.lms.moodle.replies import Assignment
from lti.lms.moodle.rubric_replies import (
    Definition,
    FormFilling,
    GradingAreas,
    GradingInstances,
    RubricOptions,
)
from lti.lms.rubrics import Band, Filling, Row, Rubric, RubricGradebook
from lti.protocol.errors import LmsError
from lti.protocol.replies import parse

_INSTANCES = "core_grading_get_gradingform_instances"
_OPTIONS = "local_essaygrade_get_rubric_options"
_READY = 20


@dataclass(frozen=True)
class MarkingForm:
    """The advanced grading method that an assignment has been set to."""

    method: str
    definition_id: str = ""
    rubric: Rubric | None = None
    """None for a draft, another plugin's form, or one that the token's user may not see."""
    is_sum_known: bool = True


def marking_form(client: MoodleClient, activity: Activity) -> MarkingForm | None:
    """None if the assignment is graded by a plain number."""
    cmid = parse(Assignment, activity.settings).cmid
    areas = client.read(
        GradingAreas, "core_grading_get_definitions", raw=True, cmids=[cmid], areaname="submissions"
    ).areas
    area = next((one for one in areas if one.activemethod), None)
    if area is None:
        return None
    ready = (one for one in area.definitions if one.status == _READY)
    definition = next((one for one in ready if one.method == area.activemethod), None)
    rows = _rows(definition) if definition else []
    if not (definition and rows):
        return MarkingForm(area.activemethod)

    # With "lockzeropoints" off, Moodle counts from the sum of the lowest levels, and not from zero.
    lowest = [min((one.score for one in row.bands), default=Decimal(0)) for row in rows]
    options = client.read_if_offered(RubricOptions, _OPTIONS, cmid=cmid) if sum(lowest) else None
    if options and not options.lockzeropoints:
        rows = [replace(row, zero=score) for row, score in zip(rows, lowest, strict=True)]
    most = sum((row.best for row in rows), Decimal(0))
    # Moodle gives no grade by a rubric whose levels make no difference.
    varies = any(row.most or len({one.score for one in row.bands}) > 1 for row in rows)
    rubric = Rubric(rows, most) if varies and most > 0 else None
    return MarkingForm(area.activemethod, definition.id, rubric, bool(options or not sum(lowest)))


def why_not_filled(
    client: MoodleClient, course_id: str, form: MarkingForm, criteria: list[Criterion]
) -> str:
    """Why a release must leave the form and its grade alone, or ""."""
    if not (form.rubric and criteria):
        return _(
            "This assignment is graded by a rubric or marking guide that is not in use as criteria "
            "here. A plain number would erase its grade, so it is left as it is."
        )
    if not client.site.offers(_INSTANCES) or client.lacking(course_id, [MANAGE_FORMS]):
        return _(
            "To fill in this assignment's rubric, essaygrade needs %(function)s and "
            "%(capability)s from Moodle's administrator. Until then it is left as it is."
        ) % {"function": _INSTANCES, "capability": MANAGE_FORMS}
    if not form.is_sum_known:
        return _(
            "This rubric's lowest levels do not add up to 0, and only essaygrade's plugin can tell "
            "what grade Moodle makes of such a rubric, so it is left as it is."
        )
    return ""


class RubricGrades(AssignmentGrades, RubricGradebook):
    def __init__(
        self,
        client: MoodleClient,
        course_id: str,
        activity: Activity,
        form: MarkingForm,
        criteria: Iterable[Criterion],
    ) -> None:
        super().__init__(client, course_id, activity)
        assert form.rubric
        self._form, self.rubric = form, form.rubric
        self._obstacle = form.rubric.why_not(criteria)
        self._fillings: dict[str, list[FormFilling]] = {}
        self._fillings_since = 0
        self.destination = _("the Moodle assignment “%(title)s” and its rubric") % {
            "title": activity.title
        }

    def wanted(self, recipient: Recipient, grade: Grade) -> tuple[Fields, str]:
        fields, comment = super().wanted(recipient, grade)
        if self._obstacle:
            return fields, comment
        if self.rubric.cannot_say_zero(grade) and self.read(recipient).fields.get(OVERRIDE) == "0":
            return {OVERRIDE: "0"}, ""
        return fields | self.rubric.fields(self.rubric.filled_for(grade, recipient.out_of)), comment

    def read(self, recipient: Recipient) -> Entry:
        entry = super().read(recipient)
        given, warning = entry.raw.given, entry.warning
        fillings = self._filled_in(given.id) if given else {}
        if entry.fields[GRADE] and not fillings and given.grader != self._client.site.userid:
            # Moodle does not list one that waits to be checked against a changed rubric.
            unseen = _(
                "Someone has graded them in Moodle, perhaps by an earlier form of the rubric."
            )
            warning = f"{warning} {unseen}".strip()
        return replace(
            entry,
            fields=entry.fields | self.rubric.fields(fillings),
            warning=warning,
            obstacle=self._obstacle or entry.obstacle,
        )

    def write(self, recipient: Recipient, entry: Entry, fields: Fields, comment: str) -> None:
        if OVERRIDE in fields:
            raise LmsError(_("Their grade is no longer overridden with 0. Preview again."))
        super().write(recipient, entry, fields, comment)

    def _more_to_save(self, fields: Fields) -> dict[str, Any]:
        criteria = []
        for key, filling in self.rubric.fillings(fields).items():
            chosen = {"levelid": filling.band.key} if filling.band else {"score": filling.score}
            own = {"criterionid": key, "remark": filling.remark, **chosen}
            criteria.append({"criterionid": key, "fillings": [own]})
        return {"advancedgradingdata": {self._form.method: {"criteria": criteria}}}

    def _filled_in(self, grade_id: str) -> dict[str, Filling]:
        """Moodle lists only the whole class's, so each reading asks for what is new."""
        changed = self._client.read(
            GradingInstances,
            _INSTANCES,
            raw=True,
            definitionid=self._form.definition_id,
            since=self._fillings_since,
        )
        for instance in changed.instances:
            filled = instance.rubric or instance.guide
            self._fillings[instance.itemid] = filled.criteria if filled else []
            self._fillings_since = max(self._fillings_since, instance.timemodified - 2)
        bands = {one.key: one for row in self.rubric.rows for one in row.bands}
        return {
            one.criterionid: Filling(bands.get(one.levelid or ""), one.score, one.remark)
            for one in self._fillings.get(grade_id, [])
        }


def _rows(definition: Definition) -> list[Row]:
    """A rubric's texts are plain, and a guide's may have HTML."""
    if definition.rubric:
        return [
            Row(
                one.id,
                one.description,
                bands=[
                    Band(level.id, level.definition, level.score)
                    for level in sorted(one.levels, key=lambda level: (level.score, level.id))
                ],
            )
            for one in definition.rubric.rubric_criteria
            if one.levels
        ]
    return [
        Row(
            one.id,
            one.shortname,
            html_text(f"{one.description}\n{one.descriptionmarkers}".replace("\n", "<br>")),
            most=one.maxscore,
        )
        for one in (definition.guide.guide_criteria if definition.guide else [])
        if one.maxscore > 0
    ]
