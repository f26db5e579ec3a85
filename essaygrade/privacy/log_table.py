"""The log in words, for its pages and its CSV."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotation.models import Dataset
from essaygrade.answers.models import Assessment, Question
from essaygrade.answers.spreadsheets import Cell, as_csv
from essaygrade.courses.log import Numbers
from essaygrade.courses.models import Course, Event, LogEntry, User

_Row = TypeVar("_Row", bound=Model)


@dataclass(frozen=True)
class LogRow:
    """A log entry in words."""

    at: datetime
    actor: str
    what: str
    course: str
    details: str


def log_rows(entries: Iterable[LogEntry], course: Course | None) -> list[LogRow]:
    """The entries in words, for a course's own log or else the site's."""
    entries = list(entries)
    names, courses = _names(entries, course), _course_titles(entries)
    return [
        LogRow(
            entry.at,
            _actor(entry),
            str(entry.get_event_display()),
            _course(entry, courses),
            "; ".join(
                names.get(kind, {}).get(entry.numbers[kind]) or _unnamed(kind, entry.numbers[kind])
                for kind in Numbers.__annotations__
                if kind in entry.numbers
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


def _names(entries: list[LogEntry], course: Course | None) -> dict[str, dict[int, str]]:
    """What to call the things that still exist, by kind and number.

    The site's log has no title of an assessment, which can name a student. A dataset's is masked.
    """

    def numbers(kind: str) -> set[int]:
        return {one.numbers[kind] for one in entries if kind in one.numbers}

    def assessment(one: Assessment) -> str:
        if course and one.course_id == course.pk:
            return _("assessment “%(title)s”") % {"title": one.title}
        facts = {"date": f"{one.created_at:%Y-%m-%d}", "number": one.pk}
        return _("an assessment added on %(date)s (no. %(number)s)") % facts

    def question(one: Question) -> str:
        is_own = course and one.assessment.course_id == course.pk
        label = one.label if is_own else _("no. %(number)s") % {"number": one.pk}
        facts = {"label": label, "assessment": assessment(one.assessment)}
        return _("question %(label)s of %(assessment)s") % facts

    def account(one: User) -> str:
        return _("the account of %(name)s") % {"name": one}

    def dataset(one: Dataset) -> str:
        return _("research dataset “%(title)s”") % {"title": one.title}

    def named(kind: str, rows: QuerySet[_Row], name: Callable[[_Row], str]) -> dict[int, str]:
        return {one.pk: name(one) for one in rows.filter(pk__in=numbers(kind))}

    return {
        "assessment": named("assessment", Assessment.objects.all(), assessment),
        "question": named("question", Question.objects.select_related("assessment"), question),
        "dataset": named("dataset", Dataset.objects.all(), dataset),
        "account": named("account", User.objects.all(), account),
    }


def _unnamed(kind: str, number: int) -> str:
    wording = {
        "assessment": _("an assessment that has been deleted (no. %(number)s)"),
        "question": _("a question that has been deleted (no. %(number)s)"),
        "dataset": _("a research dataset that has been deleted (no. %(number)s)"),
        "account": _("an account that has been deleted (no. %(number)s)"),
        "version": _("version %(number)s"),
        "invitation": _("invitation no. %(number)s"),
        "students": ngettext("%(number)s student", "%(number)s students", number),
        "answers": ngettext("%(number)s answer", "%(number)s answers", number),
        "accounts": ngettext("%(number)s account", "%(number)s accounts", number),
        "months": ngettext("%(number)s month", "%(number)s months", number),
    }
    return wording[kind] % {"number": number}


def _actor(entry: LogEntry) -> str:
    if entry.event == Event.RESET_ASKED:
        return _("Someone who was not signed in")
    return str(entry.actor or entry.actor_name or _("A command, a job or the LMS"))


def _course_titles(entries: list[LogEntry]) -> dict[int | None, str]:
    """Those of deleted courses, which only the entry of the deletion holds."""
    gone = {one.course_number for one in entries if one.course_id is None} - {None}
    ends = LogEntry.objects.filter(course_number__in=gone).exclude(course_title="")
    return dict(ends.values_list("course_number", "course_title"))


def _course(entry: LogEntry, deleted: dict[int | None, str]) -> str:
    if entry.course_number is None:
        return ""
    title = _title(entry) or deleted.get(entry.course_number, "")
    wording = (
        _("%(title)s (course no. %(number)s)")
        if entry.course
        else _("%(title)s (course no. %(number)s, deleted)")
    )
    return (wording % {"title": title, "number": entry.course_number}).strip()


def _title(entry: LogEntry) -> str:
    return entry.course.title if entry.course else entry.course_title
