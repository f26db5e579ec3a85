"""What Moodle does to every table that it exports."""

import re
from contextlib import suppress
from datetime import datetime

from essaygrade.answers.readers.tables.columns import ColumnRole
from essaygrade.answers.readers.tables.common.plain import TableFormat
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.layout import AnswerColumns

NOTHING = ("", "-")

# How each month begins in English, Finnish, German, Swedish, Spanish and French.
_MONTHS = """jan|tam|ene feb|hel|fév mar(?!r)|mär|maa apr|huh|abr|avr ma[yij]|tou jun|kes|juin
    jul|hei|juil aug|elo|ago|aoû sep|syy o[ck]t|lok nov|marr d[eié][cz]|jou"""
_LONGEST_TIME = 100
_TIME = re.compile(r"(\d\d?)\.? (?:de )?(\w+)\D+(\d{4})\D+(\d\d?)[:.](\d\d)\s*([ap](?=\.?m))?")


class MoodleTable(TableFormat):
    is_rough = True

    def text(self, columns: AnswerColumns, row: Row, role: ColumnRole) -> str:
        # The apostrophe keeps a spreadsheet from running "-5" or "- a list" as a formula.
        return re.sub(r"^'\s*(?=[-=+@])", "", columns.cell(row, role))


def parse_time(cell: str) -> datetime | None:
    """A time as Moodle writes it, or as a spreadsheet program saves it again."""
    with suppress(ValueError):
        if not (found := _TIME.search(cell[:_LONGEST_TIME].casefold())):
            return datetime.fromisoformat(cell).replace(tzinfo=None)
        day, month_name, year, hour, minute, half = found.groups()
        for month, start in enumerate(_MONTHS.split(), 1):
            if re.match(start, month_name):
                hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
                return datetime(int(year), month, int(day), hours, int(minute))
    return None
