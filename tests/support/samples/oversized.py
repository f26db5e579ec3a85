"""Files that are small on disk and large once read."""

import io
import re
import struct
import zipfile
import zlib

import openpyxl

from tests.support.caps import MB
from tests.support.samples.documents import as_docx, as_odt, saved

SHEET = "xl/worksheets/sheet1.xml"
_SPREADSHEET = b'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'


def repeated(unit, times):
    """In pieces, so that the test never holds it whole."""
    at_once = max(1, MB // len(unit))
    for done in range(0, times, at_once):
        yield unit * min(at_once, times - done)


def packed(files, method=zipfile.ZIP_DEFLATED):
    """Each file is bytes, or pieces of them."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in files.items():
            with archive.open(name, "w") as member:
                for piece in [data] if isinstance(data, bytes) else data:
                    member.write(piece)
    return content.getvalue()


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def understated(content, name, start):
    """The directory says, with the right checksum, that the member holds only this start."""
    entry = content.rindex(name.encode()) - 46
    lie = bytearray(content)
    struct.pack_into("<I", lie, entry + 16, zlib.crc32(start))
    struct.pack_into("<I", lie, entry + 24, len(start))
    return bytes(lie)


def with_directory_repeated(times):
    content = packed({"a.txt": b"a"})
    start, end = content.index(b"PK\x01\x02"), content.index(b"PK\x05\x06")
    closing = bytearray(content[end:])
    struct.pack_into("<I", closing, 12, (end - start) * times)
    return content[:start] + content[start:end] * times + closing


def _with_inserted(content, name, before, pieces):
    parts = parts_of(content)
    head, found, tail = parts[name].rpartition(before)
    assert found
    return packed(parts | {name: [head, *pieces, found, tail]})


def docx_with(*pieces):
    return _with_inserted(as_docx("Hi."), "word/document.xml", b"<w:sectPr", pieces)


def odt_with(*pieces):
    return _with_inserted(as_odt("Hi."), "content.xml", b"</office:text>", pieces)


def text_cell(text, place=""):
    return f'<c{place and f" r={place!r}"} t="inlineStr"><is><t>{text}</t></is></c>'.encode()


def xlsx_with(*rows, shared=b"", **more):
    """A header and Ada's answer, then this XML."""
    parts = parts_of(saved(openpyxl.Workbook()))
    first = [b"<row>%b%b</row>" % (text_cell(a), text_cell(b)) for a, b in _FIRST_ROWS]
    start = b'<worksheet %b><dimension ref="A1"/><sheetData>' % _SPREADSHEET
    parts[SHEET] = [start, *first, *rows, b"</sheetData></worksheet>"]
    parts["xl/sharedStrings.xml"] = b"<sst %b><si><t>%b</t></si></sst>" % (_SPREADSHEET, shared)
    parts["[Content_Types].xml"] = re.sub(b"(?=</Types>)", _STRINGS, parts["[Content_Types].xml"])
    return packed(parts | more)


_FIRST_ROWS = [("student", "answer"), ("ada", "Hi.")]
_STRINGS = (
    b'<Override PartName="/xl/sharedStrings.xml" ContentType="application/'
    b'vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"/>'
)


def deflated(pieces):
    deflater = zlib.compressobj()
    return b"".join(map(deflater.compress, pieces)) + deflater.flush()


def pdf_stream(data, entries=b""):
    return b"<</Length %d %b>>\nstream\n%b\nendstream" % (len(data), entries, data)


def pdf_with(drawing, filters=b"/FlateDecode", pages=1, figures=(), font=b""):
    """Every page has this packed drawing. A figure is named /F0, /F1 and so on."""
    first_page = 5 + len(figures)
    named = b"".join(b"/F%d %d 0 R" % (n, 5 + n) for n in range(len(figures)))
    resources = b"/Resources<</Font<</T 3 0 R>>/XObject<<%b>>>>" % named
    kids = b" ".join(b"%d 0 R" % (first_page + n) for n in range(pages))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[%b]/Count %d/MediaBox[0 0 595 842]%b>>" % (kids, pages, resources),
        font or b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        pdf_stream(drawing, b"/Filter[%b]" % filters),
        *(pdf_stream(figure, b"/Subtype/Form/BBox[0 0 9 9]") for figure in figures),
        *[b"<</Type/Page/Parent 2 0 R/Contents 4 0 R>>"] * pages,
    ]
    content, places = bytearray(b"%PDF-1.4\n"), []
    for number, body in enumerate(objects, 1):
        places.append(b"%010d 00000 n \n" % len(content))
        content += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    table = b"xref\n0 %d\n0000000000 65535 f \n%b" % (len(objects) + 1, b"".join(places))
    trailer = b"trailer\n<</Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(content)
    return bytes(content) + table + trailer


def written(text):
    return b"BT /T 12 Tf 72 500 Td (%b) Tj ET " % text


def pdf_of(text, **more):
    return pdf_with(zlib.compress(written(text)), **more)
