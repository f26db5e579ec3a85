"""pdfminer, which sets no limits of its own, laying out a PDF's pages within ours."""

import io
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _
from pdfminer import pdftypes
from pdfminer.ascii85 import ascii85decode, asciihexdecode
from pdfminer.cmapdb import CMapParser, FileUnicodeMap
from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTPage
from pdfminer.lzw import LZWDecoder
from pdfminer.pdfdocument import PDFDocument
from pdfminer.pdffont import PDFFont
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import PDFStream, list_value, resolve1, stream_value

from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import (
    MAX_DRAWING_BYTES,
    MAX_FONT_LETTERS,
    MAX_PAGES,
    MAX_UNPACKED_BYTES,
    MAX_UNTIDIED_LENGTH,
    megabytes,
    too_large_unpacked,
    too_long,
)
from essaygrade.core.wording import grouped

# Starting on a figure takes as long as this many bytes, even if it is empty.
_BYTES_PER_FIGURE = 200
_PIECE_BYTES = 1024
_LONGEST_RUN = 128


def laid_out_pages(content: bytes) -> Iterator[LTPage]:
    document = PDFDocument(_Parser(content))
    sources = list(islice(PDFPage.create_pages(document), MAX_PAGES + 1))
    if len(sources) > MAX_PAGES:
        raise UnreadableFile(
            _("It has more than the limit of %(limit)s pages.") % {"limit": MAX_PAGES}
        )
    resources = _Resources()
    # Without pdfminer's own analysis, characters stay in the order in which they were written.
    device = _Device(resources, laparams=None)
    interpreter = _Interpreter(resources, device)
    for source in sources:
        interpreter.process_page(source)
        yield device.get_result()


class _Parser(PDFParser):
    def __init__(self, content: bytes) -> None:
        super().__init__(io.BytesIO(content))
        self._unpacked = 0

    def push(self, *found: Any) -> None:
        for place, one in found:
            is_stream = isinstance(one, PDFStream)
            super().push((place, _Stream(one, self._count) if is_stream else one))

    def _count(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > MAX_UNPACKED_BYTES:
            raise too_large_unpacked(MAX_UNPACKED_BYTES)


class _Stream(PDFStream):
    """It is measured, a piece at a time, before pdfminer unpacks it whole."""

    def __init__(self, stream: PDFStream, count: Callable[[int], None]) -> None:
        super().__init__(stream.attrs, stream.rawdata or b"", stream.decipher)
        self._count = count

    def decode(self) -> None:
        data = self.rawdata or b""
        if self.decipher:
            data = self.decipher(self.objid or 0, self.genno or 0, data, self.attrs)
        for method, _parameters in self.get_filters():
            pieces = []
            for piece in self._unpacked(method, data):
                self._count(len(piece))
                pieces.append(piece)
            data = b"".join(pieces)
        super().decode()

    def _unpacked(self, method: object, data: bytes) -> Iterator[bytes]:
        if method in pdftypes.LITERALS_FLATE_DECODE:
            inflater = zlib.decompressobj()
            with suppress(zlib.error):  # pdfminer forgives a bad checksum
                for start in range(0, len(data), _PIECE_BYTES):
                    yield inflater.decompress(data[start : start + _PIECE_BYTES])
                    if inflater.eof:
                        return
        elif method in pdftypes.LITERALS_LZW_DECODE:
            yield from LZWDecoder(io.BytesIO(data)).run()
        elif method in pdftypes.LITERALS_ASCII85_DECODE:
            yield ascii85decode(data)
        elif method in pdftypes.LITERALS_ASCIIHEX_DECODE:
            yield asciihexdecode(data)
        else:
            # The rest are for pictures, which are never unpacked. Allow for the worst.
            self._count(_LONGEST_RUN * len(data))


class _Letters(FileUnicodeMap):
    """Counts the letters that fonts describe, and keeps none."""

    count = 0

    def add_cid2unichr(self, cid: int, code: object) -> None:
        self.add(1)

    def add(self, count: float) -> None:
        self.count += max(0, int(count))
        if self.count > MAX_FONT_LETTERS:
            raise UnreadableFile(
                _("Its fonts have more than the limit of %(limit)s letters.")
                % {"limit": grouped(MAX_FONT_LETTERS)}
            )


class _Resources(PDFResourceManager):
    def __init__(self) -> None:
        super().__init__()
        self._letters = _Letters()

    def get_font(self, objid: object, spec: Mapping[str, object]) -> PDFFont:
        if objid not in self._cached_fonts:
            self._count_ranges(spec.get("W", []), numbers_each=3)
            self._count_ranges(spec.get("W2", []), numbers_each=5)
            table = resolve1(spec.get("ToUnicode"))
            # A composite font hands its table to the font inside it, which comes here next.
            if isinstance(table, PDFStream) and "DescendantFonts" not in spec:
                CMapParser(self._letters, io.BytesIO(table.get_data())).run()
        return super().get_font(objid, spec)

    def _count_ranges(self, widths: object, numbers_each: int) -> None:
        """Widths are given as "first [each width]", or as "first last" and one for all."""
        numbers: list[float] = []
        for one in map(resolve1, list_value(widths)):
            if isinstance(one, int | float):
                numbers.append(one)
            if len(numbers) == numbers_each:
                self._letters.add(numbers[1] - numbers[0] + 1)
            if len(numbers) == numbers_each or isinstance(one, list):
                numbers = []


class _Device(PDFPageAggregator):
    characters = 0
    drawing_bytes = 0

    def render_char(self, *arguments: Any, **options: Any) -> float:
        self.characters += 1
        if self.characters > MAX_UNTIDIED_LENGTH:
            raise too_long()
        return super().render_char(*arguments, **options)


class _Interpreter(PDFPageInterpreter):
    device: _Device

    def execute(self, streams: Sequence[object]) -> None:
        """Counted at each use, since figures that repeat other figures multiply."""
        for stream in streams:
            self.device.drawing_bytes += len(stream_value(stream).get_data()) + _BYTES_PER_FIGURE
        if self.device.drawing_bytes > MAX_DRAWING_BYTES:
            raise UnreadableFile(
                _("Unpacked, its text and drawings are larger than the limit of %(limit)s.")
                % {"limit": megabytes(MAX_DRAWING_BYTES)}
            )
        super().execute(streams)
