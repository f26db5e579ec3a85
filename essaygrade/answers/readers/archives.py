"""ZIP files, which workbooks and word processors' documents are too, measured before use."""

import copy
import io
import re
import zipfile
from collections.abc import Iterator

from django.utils.translation import gettext as _

from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import (
    MAX_DOCUMENT_ELEMENTS,
    MAX_FILES,
    MAX_MARKUP_BYTES,
    MAX_UNPACKED_BYTES,
    MAX_WORKBOOK_ELEMENTS,
    megabytes,
    too_large_unpacked,
    too_many_files,
)
from essaygrade.core.wording import grouped

_DIRECTORY_ENTRY = b"PK\x01\x02"
# A document inside a ZIP is a ZIP itself, whose own directory may show through.
_ENTRIES_PER_FILE = 50
_CHUNK_BYTES = 1 << 16
_BEFORE_MARKUP = b"\xef\xbb\xbf\xfe\xff\0 \t\r\n"
_ROW_OR_STRING = re.compile(rb"<(?:\w+:)?(?:row|si)[ >/]")


def open_archive(content: bytes) -> zipfile.ZipFile:
    # zipfile reads the whole directory, however long, before it can be counted.
    if content.count(_DIRECTORY_ENTRY) > _ENTRIES_PER_FILE * MAX_FILES:
        raise too_many_files()
    return zipfile.ZipFile(io.BytesIO(content))


def chunks_of(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """A member's content, which is as long as the directory says or else a `BadZipFile`."""
    # zipfile inflates the other methods without a bound.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableFile(_("It is packed by an unusual method. Make an ordinary ZIP."))
    longer, size = copy.copy(member), 0
    longer.file_size += 1
    with archive.open(longer) as file:
        while chunk := file.read(_CHUNK_BYTES):
            size += len(chunk)
            yield chunk
    if size != member.file_size:
        raise zipfile.BadZipFile("a member is not of its stated size")


def check_document(package: zipfile.ZipFile) -> None:
    elements = 0
    for part, chunk in _markup(package):
        if part.file_size > MAX_MARKUP_BYTES:
            raise UnreadableFile(
                _("Unpacked, its text and formatting are larger than the limit of %(limit)s.")
                % {"limit": megabytes(MAX_MARKUP_BYTES)}
            )
        elements += _elements_in(chunk)
        _require_few(elements, MAX_DOCUMENT_ELEMENTS)


def check_workbook(package: zipfile.ZipFile) -> None:
    """Refuse a workbook with too many XML elements, in all or at once.

    Rows and shared strings are parsed one at a time, and the rest whole as a document is.
    """
    elements = at_once = 0
    for _part, chunk in _markup(package):
        found = _elements_in(chunk)
        elements += found
        at_once = 0 if _ROW_OR_STRING.search(chunk) else at_once + found
        _require_few(elements, MAX_WORKBOOK_ELEMENTS)
        _require_few(at_once, MAX_DOCUMENT_ELEMENTS)


def _markup(package: zipfile.ZipFile) -> Iterator[tuple[zipfile.ZipInfo, bytes]]:
    """Told by its content too, since a part may have any name."""
    if sum(part.file_size for part in package.infolist()) > MAX_UNPACKED_BYTES:
        raise too_large_unpacked(MAX_UNPACKED_BYTES)
    for part in package.infolist():
        start = b"<" if part.filename.endswith((".xml", ".rels")) else b""
        for chunk in chunks_of(package, part):
            start = start or chunk.lstrip(_BEFORE_MARKUP)[:1]
            if start in (b"<", b""):
                yield part, chunk


def _elements_in(markup: bytes) -> int:
    return markup.count(b"<") - markup.count(b"</")


def _require_few(elements: int, limit: int) -> None:
    if elements > limit:
        raise UnreadableFile(
            _("Its text and formatting have more than the limit of %(limit)s XML elements.")
            % {"limit": grouped(limit)}
        )
