"""What the instructor is told about a table's rows, and about what was passed over."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.table import Table
from essaygrade.core.wording import first_few


class Notices:
    """Says each thing once, with the rows that it is about."""

    def __init__(self) -> None:
        self._rows: dict[str, set[int]] = {}

    def add(self, what: str, row: Row) -> None:
        self._rows.setdefault(what, set()).add(row.number)

    def sentences(self) -> list[str]:
        return [
            ngettext("%(notice)s: row %(rows)s.", "%(notice)s: row %(rows)s.", len(rows))
            % {"notice": what, "rows": first_few(sorted(rows))}
            for what, rows in self._rows.items()
        ]


def passed_over(table: Table) -> list[str]:
    warnings = []
    if others := [sheet for sheet in table.sheets if sheet != table.sheet]:
        warnings.append(
            _("Only the sheet “%(sheet)s” is read. Others: %(others)s.")
            % {"sheet": table.sheet, "others": ", ".join(others)}
        )
    if count := table.rows_above:
        warnings.append(
            ngettext(
                "Passed over the %(count)s row above the header.",
                "Passed over the %(count)s rows above the header.",
                count,
            )
            % {"count": count}
        )
    return warnings
