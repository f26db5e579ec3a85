"""A New Quiz's student analysis, which is how it gives its answers."""

import csv
import io
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.utils.translation import gettext as _

from essaygrade.answers.readers import html_text
from essaygrade.core.outbound import Reply
from lti.lms.canvas.client import CanvasClient
from lti.lms.canvas.quizzes.replies import (
    Completed,
    Progress,
    ReportEntry,
    ReportRow,
    ReportStarted,
)
from lti.protocol.errors import LmsError
from lti.protocol.replies import needed, parse, unexpected

_LONGEST_WAIT_SECONDS = 15 * 60
_ALREADY_BEING_MADE = 409
_ITEM_WIDTH = 5
_NEEDED = {"ID", "Attempt", "ItemID", "PointsPossible"}


@dataclass(frozen=True)
class Answered:
    """One question in one attempt."""

    key: str
    kind: str
    question: str
    answer: str
    earned: str
    is_graded: bool
    """It says something only of a question that a person must mark."""


@dataclass(frozen=True)
class Reported:
    """One attempt."""

    user_id: str
    number: int
    submitted_at: datetime | None
    possible: Decimal
    score: Decimal | None
    items: list[Answered]


def reported_attempts(
    client: CanvasClient, path: str, waiting: Callable[[], None]
) -> list[Reported]:
    """The CSV is preferred, since only it has the wording of questions drawn from a bank.

    Canvas documents neither format, so the JSON stands by for other columns than expected.
    """
    header, *rows = _table(_made(client, path, "csv", waiting).content) or [[]]
    if set(header) >= _NEEDED:
        return [_from_row(header, row) for row in rows if any(row)]
    entries = parse(list[ReportEntry], _made(client, path, "json", waiting).json())
    return list(map(_from_entry, entries))


def _made(client: CanvasClient, path: str, form: str, waiting: Callable[[], None]) -> Reply:
    wanted = {"quiz_report": {"report_type": "student_analysis", "format": form}}
    progress: Progress | None = None
    deadline, pause = time.monotonic() + _LONGEST_WAIT_SECONDS, 0.1
    while not progress or progress.workflow_state != "completed":
        if (progress and progress.workflow_state == "failed") or time.monotonic() > deadline:
            raise LmsError(_("Canvas did not finish the quiz's report. Try again later."))
        waiting()
        time.sleep(pause)
        pause = min(pause * 1.5, 5)
        if progress:
            progress = client.get(Progress, f"/api/v1/progress/{needed(progress.id, 'id')}")
            continue
        reply = client.request(
            "POST", f"{path}/reports", json=wanted, repeatable=True, tolerate=_ALREADY_BEING_MADE
        )
        if reply.is_ok:
            started = parse(ReportStarted, reply.json())
            named = started.progress_url.rpartition("/")[2]
            progress = started.progress or (Progress(id=named) if named.isdecimal() else started)
    return client.download(parse(Completed, dict(progress)).results.url)


def _table(report: bytes) -> list[list[str]]:
    try:
        return list(csv.reader(io.StringIO(report.decode("utf-8-sig"))))
    except (UnicodeDecodeError, csv.Error):
        raise unexpected("report") from None


def _from_row(header: list[str], row: list[str]) -> Reported:
    # The first of a title wins, since a question could be worded like one.
    cells = dict(reversed(list(zip(header, row, strict=False))))
    numbers = parse(ReportRow, cells)
    return Reported(
        needed(cells.get("ID"), "ID"),
        numbers.number or 1,
        _moment(cells.get("Submitted", "")),
        numbers.possible,
        numbers.score,
        list(_items(header, row)),
    )


def _items(header: list[str], row: list[str]) -> Iterator[Answered]:
    """After the student's columns come five for each item: ID, type, answer, points, status."""
    for place in (place for place, title in enumerate(header) if title == "ItemID"):
        if min(len(header), len(row)) < place + _ITEM_WIDTH:
            raise unexpected("ItemID")
        key, kind, answer, earned, status = row[place : place + _ITEM_WIDTH]
        # Otherwise it was not drawn for this student.
        if answer or earned or status:
            text, is_graded = html_text(header[place + 2]), status.casefold() == "graded"
            yield Answered(key, kind.casefold(), text, answer, earned, is_graded)


def _from_entry(entry: ReportEntry) -> Reported:
    sitter, summary = entry.student_data, entry.summary
    items = [
        Answered(
            one.item_id,
            one.item_type.casefold(),
            "",
            str(one.answer or ""),
            "" if one.score is None else str(one.score),
            # An essay that nobody has marked may be given as 0.
            is_graded=bool(one.score),
        )
        for one in entry.item_responses
    ]
    moment = _moment(sitter.submitted_at)
    return Reported(
        sitter.id, sitter.attempt or 1, moment, summary.points_possible, summary.score, items
    )


def _moment(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text.replace(" UTC", "Z"))
    except ValueError:
        return None
    return moment if moment.tzinfo else None
