"""Reading and storing a table's rows, a few at a time and exactly as they are."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, models, transaction
from django.db.models.functions import Cast

from essaygrade.operations.backups.contents import Row, Table

Fields = list["models.Field[Any, Any]"]

# As text, JSON keeps its keys' order, and its null stays apart from SQL's.
_CARRIED_AS_TEXT = models.JSONField | models.DecimalField
_STORED_AS_CARRIED = _CARRIED_AS_TEXT | models.CharField | models.TextField


def stop_mapping() -> None:
    """Stop mapping SQLite's file into memory, where going through it would keep all of it."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA mmap_size=0")


@contextmanager
def snapshot() -> Iterator[None]:
    """A transaction in which every query sees one moment, and for which no writer waits."""
    stop_mapping()
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
        else:
            # The site's `atomic` would take the write lock.
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def read_table(model: type[models.Model]) -> Table:
    fields = [field for field in model._meta.local_concrete_fields if not field.generated]
    selected = [
        Cast(field.attname, models.TextField())
        if isinstance(field, _CARRIED_AS_TEXT)
        else field.attname
        for field in fields
    ]
    # One row can hold a whole document, or a class's vectors.
    at_once = 1 if any(isinstance(field, models.BinaryField) for field in fields) else 200
    every: models.QuerySet[models.Model] = models.QuerySet(model)
    found = every.order_by(model._meta.pk.attname).values_list(*selected)
    columns = [str(field.column) for field in fields]
    return Table(model._meta.db_table, columns, map(list, found.iterator(at_once)))


def fields_of(model: type[models.Model], columns: list[str]) -> Fields:
    by_column = {field.column: field for field in model._meta.local_concrete_fields}
    return [by_column[column] for column in columns]


def store_rows(table: str, fields: Fields, rows: Iterable[Row]) -> None:
    """Insert rows without the ORM, which would stamp `auto_now` fields anew."""
    quote = connection.ops.quote_name
    target = f"{quote(table)} ({', '.join(quote(str(field.column)) for field in fields)})"
    prepared = _prepared(fields, rows)
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in prepared:
                    copy.write_row(row)
        else:
            slots = ", ".join("?" * len(fields))
            # Django's own cursor keeps every row that it has been given.
            connection.connection.executemany(f"INSERT INTO {target} VALUES ({slots})", prepared)


def _prepared(fields: Fields, rows: Iterable[Row]) -> Iterator[Row]:
    parsed = [one for one in enumerate(fields) if not isinstance(one[1], _STORED_AS_CARRIED)]
    for row in rows:
        for place, field in parsed:
            if isinstance(row[place], str):
                row[place] = field.get_db_prep_save(field.to_python(row[place]), connection)
        yield row
