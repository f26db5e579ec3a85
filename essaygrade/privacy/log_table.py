"""The log in words, for its pages and its CSV."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment, Question
from essaygrade.answers.spreadsheets import Cell, as_csv
from essaygrade.courses.log import Numbers
from essaygrade.courses.models import Course, LogEntry, User


@dataclass(frozen=True)
class LogRow:
    """A log entry in words."""

    at: datetime
    actor: str
    what: str
    course: str
    details: str


def log_rows(entries: Iterable[LogEntry], course: Course | None) -> list[LogRow]:
    """The entries in words.

    A course's own log has its assessments' titles. The site's has only their numbers.
    """
    entries = list(entries)
    accounts = User.objects.filter(pk__in={one.numbers.get("account", 0) for one in entries})
    titles = {
        "account": {one.pk: str(one) for one in accounts},
        "assessment": dict(Assessment.objects.filter(course=course).values_list("pk", "title")),
        "question": {
            one.pk: f"{one.assessment.title}, {one.label}"
            for one in Question.objects.filter(assessment__course=course).select_related(
                "assessment"
            )
        },
    }
    wording = {
        "assessment": _("assessment #%(number)s"),
        "question": _("question #%(number)s"),
        "dataset": _("dataset #%(number)s"),
        "version": _("version %(number)s"),
        "students": _("students: %(number)s"),
        "answers": _("answers: %(number)s"),
        "accounts": _("accounts: %(number)s"),
        "account": _("account #%(number)s"),
        "months": _("months: %(number)s"),
    }
    return [
        LogRow(
            entry.at,
            str(entry.actor or entry.actor_name or _("A command, a job or the LMS")),
            str(entry.get_event_display()),
            f"{_title(entry)} #{entry.course_number}".strip() if entry.course_number else "",
            "; ".join(
                titles.get(name, {}).get(entry.numbers[name])
                or words % {"number": entry.numbers[name]}
                for name, words in wording.items()
                if name in entry.numbers
            ),
        )
        for entry in entries
    ]


def log_csv(entries: QuerySet[LogEntry]) -> bytes:
    """The entries as CSV, oldest first, with codes that no language changes."""
    names = list(Numbers.__annotations__)
    headings = ["changed account" if name == "account" else name for name in names]

    def rows() -> Iterator[list[Cell]]:
        yield ["time", "event", "account", "account name", "course", "course title", *headings]
        for one in entries.select_related("actor", "course").order_by("pk").iterator():
            yield [
                one.at.isoformat(timespec="seconds"),
                one.event,
                one.actor.username if one.actor else one.actor_name,
                one.actor.display_name if one.actor else "",
                str(one.course_number or ""),
                _title(one),
                *(str(one.numbers.get(name, "")) for name in names),
            ]

    return as_csv(rows())


def _title(entry: LogEntry) -> str:
    return entry.course.title if entry.course else entry.course_title
