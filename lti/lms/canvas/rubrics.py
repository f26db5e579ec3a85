"""A Canvas assignment's rubric, and the grades that are given with it.

If the rubric is used for grading, Canvas replaces the grade with the plain sum of its points.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from essaygrade.answers.readers import html_text
from essaygrade.grading.models import Criterion
from essaygrade.grading.release.totals import Grade
from lti.lms.canvas.grades import AssignmentGrades
from lti.lms.canvas.replies import GradedSubmission, RubricCriterion, RubricSettings
from lti.lms.canvas.submissions import Submissions
from lti.lms.connector import Activity
from lti.lms.gradebook import GRADE, Entry, Fields, Recipient, differing, points_field
from lti.lms.rubrics import Band, Filling, Row, Rubric, RubricGradebook
from lti.protocol.replies import parse


def rubric_of(activity: Activity) -> Rubric | None:
    settings = parse(RubricSettings, activity.settings)
    is_free_form = settings.free_form_criterion_comments
    rows = [_row(one, is_free_form) for one in settings.rubric if one.ratings or one.points]
    gives_grade = settings.use_rubric_for_grading
    most = (gives_grade and activity.max_points) or sum((row.best for row in rows), Decimal(0))
    return Rubric(rows, most, gives_grade, takes_plain_zero=True) if rows and most > 0 else None


class RubricGrades(AssignmentGrades, RubricGradebook):
    parts = (*AssignmentGrades.parts, "rubric_assessment")

    def __init__(
        self, submissions: Submissions, rubric: Rubric, criteria: Iterable[Criterion]
    ) -> None:
        super().__init__(submissions)
        self.rubric, self._mismatch = rubric, rubric.why_not(criteria)
        self.destination = _("the Canvas assignment “%(title)s” and its rubric") % {
            "title": submissions.activity.title
        }

    def wanted(self, recipient: Recipient, grade: Grade) -> tuple[Fields, str]:
        grades, comment = super().wanted(recipient, grade)
        if self._mismatch:
            return grades, comment
        filled = self.rubric.filled_for(grade, recipient.out_of)
        fields = dict(grades)
        for member in grades if filled else ():
            fields |= _of_member(member, self.rubric.fields(filled))
        return fields, comment

    def _completed(self, entry: Entry, submissions: dict[str, GradedSubmission]) -> Entry:
        fields, warning = dict(entry.fields), entry.warning
        for member, submission in submissions.items():
            fields |= _of_member(member, self.rubric.fields(dict(self._filled_in(submission))))
        # Unlike a plain grade, a rubric does not pass over an excused member.
        others = [one for member, one in submissions.items() if member != GRADE]
        if self.rubric.gives_grade and any(one.excused for one in others):
            excused = _("A member of their group is excused, and the rubric would grade them too.")
            warning = f"{warning} {excused}".strip()
        return replace(
            entry, fields=fields, warning=warning, obstacle=self._mismatch or entry.obstacle
        )

    def _more_to_save(self, entry: Entry, fields: Fields) -> list[dict[str, Any]]:
        is_filled = fields.keys() & self.rubric.fields({}).keys()
        if not (is_filled and differing(entry, fields)):
            return []
        assessment = {
            key: {"points": float(filling.score or 0), "comments": filling.remark}
            | ({"rating_id": filling.band.key} if filling.band else {})
            for key, filling in self.rubric.fillings(fields).items()
        }
        return [{"rubric_assessment": assessment}]

    def _filled_in(self, submission: GradedSubmission) -> Iterator[tuple[str, Filling]]:
        for row in self.rubric.rows:
            if given := (submission.rubric_assessment or {}).get(row.key):
                # A teacher can choose a rating and then type other points.
                chosen = given.rating_id, given.points
                band = next((one for one in row.bands if (one.key, one.score) == chosen), None)
                yield row.key, Filling(band, given.points, given.comments)


def _of_member(grade_field: str, fields: Fields) -> Fields:
    """A rubric's fields, named after the field of the group member whose they are."""
    whose = "" if grade_field == GRADE else grade_field.removeprefix(GRADE)
    return {f"{name}{whose}": text for name, text in fields.items()}


def _row(criterion: RubricCriterion, is_free_form: bool) -> Row:
    bands = [
        Band(one.id, one.description, one.points, html_text(one.long_description))
        for one in sorted(criterion.ratings, key=lambda one: one.points)
    ]
    row = Row(criterion.id, criterion.description, html_text(criterion.long_description), bands)
    if criterion.ignore_for_scoring and bands:
        return replace(row, zero=None)
    if bands and not (criterion.points and (is_free_form or criterion.criterion_use_range)):
        return row
    # Canvas finds the rating whose range the points fall in by itself.
    ranges = (f"≤ {points_field(one.score)}: {one.text} {one.description}".strip() for one in bands)
    description = "\n".join([row.description, *(() if is_free_form else ranges)])
    return replace(row, description=description, bands=(), most=criterion.points)
