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


class DocumentPackage:
    """A word processor's file. A part is unpacked, and counted, only when it is asked for."""

    def __init__(self, content: bytes) -> None:
        self._archive = open_archive(content)
        self.sizes = {part.filename: part.file_size for part in self._archive.infolist()}
        self._unpacked = self._elements = 0
        _require_unpackable(self._archive)
        for name in self.sizes:
            if name.endswith(".xml"):
                self._require_small(name)

    def read(self, name: str) -> bytes:
        # Any number of links may name one part.
        self._unpacked += self.sizes[name]
        if self._unpacked > MAX_UNPACKED_BYTES:
            raise too_large_unpacked(MAX_UNPACKED_BYTES)
        return b"".join(chunks_of(self._archive, self._archive.getinfo(name)))

    def read_xml(self, name: str) -> bytes:
        self._require_small(name)
        xml = self.read(name)
        self._elements += _elements_in(xml)
        _require_few(self._elements, MAX_DOCUMENT_ELEMENTS)
        return xml

    def _require_small(self, name: str) -> None:
        if self.sizes[name] > MAX_MARKUP_BYTES:
            raise UnreadableFile(
                _("Unpacked, its text and formatting are larger than the limit of %(limit)s.")
                % {"limit": megabytes(MAX_MARKUP_BYTES)}
            )


def check_workbook(package: zipfile.ZipFile) -> None:
    """Refuse a workbook with too many XML elements, in all or at once.

    Rows and shared strings are parsed one at a time, and the rest whole as a document is.
    """
    elements = at_once = 0
    for chunk in _markup(package):
        found = _elements_in(chunk)
        elements += found
        at_once = 0 if _ROW_OR_STRING.search(chunk) else at_once + found
        _require_few(elements, MAX_WORKBOOK_ELEMENTS)
        _require_few(at_once, MAX_DOCUMENT_ELEMENTS)


def _markup(package: zipfile.ZipFile) -> Iterator[bytes]:
    """Told by its content too, since a part may have any name."""
    _require_unpackable(package)
    for part in package.infolist():
        start = b"<" if part.filename.endswith((".xml", ".rels")) else b""
        for chunk in chunks_of(package, part):
            start = start or chunk.lstrip(_BEFORE_MARKUP)[:1]
            if start in (b"<", b""):
                yield chunk


def _require_unpackable(package: zipfile.ZipFile) -> None:
    if sum(part.file_size for part in package.infolist()) > MAX_UNPACKED_BYTES:
        raise too_large_unpacked(MAX_UNPACKED_BYTES)


def _elements_in(markup: bytes) -> int:
    return markup.count(b"<") - markup.count(b"</")


def _require_few(elements: int, limit: int) -> None:
    if elements > limit:
        raise UnreadableFile(
            _("Its text and formatting have more than the limit of %(limit)s XML elements.")
            % {"limit": grouped(limit)}
        )
