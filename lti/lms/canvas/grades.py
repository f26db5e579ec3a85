"""A Canvas assignment's own grades."""

import re
from dataclasses import replace
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.points import format_points
from essaygrade.courses.models import Person, Role
from essaygrade.courses.roster import learners
from essaygrade.grading.release.results import feedback_on_all
from essaygrade.grading.release.totals import Grade
from lti.lms.canvas.assignments import is_resubmitted
from lti.lms.canvas.client import included
from lti.lms.canvas.groups import Group, groups_by_member
from lti.lms.canvas.replies import GradedSubmission, require
from lti.lms.canvas.submissions import Submissions
from lti.lms.gradebook import (
    GRADE,
    OF_MEMBER,
    RESUBMITTED,
    Entry,
    Fields,
    Gradebook,
    Recipient,
    points_field,
    reads_alike,
)

RESULTS_HIDDEN = gettext_noop("The quiz's settings in Canvas keep its results from them.")
_MARKUP_START = re.compile(r"<(?=[a-z/!?])|&(?=#|\w+;|amp|lt|gt|quot|nbsp|copy|reg|not)", re.I)


def plain_comment(text: str) -> str:
    """The text, changed so that it reads the same as HTML and as plain text.

    Canvas releases differ in which they take a comment for.
    """
    return _MARKUP_START.sub(r"\g<0> ", text)


def late_note(submission: GradedSubmission) -> str:
    if not submission.points_deducted:
        return ""
    deducted, score = points_field(submission.points_deducted), points_field(submission.score)
    return _("Canvas takes off %(deducted)s for lateness, which leaves %(score)s.") % {
        "deducted": deducted,
        "score": score,
    }


def _entered(submission: GradedSubmission) -> str:
    """The grade before any late penalty."""
    if submission.excused:
        return "excused"
    require(submission, "entered_score")
    return points_field(submission.entered_score)


class AssignmentGrades(Gradebook):
    """An assignment's own grades. Comments are appended. A group's members may share one grade."""

    key = "canvas-assignment"
    parts: tuple[str, ...] = ("submission_comments",)
    """What is read with a submission."""

    def __init__(self, submissions: Submissions) -> None:
        self._submissions = submissions
        activity, assignment = submissions.activity, submissions.assignment
        self.destination = _("the Canvas assignment “%(title)s”") % {"title": activity.title}
        self.notes = []
        if assignment.post_manually or activity.is_anonymous:
            self.notes.append(
                _("Canvas hides these grades from students until you post them there.")
            )
        if assignment.shares_grades:
            self.notes.append(_("Canvas gives one member's grade to the whole group."))

    @cached_property
    def _groups(self) -> dict[str, Group]:
        client, assignment = self._submissions.client, self._submissions.assignment
        return groups_by_member(client, assignment) if assignment.shares_grades else {}

    def why_hidden(self, recipient: Recipient) -> str:
        return self._submissions.why_hidden_from(recipient.person)

    def wanted(self, recipient: Recipient, grade: Grade) -> tuple[Fields, str]:
        fields = dict.fromkeys(self._graded_together(recipient), format_points(grade.total))
        return fields, plain_comment(self._comment(grade))

    def read(self, recipient: Recipient) -> Entry:
        submissions = {
            name: self._submissions.of(GradedSubmission, person, *self.parts)
            for name, person in self._graded_together(recipient).items()
        }
        own = submissions[GRADE]
        pulled = recipient.attempt.get(recipient.person.lms_id)
        entry = Entry(
            # Canvas passes over an excused member when it spreads a grade.
            {name: _entered(own if one.excused else one) for name, one in submissions.items()},
            [one.comment for one in included(own.submission_comments)],
            obstacle=self._obstacle(recipient),
            hidden=self._submissions.why_hidden(own),
            note=late_note(own),
            raw=pulled or own.attempt,
        )
        return self._completed(self._judged(entry, recipient, own), submissions)

    def _completed(self, entry: Entry, submissions: dict[str, GradedSubmission]) -> Entry:
        """The entry, with whatever else is written to each of these, which are by field."""
        return entry

    def _more_to_save(self, entry: Entry, fields: Fields) -> list[dict[str, Any]]:
        return []

    def _comment(self, grade: Grade) -> str:
        return feedback_on_all(grade.marks)

    def _judged(self, entry: Entry, recipient: Recipient, submission: GradedSubmission) -> Entry:
        """The entry, with what depends on the kind of activity."""
        return replace(
            entry, warning=_(RESUBMITTED) if is_resubmitted(recipient, submission) else ""
        )

    def write(self, recipient: Recipient, entry: Entry, fields: Fields, comment: str) -> None:
        path = f"{self._submissions.path}/{recipient.person.lms_id}"
        parts: list[dict[str, Any]] = []
        # A member who has left the group since the preview has no field any more.
        held = fields.keys() & entry.fields.keys()
        # An automatic grade waits for review until a person's replaces it, even an equal one.
        if entry.automatic or any(not reads_alike(entry.fields[one], fields[one]) for one in held):
            grade = {"posted_grade": fields[GRADE]}
            parts.append({"submission": grade, "prefer_points_over_scheme": True})
        parts += self._more_to_save(entry, fields)
        if comment:
            attempt = {"attempt": entry.raw} if entry.raw else {}
            parts.append({"comment": {"text_comment": comment} | attempt})
        # Sent with a group's grade, a comment would land on the group's first member.
        joined = [{name: value for part in parts for name, value in part.items()}]
        for body in parts if self._submissions.assignment.group_category_id else joined:
            self._submissions.client.request("PUT", path, json=body)

    def _obstacle(self, recipient: Recipient) -> str:
        group = self._groups.get(recipient.person.lms_id)
        team = {person.lms_id for person in recipient.team}
        # Canvas spreads a grade among the course's students only.
        strangers = (
            learners(recipient.person.course).filter(lms_id__in=group.members - team)
            if group
            else None
        )
        if strangers:
            return _(
                "Their group in Canvas has other members now, who would get this grade. Pull again."
            )
        return ""

    def _graded_together(self, recipient: Recipient) -> dict[str, Person]:
        """By field, everyone whose grade a write for this person would replace."""
        group = self._groups.get(recipient.person.lms_id)
        members = group.members if group else frozenset()
        students = [one for one in recipient.team if one.role == Role.STUDENT]
        others = [one for one in students if one != recipient.person and one.lms_id in members]
        return {GRADE: recipient.person} | {
            f"{GRADE}{OF_MEMBER}{recipient.team.index(one) + 1}": one for one in others
        }
