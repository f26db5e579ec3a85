"""Reading a Canvas assignment's submissions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from essaygrade.answers.readers import MAX_DOCUMENT_BYTES, answer_text, html_text, unread_in
from essaygrade.answers.readers.questions import SUBMISSION_KEY
from essaygrade.answers.records import DocumentRecord, Kind
from essaygrade.courses.models import Person
from lti.lms.attachments import fetch_document
from lti.lms.canvas.client import CanvasClient, included
from lti.lms.canvas.groups import groups_by_member
from lti.lms.canvas.replies import Attachment, GroupName, HandedIn, Submission
from lti.lms.canvas.submissions import Submissions
from lti.lms.connector import Activity, Attempt, Pull, Response, Work
from lti.lms.gradebook import Recipient
from lti.protocol.errors import LmsError
from lti.protocol.replies import needed

_READABLE = {"online_text_entry", "online_upload"}
_NO_GROUP = GroupName(id=None)


def assignment_work(submissions: Submissions, pull: Pull) -> Iterator[Work]:
    client, activity, assignment = submissions.client, submissions.activity, submissions.assignment
    prompt = html_text(assignment.description) or activity.title
    listed = submissions.all(list[HandedIn], pull, "group")
    current = groups_by_member(client, assignment) if assignment.shares_grades else None
    # Every member of a group has a copy of its submission.
    by_author = defaultdict(list)
    group_names: dict[str, str] = {}
    moved: set[str] = set()
    for one in listed:
        group = included(one.group) if assignment.group_category_id else _NO_GROUP
        if current is not None:
            now = current.get(one.user_id)
            if now and group.id not in (None, now.id):
                moved.add(one.user_id)
            group = GroupName(id=now.id, name=now.name) if now else _NO_GROUP
        group_names[one.user_id] = group.name if group.id else ""
        by_author[f"group:{group.id}" if group.id else f"user:{one.user_id}"].append(one)
    for key, members in pull.each(by_author.items()):
        copies = [one for one in members if one.submitted_at and one.user_id not in moved]
        if copies and (people := pull.authors([one.user_id for one in members])):
            latest = max(copies, key=lambda one: needed(one.submitted_at, "submitted_at"))
            alias = submissions.alias(members[0].user_id, members[0].anonymous_id)
            yield Work(
                key,
                people,
                [
                    Attempt(
                        [_response(client, activity, prompt, latest, people)],
                        {one.user_id: one.attempt for one in members},
                        circumstances=submissions.circumstances(latest),
                    )
                ],
                alias=alias or group_names[latest.user_id],
                members=[one.user_id for one in members],
            )
        elif not copies and any(one.user_id in moved for one in members):
            pull.note(_("Left out, as a group whose only work was handed in for another group"))


def is_resubmitted(recipient: Recipient, submission: Submission) -> bool:
    lms_id = recipient.person.lms_id
    return lms_id in recipient.attempt and submission.attempt != recipient.attempt[lms_id]


def _response(
    client: CanvasClient,
    activity: Activity,
    prompt: str,
    submission: HandedIn,
    people: Sequence[Person],
) -> Response:
    kind = submission.submission_type
    body = submission.body if kind == "online_text_entry" else ""
    files = submission.attachments if kind == "online_upload" else []
    documents = [_document(client, file, people) for file in files]
    if kind not in _READABLE:
        name = f"Attempt {submission.attempt}"
        problem = _("It is a link, a recording or another tool's work. Open it in Canvas.")
        documents.append(DocumentRecord(name, b"", problem=problem))
    return Response(
        SUBMISSION_KEY,
        prompt,
        activity.max_points,
        answer_text(html_text(body), documents),
        Kind.ESSAY,
        documents=(*documents, *unread_in(body)),
    )


def _document(client: CanvasClient, file: Attachment, people: Sequence[Person]) -> DocumentRecord:
    def download() -> bytes:
        reply = client.download(needed(file.url, "attachments.url"), MAX_DOCUMENT_BYTES)
        is_page = reply.headers.get("Content-Type", "").startswith("text/html")
        if is_page and "html" not in file.content_type:
            raise LmsError(_("Canvas sent a web page in its place."))
        return reply.content

    name = needed(file.display_name, "attachments.display_name")
    return fetch_document(name, file.size or 0, download, people)
