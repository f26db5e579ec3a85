"""Reading a Moodle assignment's submissions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers import answer_text, html_text, pictures_in
from essaygrade.answers.readers.questions import SUBMISSION_KEY
from essaygrade.answers.records import DocumentRecord, Kind
from essaygrade.courses.models import Person
from lti.lms.connector import Activity, Attempt, Pull, Response, Work
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.replies import (
    Assignment,
    Participant,
    Submission,
    Submissions,
    SubmissionState,
    SubmissionStatus,
)
from lti.protocol.replies import needed, parse

_HTML_FORMATS = {0, 1}
_LEFT_OUT = {
    "draft": gettext_noop("Left out, as a draft that was not submitted"),
    "reopened": gettext_noop("Reopened for another attempt, which is not submitted yet"),
}


def assignment_work(client: MoodleClient, activity: Activity, pull: Pull) -> Iterator[Work]:
    settings = parse(Assignment, activity.settings)
    is_team, prompt = settings.teamsubmission, html_text(settings.intro) or activity.title
    participants = client.read(
        list[Participant],
        "mod_assign_list_participants",
        assignid=activity.id,
        groupid=0,
        filter="",
        onlyids=1,
        includeenrolments=0,
    )
    members = defaultdict(list)
    for one in participants:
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
        if people := pull.authors([one.id for one in members[author]]):
            yield Work(
                f"{'group' if is_team else 'user'}:{author}",
                people,
                [
                    Attempt(
                        [_response(client, activity, prompt, submission, people)],
                        _attempt_of(submission),
                    )
                ],
                alias=_alias(activity, members[author][0], is_team),
                members=[str(one.id) for one in members[author]],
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
            if is_html and (pictures := pictures_in(text)):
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
