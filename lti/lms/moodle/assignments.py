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
from lti.lms.connector import Activity, Pull, Response, Work
from lti.lms.moodle.client import MoodleClient

_HTML_FORMATS = {0, 1}
_LEFT_OUT = {
    "draft": gettext_noop("Left out, as a draft that was not submitted"),
    "reopened": gettext_noop("Reopened for another attempt, which is not submitted yet"),
}


def assignment_work(client: MoodleClient, activity: Activity, pull: Pull) -> Iterator[Work]:
    is_team = bool(activity.settings["teamsubmission"])
    participants = client.call(
        "mod_assign_list_participants",
        assignid=activity.id,
        groupid=0,
        filter="",
        onlyids=1,
        includeenrolments=0,
    )
    members = defaultdict(list)
    for one in participants:
        members[one.get("groupid", 0) if is_team else one["id"]].append(one)
    listed = client.call("mod_assign_get_submissions", assignmentids=[activity.id])
    # A team's members have rows of their own too, which hold nothing.
    submissions = [
        submission
        for assignment in listed["assignments"]
        for submission in assignment["submissions"]
        if (submission["userid"] == 0) == is_team
    ]
    for submission in pull.each(submissions):
        if submission["status"] != "submitted":
            if submission["status"] in _LEFT_OUT:
                pull.note(_(_LEFT_OUT[submission["status"]]))
            continue
        author = submission["groupid" if is_team else "userid"]
        if people := pull.authors([one["id"] for one in members[author]]):
            yield Work(
                f"{'group' if is_team else 'user'}:{author}",
                people,
                [_response(client, activity, submission, people)],
                attempt_of(submission),
                alias=_alias(activity, members[author][0], is_team),
                members=[str(one["id"]) for one in members[author]],
            )


def attempt_of(submission: dict[str, Any]) -> dict[str, Any]:
    return {"number": submission["attemptnumber"], "modified": submission["timemodified"]}


def submission_status(client: MoodleClient, activity: Activity, person: Person) -> dict[str, Any]:
    status: dict[str, Any] = client.call(
        "mod_assign_get_submission_status", raw=True, assignid=activity.id, userid=person.lms_id
    )
    return status


def latest_submission(status: dict[str, Any]) -> dict[str, Any]:
    last = status.get("lastattempt") or {}
    return last.get("teamsubmission") or last.get("submission") or {}


def is_superseded(pulled: dict[str, Any], latest: dict[str, Any]) -> bool:
    """A later attempt counts once it is submitted; the pulled one, once it is touched."""
    if not (pulled and latest):
        return False
    if latest["status"] == "submitted":
        return attempt_of(latest) != pulled
    return bool(latest["attemptnumber"] == pulled["number"])


def _alias(activity: Activity, participant: dict[str, Any], is_team: bool) -> str:
    if is_team:
        return html_text(participant.get("groupname") or "Default group")
    # As in Moodle's own downloads, whatever name the token's user is allowed to see.
    return f"Participant {participant['recordid']}" if activity.is_anonymous else ""


def _response(
    client: MoodleClient, activity: Activity, submission: dict[str, Any], people: Sequence[Person]
) -> Response:
    typed, documents = "", []
    for plugin in submission.get("plugins") or ():
        fields = [field for field in plugin.get("editorfields") or () if field["text"]]
        files = [file for area in plugin.get("fileareas") or () for file in area.get("files", ())]
        if plugin["type"] == "file":
            documents += [client.document(file, people) for file in files]
        elif plugin["type"] == "onlinetext" and fields:
            text, is_html = fields[0]["text"], fields[0]["format"] in _HTML_FORMATS
            typed = html_text(text) if is_html else text
            # Its files are pasted pictures, which matter when they are most of the answer.
            if is_html and (pictures := pictures_in(text)):
                documents += [client.document(file, people) for file in files] or pictures
        elif fields or files:
            problem = _("essaygrade cannot read this kind of submission. Open it in Moodle.")
            documents.append(DocumentRecord(plugin["name"], b"", problem=problem))
    return Response(
        SUBMISSION_KEY,
        html_text(activity.settings.get("intro") or "") or activity.title,
        activity.max_points,
        answer_text(typed, documents),
        Kind.ESSAY,
        documents=tuple(documents),
    )
