"""Reading a Moodle assignment's submissions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers import answer_text, html_text, unread_in
from essaygrade.answers.readers.questions import SUBMISSION_KEY
from essaygrade.answers.records import DocumentRecord, Kind
from essaygrade.courses.models import Person
from lti.lms.absence import Circumstances
from lti.lms.connector import Activity, Attempt, Pull, Response, Work
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.replies import (
    Assignment,
    AssignmentData,
    Participant,
    ParticipantDates,
    Submission,
    Submissions,
    SubmissionState,
    SubmissionStatus,
    UserFlag,
    UserFlags,
)
from lti.protocol.errors import LmsError, NotConnected
from lti.protocol.replies import needed, parse

_HTML_FORMATS = {0, 1}
_LONGEST_BRIEF = 4000
_LEFT_OUT = {
    "draft": gettext_noop("Left out, as a draft that was not submitted"),
    "reopened": gettext_noop("Reopened for another attempt, which is not submitted yet"),
}


def assignment_work(
    client: MoodleClient, course_id: str, activity: Activity, pull: Pull
) -> Iterator[Work]:
    settings = parse(Assignment, activity.settings)
    is_team, prompt = settings.teamsubmission, ""
    if settings.allocates_markers:
        _require_everyones_work(client, course_id)
    flags = user_flags(client, activity)
    members = defaultdict(list)
    for one in participants(client, activity):
        members[one.groupid if is_team else one.id].append(one)
    listed = client.read(Submissions, "mod_assign_get_submissions", assignmentids=[activity.id])
    # A team's members have rows of their own too, which hold nothing.
    submissions = [
        submission
        for assignment in listed.assignments
        for submission in assignment.submissions
        if (submission.userid == 0) == is_team
    ]
    for submission in pull.each(submissions):
        if submission.status != "submitted":
            if submission.status in _LEFT_OUT:
                pull.note(_(_LEFT_OUT[submission.status]))
            continue
        author = needed(submission.groupid, "submissions.groupid") if is_team else submission.userid
        if not members[author] and (is_team or str(author) in pull.people):
            pull.note(_("Left out, as Moodle does not list them for this assignment now"))
        elif people := pull.authors([one.id for one in members[author]]):
            prompt = prompt or _prompt(client, activity, people[0])
            modified = submission.timemodified
            handed_in = datetime.fromtimestamp(modified, UTC) if modified else None
            attempt = Attempt(
                [_response(client, activity, prompt, submission, people)],
                _attempt_of(submission),
                circumstances=circumstances(client, activity, handed_in, people, flags),
            )
            yield Work(
                f"{'group' if is_team else 'user'}:{author}",
                people,
                [attempt],
                alias=_alias(activity, members[author][0], is_team),
                members=[str(one.id) for one in members[author]],
            )


def participants(client: MoodleClient, activity: Activity) -> list[Participant]:
    """Less those whose group or profile shuts them out."""
    return client.read(
        list[Participant],
        "mod_assign_list_participants",
        assignid=activity.id,
        groupid=0,
        filter="",
        onlyids=1,
        includeenrolments=0,
    )


def submission_status(client: MoodleClient, activity: Activity, person: Person) -> SubmissionStatus:
    return client.read(
        SubmissionStatus,
        "mod_assign_get_submission_status",
        raw=True,
        assignid=activity.id,
        userid=person.lms_id,
    )


def is_superseded(pulled: dict[str, Any], latest: SubmissionState | None) -> bool:
    """Whether the pulled attempt has been touched since, or a later one submitted."""
    if not (pulled and latest):
        return False
    if latest.status == "submitted":
        return _attempt_of(latest) != pulled
    return bool(latest.attemptnumber == pulled["number"])


def _require_everyones_work(client: MoodleClient, course_id: str) -> None:
    if client.lacking(course_id, ["mod/assign:manageallocations"]):
        raise LmsError(
            _(
                "This assignment allocates markers, so Moodle hides its students from essaygrade. "
                "Moodle's administrator must allow mod/assign:manageallocations in the role of "
                "essaygrade's user."
            )
        )


def _prompt(client: MoodleClient, activity: Activity, person: Person) -> str:
    """The description, the instructions and any attached brief."""
    settings = parse(Assignment, activity.settings)
    instructions, files = settings.activity, settings.introattachments
    if instructions is None:
        # The list has them only while the assignment takes submissions.
        told = submission_status(client, activity, person).assignmentdata or AssignmentData()
        instructions = told.activity
        files = files or (told.attachments.intro if told.attachments else [])
    briefs = answer_text("", [client.document(file, []) for file in files])
    texts = (
        html_text(settings.intro),
        html_text(instructions),
        Truncator(briefs).chars(_LONGEST_BRIEF),
    )
    return "\n\n".join(filter(None, texts)) or activity.title


def user_flags(client: MoodleClient, activity: Activity) -> dict[str, UserFlag] | None:
    told = client.read_if_offered(
        UserFlags, "mod_assign_get_user_flags", assignmentids=[activity.id]
    )
    if told is None:
        return None
    return {str(one.userid): one for each in told.assignments for one in each.userflags}


def circumstances(
    client: MoodleClient,
    activity: Activity,
    handed_in: datetime | None,
    people: Sequence[Person],
    flags: dict[str, UserFlag] | None,
) -> Circumstances:
    """A team has the latest of its members' dates. Nobody is called late on a guess."""
    own = [flags[one.lms_id] for one in people if flags and one.lms_id in flags]
    extension = max(filter(None, (one.extensionduedate for one in own)), default=None)
    dates = [due_date(client, activity, person) for person in people]
    due = max(filter(None, dates)) if all(dates) else None
    is_late = flags is not None and handed_in and due and handed_in > (extension or due)
    usual = parse(Assignment, activity.settings).duedate
    extension = extension or (due if due and usual and due > usual else None)
    markers = [str(one.allocatedmarker) for one in own if one.allocatedmarker]
    is_allocated = markers and parse(Assignment, activity.settings).allocates_markers
    return Circumstances(
        handed_in, due, extension, bool(is_late), markers[0] if is_allocated else ""
    )


def due_date(client: MoodleClient, activity: Activity, person: Person) -> datetime | None:
    """With their own and their groups' overrides, which only this function applies."""
    try:
        told = client.read_if_offered(
            ParticipantDates,
            "mod_assign_get_participant",
            assignid=activity.id,
            userid=person.lms_id,
        )
    except NotConnected:
        raise
    except LmsError:
        # It refuses anyone whom a filter keeps out of the grading table.
        return None
    return told.duedate if told else None


def _attempt_of(submission: SubmissionState) -> dict[str, Any]:
    return {"number": submission.attemptnumber, "modified": submission.timemodified}


def _alias(activity: Activity, participant: Participant, is_team: bool) -> str:
    if is_team:
        return html_text(participant.groupname or "Default group")
    if not activity.is_anonymous:
        return ""
    # As in Moodle's own downloads, whatever name the token's user is allowed to see.
    return f"Participant {needed(participant.recordid, 'recordid')}"


def _response(
    client: MoodleClient,
    activity: Activity,
    prompt: str,
    submission: Submission,
    people: Sequence[Person],
) -> Response:
    typed, documents = "", []
    for plugin in submission.plugins:
        fields = [field for field in plugin.editorfields if field.text]
        files = [file for area in plugin.fileareas for file in area.files]
        if plugin.type == "file":
            documents += [client.document(file, people) for file in files]
        elif plugin.type == "onlinetext" and fields:
            text, is_html = fields[0].text, fields[0].format in _HTML_FORMATS
            typed = html_text(text) if is_html else text
            # Its files are pasted pictures, which matter when they are most of the answer.
            if is_html and (pictures := unread_in(text)):
                documents += [client.document(file, people) for file in files] or pictures
        elif fields or files:
            problem = _("essaygrade cannot read this kind of submission. Open it in Moodle.")
            documents.append(DocumentRecord(plugin.name or plugin.type, b"", problem=problem))
    return Response(
        SUBMISSION_KEY,
        prompt,
        activity.max_points,
        answer_text(typed, documents),
        Kind.ESSAY,
        documents=tuple(documents),
    )
