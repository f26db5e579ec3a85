"""Keeping from the database the characters that it would refuse.

PostgreSQL takes no NUL, even to compare with, and neither database takes half a surrogate pair.
They come in forms, addresses, launches and LMSs' replies, so they are replaced where all of those
meet. One character replaces one, which keeps offsets, and keeps "a" and "a" with a NUL apart.
"""

import re
from collections.abc import Callable
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def guard(connection: BaseDatabaseWrapper, **_signal: Any) -> None:
    """Make a connection replace those characters in every query's parameters."""
    if _execute not in connection.execute_wrappers:
        # First, since `connection.execute_wrapper` removes its own from the end.
        connection.execute_wrappers.insert(0, _execute)


def _execute(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any) -> Any:
    return execute(sql, _storable(params), many, context)


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, list):
        return [_storable(one) for one in value]
    if isinstance(value, tuple):
        return tuple(map(_storable, value))
    if isinstance(value, dict):
        return {_storable(key): _storable(one) for key, one in value.items()}
    # By name, since psycopg is installed only for PostgreSQL.
    if type(value).__name__ == "Jsonb":
        return type(value)(_storable(value.obj), value.dumps)
    return value
