"""The highest id that each table has ever given.

Jobs, the history, sign-in links and an LMS's columns name rows by id without a foreign key, so a
deleted row's id must not be given again.
"""

from collections.abc import Collection, Iterator, Mapping

from django.db import connection
from django.db.backends.utils import CursorWrapper


def last_ids(tables: Collection[str]) -> dict[str, int]:
    if not tables:
        return {}
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT name, seq FROM sqlite_sequence")
            return {table: last for table, last in cursor.fetchall() if table in tables}
        found = {}
        for table, sequence in _sequences(cursor, tables):
            cursor.execute(f"SELECT last_value - (NOT is_called)::int FROM {sequence}")
            found[table] = cursor.fetchone()[0]
        return found


def continue_after(wanted: Mapping[str, int]) -> None:
    """Raise each table's id counter to the value given. No counter is lowered."""
    tables = wanted.keys() & connection.introspection.table_names()
    present = last_ids(tables)
    behind = [table for table in tables if wanted[table] > present.get(table, 0)]
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            for table in behind:
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute(
                    "INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, wanted[table]]
                )
        else:
            for table, sequence in _sequences(cursor, behind):
                cursor.execute("SELECT setval(%s, %s)", [sequence, wanted[table]])


def _sequences(cursor: CursorWrapper, tables: Collection[str]) -> Iterator[tuple[str, str]]:
    for table in tables:
        for sequence in connection.introspection.get_sequences(cursor, table):
            yield table, connection.ops.quote_name(sequence["name"])
