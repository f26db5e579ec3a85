"""A Moodle assignment's own grades.

Saving a grade returns null even when Moodle discards it.
"""

import re
from dataclasses import replace

from django.utils.html import linebreaks
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.points import format_points
from essaygrade.answers.readers import html_text
from essaygrade.grading.release.results import feedback_on_all
from lti.lms.connector import Activity
from lti.lms.gradebook import (
    COMMENT,
    GRADE,
    RESUBMITTED,
    Entry,
    Fields,
    Grade,
    Gradebook,
    Recipient,
    points_field,
)
from lti.lms.moodle.assignments import is_superseded, submission_status
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.replies import (
    Assignment,
    AttemptGrade,
    Editor,
    GradeCell,
    GradeReport,
    Grades,
    Points,
    SubmissionStatus,
)
from lti.protocol.replies import parse

_WORKFLOW = gettext_noop("Marking workflow")
_UNSEEN_COMMENT = gettext_noop(
    "Marking has begun in Moodle, which does not show an unreleased comment to essaygrade. If "
    "there is one, it will be lost."
)
_MEDIA = re.compile(r"<(?:img|audio|video)\b", re.I)
_HTML = 1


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
        self._grades: dict[tuple[str, int], AttemptGrade] = {}
        self._grades_since = 0
        self.destination = _("the Moodle assignment “%(title)s”") % {"title": activity.title}
        self.notes = []
        if not self._takes_comments:
            self.notes.append(
                _(
                    "Feedback comments are off in this assignment, so only grades go to Moodle. "
                    "Students see your comments in essaygrade."
                )
            )
        if self._has_workflow:
            self.notes.append(_("Each student's marking workflow state becomes “Released”."))
        if self._reopens:
            self.notes.append(_("A grade can make Moodle open the student's next attempt."))
        if activity.is_anonymous:
            self.notes.append(
                _(
                    "Marking is anonymous: Moodle shows students their comments at once, and may "
                    "hide the grades until you reveal identities there."
                )
            )

    def wanted(self, recipient: Recipient, grade: Grade) -> tuple[Fields, str]:
        fields = {GRADE: format_points(grade.total)}
        if self._takes_comments:
            fields[COMMENT] = feedback_on_all(grade.marks)
        if self._has_workflow:
            fields[_WORKFLOW] = "released"
        return fields, ""

    def read(self, recipient: Recipient) -> Entry:
        user_id = recipient.person.lms_id
        status = submission_status(self._client, self._activity, recipient.person)
        submission = status.latest
        # Never "the latest": a failing grade can itself open a new attempt.
        latest = submission.attemptnumber - (submission.status == "reopened") if submission else 0
        number = recipient.attempt.get("number", latest)
        grade, editor = self._grade_and_comment(status, user_id, number)
        comment = html_text(editor.text) + " [media]" * bool(_MEDIA.search(editor.text))
        fields = {GRADE: grade, COMMENT: comment}
        warnings = [_(RESUBMITTED)] * is_superseded(recipient.attempt, submission)
        state = status.lastattempt.gradingstatus if status.lastattempt else "notmarked"
        if self._has_workflow:
            fields[_WORKFLOW] = "" if state == "notmarked" else state
            is_held = self._takes_comments and state != "released"
            if is_held and self._unshown_grade(user_id, number) is not None:
                warnings.append(_(_UNSEEN_COMMENT))
        item = self._gradebook_item(user_id)
        return Entry(
            fields,
            warning=" ".join(warnings),
            obstacle=_obstacle(item),
            hidden=self._why_hidden(item, grade),
            note=_difference(item, grade),
            raw=(number, editor),
        )

    def write(self, recipient: Recipient, entry: Entry, fields: Fields, comment: str) -> None:
        number, editor = entry.raw
        if COMMENT in fields:
            editor = Editor(text=comment_html(fields[COMMENT]), format=_HTML)
        self._client.call(
            "mod_assign_save_grade",
            assignmentid=self._activity.id,
            userid=recipient.person.lms_id,
            grade=fields[GRADE],
            attemptnumber=number,
            addattempt=0,
            workflowstate=fields.get(_WORKFLOW, ""),
            applytoall=int(self._must_grade_team_at_once(recipient)),
            # Leaving this out fails when there is a comment, so that one is given back.
            plugindata={"assignfeedbackcomments_editor": dict(editor)},
        )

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
    ) -> tuple[str, Editor]:
        graded = [(status.feedback.grade, status.feedback.plugins)] if status.feedback else []
        graded += [(one.grade, one.feedbackplugins) for one in status.previousattempts]
        grade, plugins = next(
            (pair for pair in graded if pair[0] and pair[0].attemptnumber == number), (None, [])
        )
        editors = [field for one in plugins if one.type == "comments" for field in one.editorfields]
        grade = grade or self._unshown_grade(user_id, number)
        given = parse(Points, dict(grade)).grade if grade else None
        editor = editors[0] if editors else Editor(text="", format=_HTML)
        return points_field(given) if given is not None and given >= 0 else "", editor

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

    def _gradebook_item(self, user_id: str) -> GradeCell:
        report = self._client.read(
            GradeReport,
            "gradereport_user_get_grade_items",
            courseid=self._course_id,
            userid=user_id,
        )
        ours = ("assign", self._activity.id, 0)
        items = (item for user in report.usergrades for item in user.gradeitems)
        return next(
            (one for one in items if (one.itemmodule, one.iteminstance, one.itemnumber) == ours),
            GradeCell(),
        )

    def _why_hidden(self, item: GradeCell, grade: str) -> str:
        if item.gradeishidden or item.gradehiddenbydate:
            return _("Moodle's gradebook hides this grade.")
        if self._activity.is_anonymous and item.graderaw is None:
            return _("Moodle hides this grade until you reveal identities.")
        if grade and item.graderaw is None:
            return _("The assignment has this grade, but Moodle's gradebook does not show it.")
        return ""


def _obstacle(item: GradeCell) -> str:
    if item.gradeislocked or item.locked:
        return _("This grade is locked in Moodle's gradebook.")
    if item.gradeisoverridden:
        return _(
            "This grade is overridden in Moodle's gradebook. Clear the override to release it."
        )
    return ""


def _difference(item: GradeCell, grade: str) -> str:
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
