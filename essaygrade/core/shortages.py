"""Telling a full disk and a lack of memory from other failures."""

import errno
import shutil
import tempfile
import time
from pathlib import Path

from django.db import Error
from django.utils.translation import gettext as _

from essaygrade.core import home

_LEAST_FREE_BYTES = 20 * 1024 * 1024
_REMEMBERED_SECONDS = 60
# SQLite's and PostgreSQL's words for it.
_NO_ROOM = ("disk is full", "disk I/O error", "No space left", "quota exceeded")

_last_refused_write = -float("inf")


def shortage_behind(error: BaseException | None) -> str:
    """The cause in words, if a full disk or a lack of memory led to the error. Otherwise empty."""
    global _last_refused_write
    while error is not None:
        if isinstance(error, MemoryError):
            return _("The site ran out of memory. Try again, or tell its administrator.")
        if _is_lack_of_room(error):
            _last_refused_write = time.monotonic()
            return _("The site's disk is full, or cannot be written to. Tell its administrator.")
        error = error.__cause__ or error.__context__
    return ""


def is_disk_full() -> bool:
    """Whether the site is out of disk space.

    A database on another machine shows only by a write that has just failed.
    """
    if time.monotonic() - _last_refused_write < _REMEMBERED_SECONDS:
        return True
    folders = [one for one in (home.path(), Path(tempfile.gettempdir())) if one.exists()]
    return any(shutil.disk_usage(one).free < _LEAST_FREE_BYTES for one in folders)


def _is_lack_of_room(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return isinstance(error, Error) and any(words in str(error) for words in _NO_ROOM)
