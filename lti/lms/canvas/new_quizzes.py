"""A New Quiz, which gives its answers only in a report, and takes no marks per question."""

import csv
import io
import time
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from django.utils.translation import gettext as _

from essaygrade.answers.readers import answer_text, html_text, pictures_in
from essaygrade.answers.readers.questions import stable_key
from lti.lms.canvas.assignments import anonymous_alias, submissions_path
from lti.lms.canvas.client import CanvasClient
from lti.lms.canvas.replies import (
    Completed,
    ListedSubmission,
    NewQuiz,
    NewQuizItem,
    Progress,
    ReportAttempt,
    ReportStarted,
    ReportTotal,
)
from lti.lms.connector import Activity, Attempt, Pull, Response, Work
from lti.lms.gradebook import Part
from lti.protocol.errors import LmsError
from lti.protocol.replies import needed, parse, unexpected

_LONGEST_WAIT_SECONDS = 15 * 60
_ALREADY_BEING_MADE = 409
_ITEM_WIDTH = 5
_NEEDED = {"ID", "Attempt", "ItemID", "PointsPossible"}

Row = list[str]


def new_quiz_work(
    client: CanvasClient, course: str, activity: Activity, pull: Pull
) -> Iterator[Work]:
    path = f"{course.replace('/api/', '/api/quiz/')}/quizzes/{activity.id}"
    policy = client.get(NewQuiz, path).score_to_keep
    # The report has no question's maximum, and the list of items lacks those from a bank.
    worths = {
        stable_key(html_text(item.entry.item_body)): item.points_possible
        for item in client.all(list[NewQuizItem], f"{path}/items")
    }
    # Before the report is made, so that an attempt which it misses shows as newer work.
    numbers = {
        one.user_id: one.attempt
        for one in client.all(list[ListedSubmission], submissions_path(course, activity))
    }
    header, *rows = _table(_report(client, path, pull)) or [[]]
    if not set(header) >= _NEEDED:
        raise LmsError(
            _("Canvas's report has other columns than expected. Download and upload it.")
        )
    report = _Report(header, worths)
    attempts = defaultdict(list)
    for row in filter(any, rows):
        attempts[report.cell(row, "ID")].append(row)
    for user_id, own in pull.each(attempts.items()):
        row = report.counted(own, policy, pull)
        responses, parts = report.read(row)
        if responses and (people := pull.authors([user_id])):
            attempt = {user_id: numbers.get(user_id)}
            alias = anonymous_alias(activity, user_id)
            yield Work(f"user:{user_id}", people, [Attempt(responses, attempt, parts)], alias)


def _report(client: CanvasClient, path: str, pull: Pull) -> bytes:
    wanted = {"quiz_report": {"report_type": "student_analysis", "format": "csv"}}
    progress: Progress | None = None
    deadline, pause = time.monotonic() + _LONGEST_WAIT_SECONDS, 0.2
    while not progress or progress.workflow_state != "completed":
        if (progress and progress.workflow_state == "failed") or time.monotonic() > deadline:
            raise LmsError(_("Canvas did not finish the quiz's report. Pull again later."))
        pull.report(_("Waiting for Canvas to make the quiz's report"), 3)
        time.sleep(pause := min(pause * 1.5, 5))
        if progress:
            progress = client.get(Progress, f"/api/v1/progress/{needed(progress.id, 'id')}")
            continue
        reply = client.request(
            "POST", f"{path}/reports", json=wanted, repeatable=True, tolerate=_ALREADY_BEING_MADE
        )
        if reply.is_ok:
            started = parse(ReportStarted, reply.json())
            progress = started.progress or started
    url = parse(Completed, dict(progress)).results.url
    return client.request("GET", url).content


def _table(report: bytes) -> list[Row]:
    try:
        return list(csv.reader(io.StringIO(report.decode("utf-8-sig"))))
    except (UnicodeDecodeError, csv.Error):
        raise unexpected("report") from None


class _Report:
    """After the student's columns come five for each item: ID, type, answer, points, status."""

    def __init__(self, header: Row, worths: dict[str, Decimal | None]) -> None:
        self._header, self._worths = header, worths
        self._items = [place for place, title in enumerate(header) if title == "ItemID"]

    def cell(self, row: Row, title: str) -> str:
        return _cells(row, self._header.index(title), 1, title)[0]

    def counted(self, rows: list[Row], policy: str, pull: Pull) -> Row:
        rows = sorted(rows, key=self._attempt)
        return rows[0] if policy == "first" else rows[-1]

    def read(self, row: Row) -> tuple[list[Response], list[Part]]:
        responses, parts = [], []
        for place in self._items:
            key, kind, answer, earned, status = _cells(row, place, _ITEM_WIDTH, "ItemID")
            if not (answer or earned or status):
                continue  # It was not drawn for this student.
            text = html_text(_cells(self._header, place + 2, 1, "ItemID")[0])
            worth = self._worths.get(stable_key(text))
            is_essay = kind.casefold() == "essay" and worth != 0
            is_marked = bool(earned) and (not is_essay or status.casefold() == "graded")
            mark = earned if is_marked else None if is_essay and answer else "0"
            parts.append(Part(question_key=key, worth=str(worth or ""), mark=mark))
            if is_essay:
                typed, media = answer_text(html_text(answer), ()), pictures_in(answer)
                responses.append(Response(key, text, worth, typed, documents=media))
        stated = sum(Decimal(part["worth"] or 0) for part in parts)
        total = parse(ReportTotal, {"PointsPossible": self.cell(row, "PointsPossible")})
        rest = total.possible - stated
        return responses, [*parts, Part(question_key="", worth=str(rest), mark="0")]

    def _attempt(self, row: Row) -> int:
        return parse(ReportAttempt, {"Attempt": self.cell(row, "Attempt")}).number or 0


def _cells(row: Row, start: int, count: int, title: str) -> Row:
    if len(row) < start + count:
        raise unexpected(title)
    return row[start : start + count]
