"""A tar archive's files, packed by gzip or not. Nothing is written to disk."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, NoReturn, cast

from essaygrade.answers.readers.limits import (
    MAX_ARCHIVE_BYTES,
    MAX_DOCUMENT_BYTES,
    MAX_FILES,
    too_large,
    too_many_files,
)

DAMAGE = (tarfile.TarError, OSError, EOFError, zlib.error, ValueError, LookupError, RecursionError)
"""What reading a damaged archive raises."""

# Folders and links are members too.
_MEMBERS_PER_FILE = 5
_LONGEST_HEADER = 8192
_LONGEST_PADDING = 1 << 20


def files_in(content: bytes) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    """Each file's name, size and reader. Links and devices are passed over."""
    stream: io.BufferedIOBase = io.BytesIO(content)
    if content.startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=stream)
    headers = cast(IO[bytes], _Headers(stream))
    with tarfile.open(fileobj=headers, mode="r:", encoding="utf-8", errors="replace") as archive:
        for count, member in enumerate(archive):
            if count > _MEMBERS_PER_FILE * MAX_FILES:
                raise too_many_files()
            if member.size < 0 or member.issparse():
                raise tarfile.ReadError("a member has no plain size")
            if member.isfile():
                yield member.name, member.size, _kept(stream, member)
    # gzip checks its sum only at the end.
    stream.read(_LONGEST_PADDING)


def _kept(stream: io.BufferedIOBase, member: tarfile.TarInfo) -> Callable[[], bytes]:
    """Packed on its own, since gzip can only go back by starting again."""
    if member.size > MAX_DOCUMENT_BYTES:
        return _refuse
    stream.seek(member.offset_data)
    return partial(zlib.decompress, zlib.compress(stream.read(member.size), 1))


def _refuse() -> NoReturn:
    raise too_large(MAX_DOCUMENT_BYTES)


class _Headers:
    """The stream as tarfile sees it, which would read or skip as much as a header asks."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream
        self._left = _LONGEST_HEADER * MAX_FILES

    def read(self, size: int) -> bytes:
        self._left -= size
        if not 0 <= size <= _LONGEST_HEADER or self._left < 0:
            raise tarfile.ReadError("the headers are too long")
        return self._stream.read(size)

    def seek(self, place: int) -> int:
        if place > MAX_ARCHIVE_BYTES + _LONGEST_HEADER * MAX_FILES:
            raise too_large(MAX_ARCHIVE_BYTES)
        return self._stream.seek(place)

    def tell(self) -> int:
        return self._stream.tell()
