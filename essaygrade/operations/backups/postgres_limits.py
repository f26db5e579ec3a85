"""Values that SQLite holds and PostgreSQL refuses."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from django.db import models

from essaygrade.operations.backups.contents import Row
from essaygrade.operations.backups.rows import Fields

# Backslashes and whole surrogate pairs are matched only so that they are passed over.
_JSON_ESCAPE = re.compile(
    r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(?P<refused>\\u0000|\\ud[89a-f]\w\w)", re.IGNORECASE
)


class PostgresMender:
    """Mends the values that PostgreSQL would refuse, and remembers where they were."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first_ids: dict[str, Any] = {}

    @property
    def misfits(self) -> list[str]:
        return [
            f"{what}: {count:,} in all, the first in row {self._first_ids[what]}"
            for what, count in self._counts.items()
        ]

    def mended(self, table: str, fields: Fields, rows: Iterable[Row]) -> Iterator[Row]:
        key = next(place for place, field in enumerate(fields) if field.primary_key)
        for row in rows:
            for place, value in enumerate(row):
                if isinstance(value, str):
                    row[place], fault = _mend(fields[place], value)
                    if fault:
                        what = f"{table}.{fields[place].column} {fault}"
                        self._counts[what] += 1
                        self._first_ids.setdefault(what, row[key])
            yield row


def _mend(field: "models.Field[Any, Any]", value: str) -> tuple[str, str]:
    if isinstance(field, models.DecimalField):
        # SQLite keeps further places, which Django rounds by another rule than PostgreSQL's.
        return str(round(Decimal(value), field.decimal_places)), ""
    if isinstance(field, models.JSONField):
        mended = _JSON_ESCAPE.sub(lambda found: "\ufffd" if found["refused"] else found[0], value)
        return mended, "holds a NUL or half of a surrogate pair" * (mended != value)
    # One character for one, so that decisions' offsets still hold.
    mended = value.replace("\0", "\ufffd")
    if isinstance(field, models.CharField) and field.max_length and len(value) > field.max_length:
        return mended[: field.max_length], f"is longer than {field.max_length} characters"
    return mended, "holds a NUL character" * (mended != value)
