"""A Moodle assignment's own grades.

Saving a grade returns null even when Moodle discards it.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from django.utils.html import linebreaks
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.points import format_points
from essaygrade.answers.readers import html_text
from essaygrade.courses.models import Person
from essaygrade.grading.release.results import feedback_on_all
from essaygrade.grading.release.totals import Grade
from lti.lms.connector import Activity
from lti.lms.gradebook import (
    COMMENT,
    GRADE,
    OVERRIDE,
    RESUBMITTED,
    Entry,
    Fields,
    Gradebook,
    Recipient,
    points_field,
)
from lti.lms.moodle import workflow
from lti.lms.moodle.assignments import is_superseded, submission_status
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.replies import (
    Assignment,
    AttemptGrade,
    Editor,
    GradeItem,
    Grades,
    Points,
    SubmissionStatus,
)
from lti.lms.moodle.visibility import AssignmentVisibility, UserReport
from lti.protocol.replies import parse

_WORKFLOW = gettext_noop("Marking workflow")
_UNSEEN_COMMENT = gettext_noop(
    "Marking has begun in Moodle, which does not show an unreleased comment to essaygrade. If "
    "there is one, it will be lost."
)
_MEDIA = re.compile(r"<(?:img|audio|video)\b", re.I)
_HTML = 1


class _Found(NamedTuple):
    attempt: int
    editor: Editor
    state: str
    given: AttemptGrade | None


class AssignmentGrades(Gradebook):
    key = "moodle-assignment"

    def __init__(self, client: MoodleClient, course_id: str, activity: Activity) -> None:
        self._client, self._course_id, self._activity = client, course_id, activity
        settings = parse(Assignment, activity.settings)
        self._has_workflow, self._is_team = settings.markingworkflow, settings.teamsubmission
        self._takes_comments = any(
            (one.subtype, one.plugin, one.name, one.value)
            == ("assignfeedback", "comments", "enabled", "1")
            for one in settings.configs
        )
        self._reopens = settings.maxattempts != 1 and (
            settings.attemptreopenmethod in ("untilpass", "automatic")
        )
        # Until then a grade stays out of the gradebook, but its comment would be shown.
        self._awaits_identities = activity.is_anonymous and not settings.markinganonymous
        self._visibility = AssignmentVisibility(client, course_id, activity)
        self._grades: dict[tuple[str, int], AttemptGrade] = {}
        self._grades_since = 0
        self._written: dict[int, Fields] = {}
        self.destination = _("the Moodle assignment “%(title)s”") % {"title": activity.title}
        self.states = workflow.choices() if self._has_workflow else ()
        self.choose_state(self.states[0][0] if self.states else "")

    def choose_state(self, state: str) -> None:
        self._state = state
        self.notes = list(self._notes())

    def _notes(self) -> Iterator[str]:
        if not self._takes_comments:
            yield _(
                "Feedback comments are off in this assignment, so only grades go to Moodle. "
                "Students see your comments in essaygrade."
            )
        if self._state == workflow.RELEASED:
            yield _("Each student's marking workflow state becomes “Released”.")
        elif self._state:
            yield _(
                "Each student's marking workflow state becomes “%(state)s”, unless it is further "
                "on already. They see nothing until it is “Released”."
            ) % {"state": _(workflow.LABELS[self._state])}
        if self._reopens:
            yield _("A grade can make Moodle open the student's next attempt.")
        if self._awaits_identities:
            yield _("Marking is anonymous, so Moodle hides the grades until you reveal identities.")
        if self._awaits_identities and self._takes_comments:
            yield _(
                "Moodle would show comments at once, so none are sent now. Once you have revealed "
                "identities there, release again to send them."
            )

    def wanted(self, recipient: Recipient, grade: Grade) -> tuple[Fields, str]:
        fields = {GRADE: format_points(grade.total)}
        if self._takes_comments:
            fields[COMMENT] = "" if self._awaits_identities else feedback_on_all(grade.marks)
        if self._has_workflow:
            fields[_WORKFLOW] = workflow.LABELS[self._state]
        return fields, ""

    def read(self, recipient: Recipient) -> Entry:
        person = recipient.person
        status = submission_status(self._client, self._activity, person)
        submission = status.latest
        # Never "the latest": a failing grade can itself open a new attempt.
        latest = submission.attemptnumber - (submission.status == "reopened") if submission else 0
        number = recipient.attempt.get("number", latest)
        given, editor = self._grade_and_comment(status, person.lms_id, number)
        points = parse(Points, dict(given)).grade if given else None
        grade = points_field(points) if points is not None and points >= 0 else ""
        warnings = [_(RESUBMITTED)] * is_superseded(recipient.attempt, submission)
        fields, state = {GRADE: grade}, ""
        if self._has_workflow:
            state = _state_in(status)
            fields[_WORKFLOW] = self._state_field(person, state)
        is_held = self._takes_comments and state not in ("", workflow.RELEASED)
        if is_held and given and not editor.text:
            fields[COMMENT] = self._held_comment(person) if grade else ""
            # Whoever saves the grading form becomes the grader.
            if given.grader != self._client.site.userid:
                warnings.append(_(_UNSEEN_COMMENT))
        else:
            fields[COMMENT] = html_text(editor.text) + " [media]" * bool(_MEDIA.search(editor.text))
        item = self._in_gradebook(person)
        if item and item.gradeisoverridden:
            fields[OVERRIDE] = points_field(item.graderaw)
        return Entry(
            fields,
            warning=" ".join(warnings),
            obstacle=_obstacle(item) if item else "",
            is_overridden=bool(item and item.gradeisoverridden),
            hidden=self._why_hidden(person, item, state),
            note=_difference(item, grade) if item else "",
            raw=_Found(number, editor, state, given),
        )

    def why_hidden(self, recipient: Recipient) -> str:
        item = self._in_gradebook(recipient.person)
        state = ""
        # The workflow keeps a grade out of the gradebook, unless that no longer follows it.
        if self._has_workflow and item and _obstacle(item):
            state = _state_in(submission_status(self._client, self._activity, recipient.person))
        return self._why_hidden(recipient.person, item, state)

    def write(self, recipient: Recipient, entry: Entry, fields: Fields, comment: str) -> None:
        number, editor, state, _given = entry.raw
        if COMMENT in fields:
            editor = Editor(text=comment_html(fields[COMMENT]), format=_HTML)
        wanted = workflow.state_named(fields[_WORKFLOW]) if _WORKFLOW in fields else ""
        if wanted and not workflow.has_reached(state, wanted):
            state = wanted
        is_for_team = self._must_grade_team_at_once(recipient)
        self._client.call(
            "mod_assign_save_grade",
            assignmentid=self._activity.id,
            userid=recipient.person.lms_id,
            grade=fields[GRADE],
            attemptnumber=number,
            addattempt=0,
            workflowstate=state,
            applytoall=int(is_for_team),
            # Leaving this out fails when there is a comment, so that one is given back.
            plugindata={"assignfeedbackcomments_editor": dict(editor)},
            **self._more_to_save(fields),
        )
        for person in recipient.team if is_for_team else [recipient.person]:
            self._written[person.pk] = fields

    def _more_to_save(self, fields: Fields) -> dict[str, Any]:
        return {}

    def _state_field(self, person: Person, state: str) -> str:
        """A later state reads as the wanted one, so that it is no difference."""
        wanted = self._written.get(person.pk, {}).get(_WORKFLOW, workflow.LABELS[self._state])
        if workflow.has_reached(state, workflow.state_named(wanted)):
            return wanted
        return workflow.LABELS.get(state, state)

    def _held_comment(self, person: Person) -> str:
        if person.pk in self._written:
            return self._written[person.pk].get(COMMENT, "")
        return workflow.last_sent_comment(self.key, self._activity, person)

    def _must_grade_team_at_once(self, recipient: Recipient) -> bool:
        """If one member's grade reopens the team's attempt, the next misses the gradebook.

        Otherwise members are graded one by one, so that nobody's grade is overwritten unasked.
        """
        if not (self._reopens and self._is_team):
            return False
        entries = (self.read(replace(recipient, person=person)) for person in recipient.team)
        return not any(
            any(entry.fields.values()) or entry.obstacle or entry.warning for entry in entries
        )

    def _grade_and_comment(
        self, status: SubmissionStatus, user_id: str, number: int
    ) -> tuple[AttemptGrade | None, Editor]:
        graded = [(status.feedback.grade, status.feedback.plugins)] if status.feedback else []
        graded += [(one.grade, one.feedbackplugins) for one in status.previousattempts]
        grade, plugins = next(
            (pair for pair in graded if pair[0] and pair[0].attemptnumber == number), (None, [])
        )
        editors = [field for one in plugins if one.type == "comments" for field in one.editorfields]
        editor = editors[0] if editors else Editor(text="", format=_HTML)
        return grade or self._unshown_grade(user_id, number), editor

    def _unshown_grade(self, user_id: str, number: int) -> AttemptGrade | None:
        """The status leaves out a grade that is held by the workflow or by anonymous marking."""
        changed = self._client.read(
            Grades,
            "mod_assign_get_grades",
            assignmentids=[self._activity.id],
            since=self._grades_since,
        )
        for assignment in changed.assignments:
            for one in assignment.grades:
                self._grades[one.userid, one.attemptnumber] = one
                self._grades_since = max(self._grades_since, (one.timemodified or 0) - 2)
        return self._grades.get((user_id, number))

    def _in_gradebook(self, person: Person) -> GradeItem | None:
        report = UserReport(self._client, self._course_id, person.lms_id)
        return report.of_activity(self._activity.kind, self._activity.id)

    def _why_hidden(self, person: Person, item: GradeItem | None, state: str) -> str:
        if item is None or item.gradeishidden is not False:
            return _("Moodle's gradebook hides this grade.")
        if self._awaits_identities:
            return _("Moodle hides this grade until you reveal identities.")
        if state not in ("", workflow.RELEASED):
            return _("Moodle hides this grade until its marking workflow state is “Released”.")
        if item.graderaw is None:
            return _("Moodle's gradebook does not show this grade.")
        return self._visibility.why_hidden(person)


def _state_in(status: SubmissionStatus) -> str:
    return status.lastattempt.gradingstatus if status.lastattempt else "notmarked"


def _obstacle(item: GradeItem) -> str:
    if item.gradeislocked or item.locked:
        return _("This grade is locked in Moodle's gradebook.")
    if item.gradeisoverridden:
        return _(
            "This grade is overridden in Moodle's gradebook. Clear the override to release it."
        )
    return ""


def _difference(item: GradeItem, grade: str) -> str:
    """As after a late penalty, or when a later attempt is the one that counts."""
    shown = points_field(item.graderaw)
    return (
        _("Moodle's gradebook shows %(points)s.") % {"points": shown}
        if shown and grade and shown != grade
        else ""
    )


def comment_html(text: str) -> str:
    """Moodle's worksheets strip the tags, so each break has white space as well."""
    return text and linebreaks(text, autoescape=True).replace("<br>", "<br>\n")
