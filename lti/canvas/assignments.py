"""Reading a Canvas assignment's submissions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.utils.crypto import salted_hmac

from essaygrade.answers.readers import MAX_DOCUMENT_BYTES, answer_text, html_text, pictures_in
from essaygrade.answers.records import DocumentRecord, Kind
from essaygrade.courses.models import Person
from lti.attachments import fetch_document
from lti.canvas.client import CanvasClient, included
from lti.connector import ASSIGNMENT_QUESTION, Activity, Pull, Response, Work
from lti.errors import LmsError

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
    is_team = bool(activity.settings.get("group_category_id"))
    # Every member of a group has a copy of its submission.
    by_author = defaultdict(list)
    for one in client.all(submissions_path(course, activity), **{"include[]": "group"}):
        if one.get("submitted_at"):
            group = included(one, "group")["id"] if is_team else None
            by_author[f"group:{group}" if group else f"user:{one['user_id']}"].append(one)
    for key, copies in pull.each(by_author.items()):
        if people := pull.authors([one["user_id"] for one in copies]):
            latest = max(copies, key=lambda one: one["submitted_at"])
            name = latest["group"]["name"] if key.startswith("group") else ""
            yield Work(
                key,
                people,
                [_response(client, activity, latest, people)],
                {str(one["user_id"]): one["attempt"] for one in copies},
                alias=anonymous_alias(activity, latest) or name,
            )


def _response(
    client: CanvasClient, activity: Activity, submission: dict[str, Any], people: Sequence[Person]
) -> Response:
    kind = submission.get("submission_type")
    body = (submission.get("body") or "") if kind == "online_text_entry" else ""
    files = (submission.get("attachments") or []) if kind == "online_upload" else []
    documents = [_document(client, file, people) for file in files]
    if kind not in _READABLE:
        name = f"Attempt {submission['attempt']}"
        problem = "It is a link, a recording or another tool's work. Open it in Canvas."
        documents.append(DocumentRecord(name, b"", problem=problem))
    return Response(
        ASSIGNMENT_QUESTION,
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
            raise LmsError("Canvas sent a web page in its place.")
        return reply.content

    return fetch_document(file["display_name"], file.get("size") or 0, download, people)
