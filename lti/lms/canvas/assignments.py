"""Reading a Canvas assignment's submissions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from essaygrade.answers.readers import MAX_DOCUMENT_BYTES, answer_text, html_text, pictures_in
from essaygrade.answers.readers.questions import SUBMISSION_KEY
from essaygrade.answers.records import DocumentRecord, Kind
from essaygrade.courses.models import Person
from lti.lms.attachments import fetch_document
from lti.lms.canvas.client import CanvasClient, included
from lti.lms.canvas.groups import groups_by_member, shares_grades
from lti.lms.connector import Activity, Pull, Response, Work
from lti.lms.gradebook import Recipient
from lti.protocol.errors import LmsError

_READABLE = {"online_text_entry", "online_upload"}


def submissions_path(course: str, activity: Activity) -> str:
    return f"{course}/assignments/{activity.id}/submissions"


def anonymous_alias(activity: Activity, submission: dict[str, Any]) -> str:
    """Canvas gives its own stand-in to administrators only."""
    if not activity.is_anonymous:
        return ""
    ours = salted_hmac("canvas.anonymous", f"{activity.id}:{submission['user_id']}").hexdigest()
    return f"anon_{submission.get('anonymous_id') or ours[:6]}"


def assignment_work(
    client: CanvasClient, course: str, activity: Activity, pull: Pull
) -> Iterator[Work]:
    submissions = client.all(submissions_path(course, activity), **{"include[]": "group"})
    is_team = bool(activity.settings.get("group_category_id"))
    current = groups_by_member(client, activity) if shares_grades(activity) else None
    # Every member of a group has a copy of its submission.
    by_author = defaultdict(list)
    for one in submissions:
        group = included(one, "group") if is_team else {"id": None}
        if current is not None:
            now = current.get(str(one["user_id"]))
            one["is_elsewhere"] = now is not None and group["id"] not in (None, now.id)
            group = one["group"] = {"id": now and now.id, "name": now and now.name}
        by_author[f"group:{group['id']}" if group["id"] else f"user:{one['user_id']}"].append(one)
    for key, members in pull.each(by_author.items()):
        copies = [one for one in members if one.get("submitted_at") and not one.get("is_elsewhere")]
        if copies and (people := pull.authors([one["user_id"] for one in members])):
            latest = max(copies, key=lambda one: one["submitted_at"])
            name = latest["group"]["name"] if key.startswith("group") else ""
            yield Work(
                key,
                people,
                [_response(client, activity, latest, people)],
                {str(one["user_id"]): one["attempt"] for one in members},
                alias=anonymous_alias(activity, members[0]) or name,
                members=[str(one["user_id"]) for one in members],
            )
        elif not copies and any(one.get("is_elsewhere") for one in members):
            pull.note(_("Left out, as a group whose only work was handed in for another group"))


def is_resubmitted(recipient: Recipient, submission: dict[str, Any]) -> bool:
    lms_id = recipient.person.lms_id
    return lms_id in recipient.attempt and submission["attempt"] != recipient.attempt[lms_id]


def _response(
    client: CanvasClient, activity: Activity, submission: dict[str, Any], people: Sequence[Person]
) -> Response:
    kind = submission.get("submission_type")
    body = (submission.get("body") or "") if kind == "online_text_entry" else ""
    files = (submission.get("attachments") or []) if kind == "online_upload" else []
    documents = [_document(client, file, people) for file in files]
    if kind not in _READABLE:
        name = f"Attempt {submission['attempt']}"
        problem = _("It is a link, a recording or another tool's work. Open it in Canvas.")
        documents.append(DocumentRecord(name, b"", problem=problem))
    return Response(
        SUBMISSION_KEY,
        html_text(activity.settings.get("description") or "") or activity.title,
        activity.max_points,
        answer_text(html_text(body), documents),
        Kind.ESSAY,
        documents=(*documents, *pictures_in(body)),
    )


def _document(
    client: CanvasClient, file: dict[str, Any], people: Sequence[Person]
) -> DocumentRecord:
    def download() -> bytes:
        reply = client.request("GET", file["url"], limit=MAX_DOCUMENT_BYTES)
        is_page = reply.headers.get("Content-Type", "").startswith("text/html")
        if is_page and "html" not in file.get("content-type", ""):
            raise LmsError(_("Canvas sent a web page in its place."))
        return reply.content

    return fetch_document(file["display_name"], file.get("size") or 0, download, people)
