"""Searching the whole database, whatever tables it has."""

import json

from django.contrib.sessions.models import Session
from django.db import connection


def dump():
    """Each table's values as bytes. Sessions are compressed, so they are read decoded."""
    tables = {}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names(cursor):
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            tables[table] = [_as_bytes(value) for row in cursor.fetchall() for value in row]
    tables["django_session"] = [json.dumps(s.get_decoded()).encode() for s in Session.objects.all()]
    return tables


def tables_holding(*sentinels):
    """Strings are found in any letter case, and bytes as they are."""
    texts = [one.lower().encode() for one in sentinels if isinstance(one, str)]
    raw = [one for one in sentinels if isinstance(one, bytes)]
    found = set()
    for table, values in dump().items():
        held = b"\0".join(values)
        if any(one in held for one in raw) or any(one in held.lower() for one in texts):
            found.add(table)
    return found


def filled_tables():
    return {table for table, values in dump().items() if values}


def _as_bytes(value):
    return bytes(value) if isinstance(value, bytes | memoryview) else str(value).encode()
