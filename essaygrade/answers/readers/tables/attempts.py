"""Choosing between a student's several answers or attempts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial, reduce

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.repeats import Repeats
from essaygrade.answers.readers.tables.common.plain import TableFormat
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.notices import Notices
from essaygrade.answers.records import AnswerRecord, StudentRecord

_ROWS_NAMED = 10

Attributed = list[tuple[Row, StudentRecord | None]]


def attempt_numbers(export: TableFormat, rows: Attributed, notices: Notices) -> dict[int, int]:
    """By a row's number, which of its student's attempts it belongs to."""
    numbers: dict[int, int] = {}
    for attempts in _attempts(export, rows).values():
        for place, first in enumerate(attempts, 1):
            numbers |= {row.number: place for row in export.rows_of_attempt(first)}
        if (export.attempt_number(attempts[-1]) or 0) > len(attempts):
            lacking = _("The file lacks an earlier attempt, which therefore does not count")
            notices.add(lacking, attempts[-1])
    return numbers


def one_attempt_each(
    export: TableFormat,
    rows: Attributed,
    repeats: Repeats,
    written_in: Callable[[Row], tuple[Hashable, ...]],
    notices: Notices,
) -> Attributed:
    passed_over: set[int] = set()
    for student, attempts in _attempts(export, rows).items():
        if len(attempts) > 1:
            chosen = repeats.choose(attempts, written_in, partial(_several_attempts, student))
            for row in attempts:
                if row is not chosen:
                    passed_over |= {one.number for one in export.rows_of_attempt(row)}
                    notices.add(_("Left out, since the student's other attempt counts"), row)
    return [pair for pair in rows if pair[0].number not in passed_over]


def _attempts(export: TableFormat, rows: Attributed) -> dict[StudentRecord, list[Row]]:
    """The first row of each of a student's attempts, oldest first."""
    firsts = defaultdict(list)
    for row, student in rows:
        if student and export.rows_of_attempt(row)[0].number == row.number:
            firsts[student].append(row)
    return {student: export.oldest_first(theirs) for student, theirs in firsts.items()}


def _several_attempts(student: StudentRecord, attempts: Sequence[Row]) -> UnreadableFile:
    numbers = sorted(row.number for row in attempts)
    places = [_("row %(number)s") % {"number": number} for number in numbers]
    if len(places) > _ROWS_NAMED:
        places[_ROWS_NAMED:] = ["…"]
    rows = reduce(
        lambda first, second: _("%(first)s and %(second)s") % {"first": first, "second": second},
        places,
    )
    return UnreadableFile(
        ngettext(
            "%(student)s has %(count)s attempt, in %(rows)s. Choose whether the first, the "
            "last, the highest or their average counts, as the quiz's grading method does.",
            "%(student)s has %(count)s attempts, in %(rows)s. Choose whether the first, the "
            "last, the highest or their average counts, as the quiz's grading method does.",
            len(attempts),
        )
        % {"student": student.name or student.key, "count": len(attempts), "rows": rows}
    )


def require_whole_attempts(answers: Iterable[AnswerRecord]) -> None:
    """Where only repeating tells attempts apart, a missing row would shift answers between them."""
    counts = Counter((one.student, one.question_key) for one in answers)
    usual: dict[StudentRecord, int] = {}
    for (student, _key), count in counts.items():
        if usual.setdefault(student, count) != count:
            raise UnreadableFile(
                _(
                    "%(student)s answers some questions more often than others, so the attempts "
                    "cannot be told apart. Give each attempt a row for every question."
                )
                % {"student": student.name or student.key}
            )
