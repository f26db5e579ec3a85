"""`essaygrade read` at, just over and vastly over each limit in docs/teachers/files.md.

`make test` tries the cheap cases in its own process. `make test-large` gives every case to the real
command, under caps on memory and CPU time.
"""

import json
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from essaygrade.answers.readers import limits
from tests.support.caps import MB
from tests.support.forking import forking_command
from tests.support.samples import oversized as big
from tests.support.samples.classes import as_csv
from tests.support.samples.exports import attempt, canvas_page, responses_report
from tests.support.samples.oversized import (
    deflated,
    docx_with,
    odt_with,
    packed,
    pdf_of,
    pdf_with,
    repeated,
    text_cell,
    xlsx_with,
)

HEAD = b"student,answer\nada,Hi.\n"
SPAN = b'<text:p><text:span text:style-name="T%d">%d</text:span></text:p>'
RUN, SPACE = b"<w:r><w:t>a</w:t></w:r>", b"<text:s/>"
REPEATED_ROWS = b"""<text:p><draw:frame><draw:text-box><table:table>
<table:table-row table:number-rows-repeated="2000000000">
<table:table-cell table:number-columns-repeated="1000"><text:p>a</text:p></table:table-cell>
</table:table-row></table:table></draw:text-box></draw:frame></text:p>"""
ACCENTS = "\u0301\u0323"


@dataclass
class Case:
    name: str
    make: object
    """Gives the file's content, or the size of a file of zeros."""
    status: int
    says: str
    answers: int
    is_cheap: bool
    seconds: int = 30


def refused(name, make, says, cheap=False, **more):
    return Case(name, make, 2, says, 0, cheap, **more)


def unreadable(name, make, says, cheap=False):
    return Case(name, make, 0, f"unreadable. .*{says}", 0, cheap)


def read(name, make, answers=1, cheap=False, **more):
    return Case(name, make, 0, "", answers, cheap, **more)


def students(count):
    return b"student,answer\n" + b"".join(b"s%d,a\n" % n for n in range(count))


def questions(count):
    return as_csv([["student", "question", "answer"], *(["a", n, "b"] for n in range(count))])


def columns(count):
    return as_csv([["student", "answer", *["score"] * (count - 2)], ["ada", *"x" * (count - 1)]])


def ragged(rows):
    """Short rows under a header of 5,000 columns."""
    return b"student,answer" + b",score" * 4998 + students(rows).removeprefix(b"student,answer")


def answer(text):
    return as_csv([["student", "answer"], ["ada", text]])


def headed(header):
    return as_csv([["student", "answer", header], ["ada", "Hi.", "x"]])


def report(*slots, **more):
    return as_csv(responses_report(attempt("Ada Oka", *slots, **more)))


def table_of_size(size):
    row = b",%b\n" % (b"word " * 20_000)
    rows = [b"student,answer\n", *(b"s%03d%b" % (n, row) for n in range(524))]
    return b"".join(rows).ljust(size, b"\n")


def files(count):
    return packed({f"s{n}.txt": b"Hi." for n in range(count)})


def paragraph(*pieces):
    return [b"<w:p><w:r><w:t>", *pieces, b"</w:t></w:r></w:p>"]


def figures_of_figures():
    figures = [b"/F%d Do " % (n + 1) * 10 for n in range(12)]
    return pdf_with(deflated([b"/F0 Do"]), figures=[*figures, b" "])


def pdf_of_length(length):
    """In several strings, since PDFium cuts a long one short."""
    return pdf_of(b") Tj (".join(b"a" * min(9999, length - n) for n in range(0, length, 9999)))


def many_strokes(count):
    return pdf_with(deflated(repeated(b"0 0 m 9 9 l S ", count)))


def font_of_every_width():
    return pdf_of(
        b"Hi",
        font=b"<</Type/Font/Subtype/CIDFontType2/BaseFont/A/FontDescriptor<<>>"
        b"/W[0 2000000000 500]>>",
    )


def font_of_every_letter():
    table = b"begincmap 1 beginbfrange <00000000> <7fffffff> <0041> endbfrange endcmap"
    font = b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 5 0 R>>"
    return pdf_of(b"Hi", font=font, figures=[table])


def ods_of_repeated_rows():
    row = b'<table:table-row table:number-rows-repeated="2000000000"/>'
    return packed({"mimetype": b"application/vnd.oasis.opendocument.spreadsheet", "a.xml": row})


TABLES = {
    "50 MB": read("a.csv", lambda: table_of_size(50 * MB), 524),
    "a byte over 50 MB": refused("a.csv", lambda: 50 * MB + 1, "limit of 50 MB", True),
    "a table of 500 MB": refused("a.csv", lambda: 500 * MB, "limit of 50 MB", True),
    "a byte over 500 MB": refused("a.zip", lambda: 500 * MB + 1, "limit of 500 MB", True),
    "100 GB": refused("a.zip", lambda: 100_000 * MB, "limit of 500 MB", True),
    "1,048,576 rows": read("a.csv", lambda: HEAD + b"\n" * (2**20 - 2)),
    "a row more": refused("a.csv", lambda: HEAD + b"\n" * (2**20 - 1), "1,048,576 rows"),
    "50 million empty rows": refused("a.csv", lambda: HEAD + b"\n" * 50_000_000, "576 rows"),
    "12 million rows": refused("a.csv", lambda: HEAD + b"a,b\n" * 12_000_000, "576 rows"),
    "5,000 columns": read("a.csv", lambda: columns(5000)),
    "a column more": refused("a.csv", lambda: columns(5001), "limit of 5,000 columns"),
    "50 million columns": refused("a.csv", lambda: HEAD + b"," * 50_000_000, "5,000,000 cells"),
    "16 million cells in a row": refused("a.csv", lambda: HEAD + b"ab," * 16_000_000, "000 cells"),
    "5 million cells": read("a.csv", lambda: ragged(999), 999),
    "a row of cells more": refused("a.csv", lambda: ragged(1000), "5,000,000 cells", True),
    "a billion cells": refused("a.csv", lambda: ragged(200_000), "5,000,000 cells"),
    "1,000 questions": read("a.csv", lambda: questions(1000), 1000, True),
    "a question more": refused("a.csv", lambda: questions(1001), "over 1,000 questions", True),
    "200,000 questions": refused("a.csv", lambda: questions(200_000), "over 1,000 questions"),
    "a report of 1,000 questions": read(
        "a.csv", lambda: report(*((f"Why {n}?", "So.", "-") for n in range(1000))), 1000
    ),
    "200,000 answers": read("a.csv", lambda: students(200_000), 200_000, seconds=60),
    "an answer more": refused("a.csv", lambda: students(200_001), "over 200,000 answers"),
    "a million answers": refused("a.csv", lambda: students(1_000_000), "over 200,000 answers"),
    "the longest answer": read("a.csv", lambda: answer("😀" * 200_000), cheap=True),
    "a longer one": refused("a.csv", lambda: answer("a" * 200_001), "200,000 characters", True),
    "the longest cell": read("a.csv", lambda: headed("score").replace(b"x", b"x" * 10**6)),
    "a longer cell": refused("a.csv", lambda: headed("a" * 1_000_001), "1,000,000 char", True),
    "a word of 50 MB": refused("a.csv", lambda: answer("a" * 50_000_000), "1,000,000 characters"),
    "the longest name": read("a.csv", lambda: b"id,name,answer\n1,%b,b" % (b"a" * 255), 1, True),
    "a longer name": refused(
        "a.csv", lambda: b"id,name,answer\n1,%b,b" % (b"a" * 256), "over 255 characters", True
    ),
    "names of many words": refused(
        "a.csv",
        lambda: b"id,name,answer\n1,%b,x\n1,%b,y" % (b"a " * 400_000, b"b " * 400_000),
        "over 255 characters",
    ),
    "100,000 attempts": refused(
        "a.csv",
        lambda: as_csv(
            responses_report(*(attempt("A O", ("Why?", n, "-")) for n in range(100_000)))
        ),
        "100000 attempts.{,300}Choose",
    ),
}
WORKBOOKS = {
    "its last row": read("a.xlsx", lambda: xlsx_with(b'<row r="1048576"/>')),
    "a far row": refused("a.xlsx", lambda: xlsx_with(b'<row r="2000000000"/>'), "1,048,576 rows"),
    "a far column": refused(
        "a.xlsx",
        lambda: xlsx_with(b"<row>%b</row>" % text_cell("x", "XFD3")),
        "Row 3 has a cell beyond the limit of 5,000 columns",
        True,
    ),
    "a far empty cell": read("a.xlsx", lambda: xlsx_with(b'<row><c r="XFD3"/></row>'), 1, True),
    "one in every row": refused(
        "a.xlsx",
        lambda: xlsx_with(*repeated(b'<row><c r="XFD1"/></row>', 1_000_000)),
        "5,000,000 cells",
    ),
    "4 million cells in a row": refused(
        "a.xlsx",
        lambda: xlsx_with(b"<row>", *repeated(b"<c/>", 4_000_000), b"</row>"),
        "500,000 XML elements",
    ),
    "10 million elements": refused(
        "a.xlsx",
        lambda: xlsx_with(*repeated(b"<row>%b</row>" % (b"<c/>" * 9), 1_000_000)),
        "5,000,000 XML elements",
    ),
    "a long text in every row": refused(
        "a.xlsx",
        lambda: xlsx_with(
            *repeated(b'<row><c t="s"><v>0</v></c></row>', 500_000), shared=b"a " * 100_000
        ),
        "100,000,000 characters",
    ),
    "299 MB unpacked": read("a.xlsx", lambda: xlsx_with(picture=repeated(b"\1", 299 * MB))),
    "300 MB unpacked": refused(
        "a.xlsx", lambda: xlsx_with(picture=repeated(b"\1", 300 * MB)), "limit of 300 MB"
    ),
    "an understated size": refused(
        "a.xlsx",
        lambda: big.understated(
            xlsx_with(**{"xl/styles.xml": repeated(b" ", 1500 * MB)}), "xl/styles.xml", b" "
        ),
        "damaged",
    ),
    "repeated rows in ODS": refused("a.ods", ods_of_repeated_rows, "save it as CSV or XLSX", True),
}
ARCHIVES = {
    "10,000 files": read("a.zip", lambda: files(10_000), 10_000),
    "a file more": refused("a.zip", lambda: files(10_001), "limit of 10,000 files"),
    "5 million files": refused(
        "a.zip", lambda: big.with_directory_repeated(5_000_000), "limit of 10,000 files"
    ),
    "a byte over 1,000 MB": refused(
        "a.zip", lambda: packed({"a.txt": repeated(b"a", 1000 * MB + 1)}), "limit of 1,000 MB"
    ),
    "a member of 1,000 MB": unreadable(
        "a.zip", lambda: packed({"a.txt": repeated(b"a", 1000 * MB)}), "limit of 50 MB"
    ),
    "an understated member": unreadable(
        "a.zip",
        lambda: big.understated(packed({"a.txt": repeated(b"a", MB)}), "a.txt", b"a"),
        "damaged",
        True,
    ),
    "bzip2, which has no bound": unreadable(
        "a.zip", lambda: packed({"a.txt": b"Hi."}, zipfile.ZIP_BZIP2), "ordinary ZIP", True
    ),
    "the longest path": read("a.zip", lambda: packed({"a/" * 497 + "ab.txt": b"Hi."}), 1, True),
    "a longer path": refused(
        "a.zip", lambda: packed({"a/" * 498 + "a.txt": b"Hi."}), "1,000 characters", True
    ),
    "a path of 64 kB": refused(
        "a.zip", lambda: packed({"a " * 32_000 + ".txt": b"Hi."}), "1,000 characters", True
    ),
    "Canvas's page of 50 MB": unreadable(
        "a.zip",
        lambda: packed({"ada_1_text.html": repeated(b"<p>a", 12 * MB)}),
        "2,000,000 characters",
    ),
    "Moodle's page of 50 MB": unreadable(
        "a.zip",
        lambda: packed({"Ada_1_assignsubmission_onlinetext/a.html": repeated(b"<p>a", 12 * MB)}),
        "2,000,000 characters",
    ),
}
TOO_LONG = "limit of 200,000 characters"
NO_MEMORY = "limit of 400 MB of memory"
OVER_A_CAP = f"({TOO_LONG}|{NO_MEMORY}|limit of 20 seconds)"
DOCUMENTS = {
    "the longest text": read("a.txt", lambda: b"a" * 200_000, cheap=True),
    "a longer text": unreadable("a.txt", lambda: b"a" * 200_001, TOO_LONG, True),
    "50 MB of text": unreadable("a.txt", lambda: b"ab\n" * 17_000_000, TOO_LONG),
    "a document over 50 MB": unreadable("a.pdf", lambda: 50 * MB + 1, "limit of 50 MB", True),
    "a text of 500 MB": unreadable("a.txt", lambda: 500 * MB, "limit of 50 MB", True),
    "50 MB of Markdown": unreadable("a.md", lambda: b"*a [" * 12_000_000, TOO_LONG),
    "the longest page": read("a.html", lambda: b"Hi.".ljust(2_000_000), cheap=True),
    "a longer page": unreadable("a.html", lambda: b"Hi.".ljust(2_000_001), "2,000,000 char", True),
    "a page with a large picture": read(
        "a.html", lambda: b'%b<img src="data:;base64,%b">' % (b"Hi. " * 30, b"A" * 40 * MB)
    ),
    "the longest DOCX": read("a.docx", lambda: docx_with(*paragraph(b"a" * 199_995))),
    "a longer DOCX": unreadable("a.docx", lambda: docx_with(*paragraph(b"a" * 199_996)), TOO_LONG),
    "a DOCX of 18 MB of words": unreadable(
        "a.docx", lambda: docx_with(*paragraph(b"ab " * MB) * 6), TOO_LONG
    ),
    "20 MB of XML": unreadable("a.docx", lambda: docx_with(b" " * 20 * MB), "limit of 20 MB"),
    "a DOCX of 1 GB": unreadable(
        "a.docx", lambda: docx_with(*[b" " * MB] * 1000), "limit of 300 MB"
    ),
    "450,000 paragraphs": read("a.docx", lambda: docx_with(b"<w:p/>" * 450_000)),
    "500,000 paragraphs": unreadable(
        "a.docx", lambda: docx_with(b"<w:p/>" * 500_000), "500,000 XML elements", True
    ),
    "a deep DOCX": unreadable(
        "a.docx", lambda: docx_with(b"<w:p>" * 100_000, b"</w:p>" * 100_000), "damaged"
    ),
    "an ODT of 2 million paragraphs": unreadable(
        "a.odt", lambda: odt_with(b"<text:p/>" * 2_000_000), "500,000 XML elements"
    ),
    "an ODT of 1 GB": unreadable("a.odt", lambda: odt_with(*[b" " * MB] * 1000), "limit of 300 MB"),
    "2 billion spaces": read(
        "a.odt", lambda: odt_with(b'<text:p>a<text:s text:c="2000000000"/>b</text:p>')
    ),
    "2 billion rows in an ODT": read("a.odt", lambda: odt_with(REPEATED_ROWS)),
    "300 pages": read("a.pdf", lambda: pdf_of(b"Hi.", pages=300)),
    "a page more": unreadable("a.pdf", lambda: pdf_of(b"Hi.", pages=301), "300 pages", True),
    "100,000 pages": unreadable("a.pdf", lambda: pdf_of(b"Hi.", pages=100_000), "300 pages"),
    "the longest PDF": read("a.pdf", lambda: pdf_of_length(200_000)),
    "a longer PDF": unreadable("a.pdf", lambda: pdf_of_length(200_001), TOO_LONG),
    "a PDF line of 9 MB": unreadable("a.pdf", lambda: pdf_of_length(9 * MB), OVER_A_CAP),
    "a PDF of 5 million strokes": unreadable("a.pdf", lambda: many_strokes(5 * 10**6), NO_MEMORY),
    "a stream of 2 GB, packed twice": unreadable(
        "a.pdf",
        lambda: pdf_with(deflated([deflated(repeated(b" ", 2000 * MB))]), b"/Fl/Fl"),
        NO_MEMORY,
    ),
    "figures of figures": unreadable("a.pdf", figures_of_figures, OVER_A_CAP),
    "a font of 2 billion widths": read("a.pdf", font_of_every_width),
    "a font of 2 billion letters": read("a.pdf", font_of_every_letter),
}
# Within every limit, and once slow enough to stall the site.
AWKWARD = {
    "spaces in a header": read("a.csv", lambda: headed("a" + "\t" * 400_000 + "b")),
    "underscores in a header": read("a.csv", lambda: headed("_" * 400_000)),
    "brackets in a header": read("a.csv", lambda: headed("(" * 400_000)),
    "a pile of accents": read("a.csv", lambda: answer("a" + ACCENTS * 99_999)),
    "a long time": read("a.csv", lambda: report(("Why?", "So.", "-"), started="1 " + "a" * 99_999)),
    "attachments": read("a.csv", lambda: report(("Why?", "Bilagor: " * 22_000, "-"))),
    "braces in a question": read("a.csv", lambda: report(("a {} -> {" * 50_000, "So.", "-"))),
    "colons in a question": read("a.csv", lambda: report(("a: b; " * 100_000, "So.", "-"))),
    "commas in a heading": read("ada.txt", lambda: b"a," * 100_000),
    "unclosed tags": read("a.html", lambda: b"<a " * 60_000),
    "unclosed comments": read("a.html", lambda: b"<!-- >" * 30_000),
    "a deep page": read("a.html", lambda: b"<div>" * 300_000 + b"Hi."),
    "deep Markdown": read("a.md", lambda: b"[" * 100_000 + b"*a " * 30_000),
    "unclosed tags from Canvas": read(
        "a.zip",
        lambda: packed({"ada_1_text.html": canvas_page("a " * 20_000, "<a " * 50_000).encode()}),
    ),
    "many runs": read("a.docx", lambda: docx_with(b"<w:p>%b</w:p>" % (RUN * 150_000))),
    "many spaces": read("a.odt", lambda: odt_with(b"<text:p>%b</text:p>" % (SPACE * 190_000))),
    "many spans": read("a.odt", lambda: odt_with(*(SPAN % (n, n) for n in range(20_000)))),
}
CASES = TABLES | WORKBOOKS | ARCHIVES | DOCUMENTS | AWKWARD
CHEAP = {title: case for title, case in CASES.items() if case.is_cheap}


def write(case, folder):
    path, content = folder / case.name, case.make()
    with path.open("wb") as file:
        file.truncate(content) if isinstance(content, int) else file.write(content)
    return path


def check(case, status, printed, said):
    assert status == case.status, said[:500]
    assert re.search(case.says, said), said[:500]
    assert len(json.loads(printed or "[]")) == case.answers, said[:500]


@pytest.mark.parametrize("case", CHEAP.values(), ids=CHEAP)
def test_a_limit_holds(case, tmp_path, capsys):
    try:
        call_command("read", write(case, tmp_path), "--json")
    except CommandError as error:
        check(case, error.returncode, "", str(error))
    else:
        check(case, 0, *capsys.readouterr())


@pytest.fixture(scope="module")
def run_capped(tmp_path_factory):
    with forking_command(tmp_path_factory.mktemp("forks")) as run:
        yield run


@pytest.mark.large
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_limit_holds_under_caps(case, tmp_path, run_capped):
    path = write(case, tmp_path)
    done = run_capped(tmp_path / "home", "read", path, "--json", seconds=case.seconds)
    path.unlink()
    check(case, done.returncode, done.stdout, done.stderr)
    assert not list(tmp_path.iterdir())


def test_the_docs_state_every_limit():
    stated = (
        (Path(__file__).parents[2] / "docs/teachers/files.md").read_text().partition("## Limits")[2]
    )
    for name, value in vars(limits).items():
        if name.startswith("MAX_"):
            figure = f"{value // MB:,} MB" if name.endswith("_BYTES") else f"{value:,}"
            assert re.search(rf"(?<![\d,]){figure}(?!,?\d)", stated), name
