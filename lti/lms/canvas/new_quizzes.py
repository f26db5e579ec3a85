"""A New Quiz, which gives its answers only in a report, and takes no marks per question."""

import csv
import io
import time
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from essaygrade.answers.readers import answer_text, html_text, pictures_in
from essaygrade.answers.readers.questions import stable_key
from lti.lms.canvas.assignments import anonymous_alias, submissions_path
from lti.lms.canvas.client import CanvasClient
from lti.lms.connector import Activity, Pull, Response, Work
from lti.lms.gradebook import Part
from lti.protocol.errors import LmsError

_LONGEST_WAIT_SECONDS = 15 * 60
_ALREADY_BEING_MADE = 409
_ITEM_WIDTH = 5
_NEEDED = {"ID", "Attempt", "ItemID", "PointsPossible"}

Row = list[str]


def new_quiz_work(
    client: CanvasClient, course: str, activity: Activity, pull: Pull
) -> Iterator[Work]:
    path = f"{course.replace('/api/', '/api/quiz/')}/quizzes/{activity.id}"
    settings = (client.get(path).get("quiz_settings") or {}).get("multiple_attempts") or {}
    # The report has no question's maximum, and the list of items lacks those from a bank.
    worths = {
        stable_key(html_text(item["entry"].get("item_body") or "")): item["points_possible"]
        for item in client.all(f"{path}/items")
    }
    # Before the report is made, so that an attempt which it misses shows as newer work.
    numbers = {
        str(one["user_id"]): one["attempt"]
        for one in client.all(submissions_path(course, activity))
    }
    header, *rows = csv.reader(io.StringIO(_report(client, path, pull)))
    if not set(header) >= _NEEDED:
        raise LmsError(
            _("Canvas's report has other columns than expected. Download and upload it.")
        )
    report = _Report(header, worths)
    attempts = defaultdict(list)
    for row in filter(any, rows):
        attempts[report.cell(row, "ID")].append(row)
    for user_id, own in pull.each(attempts.items()):
        row = report.counted(own, settings.get("score_to_keep"), pull)
        responses, parts = report.read(row)
        if responses and (people := pull.authors([user_id])):
            attempt = {user_id: numbers.get(user_id)}
            alias = anonymous_alias(activity, {"user_id": user_id})
            yield Work(f"user:{user_id}", people, responses, attempt, parts, alias)


def _report(client: CanvasClient, path: str, pull: Pull) -> str:
    wanted = {"quiz_report": {"report_type": "student_analysis", "format": "csv"}}
    progress: dict[str, Any] = {}
    deadline, pause = time.monotonic() + _LONGEST_WAIT_SECONDS, 0.2
    while progress.get("workflow_state") != "completed":
        if progress.get("workflow_state") == "failed" or time.monotonic() > deadline:
            raise LmsError(_("Canvas did not finish the quiz's report. Pull again later."))
        pull.report(_("Waiting for Canvas to make the quiz's report"), 3)
        time.sleep(pause := min(pause * 1.5, 5))
        if progress:
            progress = client.get(f"/api/v1/progress/{progress['id']}")
            continue
        reply = client.request(
            "POST", f"{path}/reports", json=wanted, repeatable=True, tolerate=_ALREADY_BEING_MADE
        )
        if reply.is_ok:
            progress = reply.json().get("progress") or reply.json()
    return client.request("GET", progress["results"]["url"]).content.decode("utf-8-sig")


class _Report:
    """After the student's columns come five for each item: ID, type, answer, points, status."""

    def __init__(self, header: Row, worths: dict[str, float]) -> None:
        self._header, self._worths = header, worths
        self._items = [place for place, title in enumerate(header) if title == "ItemID"]

    def cell(self, row: Row, title: str) -> str:
        return row[self._header.index(title)]

    def counted(self, rows: list[Row], policy: str | None, pull: Pull) -> Row:
        rows = sorted(rows, key=lambda row: int(self.cell(row, "Attempt") or 0))
        if len(rows) > 1 and policy == "average":
            pull.note(_("Canvas averages several attempts, and only the last is graded here"))
        if policy == "highest":
            return rows[pull.highest([self.read(row)[1] for row in rows])]
        return rows[0] if policy == "first" else rows[-1]

    def read(self, row: Row) -> tuple[list[Response], list[Part]]:
        responses, parts = [], []
        for place in self._items:
            key, kind, answer, earned, status = row[place : place + _ITEM_WIDTH]
            if not (answer or earned or status):
                continue  # It was not drawn for this student.
            text = html_text(self._header[place + 2])
            known = self._worths.get(stable_key(text))
            worth = None if known is None else Decimal(str(known))
            is_essay = kind.casefold() == "essay" and worth != 0
            is_marked = bool(earned) and (not is_essay or status.casefold() == "graded")
            mark = earned if is_marked else None if is_essay and answer else "0"
            parts.append(Part(question_key=key, worth=str(worth or ""), mark=mark))
            if is_essay:
                typed, media = answer_text(html_text(answer), ()), pictures_in(answer)
                responses.append(Response(key, text, worth, typed, documents=media))
        stated = sum(Decimal(part["worth"] or 0) for part in parts)
        rest = Decimal(self.cell(row, "PointsPossible")) - stated
        return responses, [*parts, Part(question_key="", worth=str(rest), mark="0")]
