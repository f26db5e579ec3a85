"""The files that the upload page sends: as a plain form does, or bundled by site.js."""

import json
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from django.http import HttpRequest
from django.utils.translation import gettext as _

from essaygrade.answers.readers import Entry, within_limits
from essaygrade.core.errors import Refused


def posted_files(request: HttpRequest) -> list[Entry]:
    files: list[Any] = request.FILES.getlist("file")
    if not files:
        raise Refused(_("Choose a table, a ZIP, documents or a folder."))
    if "bundled" not in request.POST:
        return within_limits(_part(file, file.name, 0, file.size) for file in files)
    try:
        return within_limits(_unbundled(files[0], json.loads(request.POST["bundled"])))
    except (ValueError, TypeError, RecursionError) as error:
        raise Refused(_("The files did not arrive whole. Choose them again.")) from error


def _unbundled(bundle: Any, listed: list[tuple[str, int]]) -> Iterator[Entry]:
    sizes = [size for _, size in listed]
    if min(sizes) < 0 or sum(sizes) != bundle.size:
        raise ValueError("the sizes do not add up")
    start = 0
    for path, size in listed:
        yield _part(bundle, str(path), start, int(size))
        start += int(size)


def _part(file: IO[bytes], path: str, start: int, size: int) -> Entry:
    return Entry.at(path, size, partial(_read, file, start, size))


def _read(file: IO[bytes], start: int, size: int) -> bytes:
    file.seek(start)
    return file.read(size)
