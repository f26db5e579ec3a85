"""A table reads the same however a spreadsheet, a data tool or an editor has saved it."""

import io
import re
from decimal import Decimal
from importlib import import_module

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from essaygrade.answers.readers import Entry, UnreadableFile, format_of, open_files, read_records
from essaygrade.answers.readers.archives import open_archive
from essaygrade.answers.readers.tables.formats import FORMATS
from essaygrade.answers.readers.tables.numbers import points_in_cell
from tests.support.samples.classes import as_csv
from tests.support.samples.documents import as_zip
from tests.support.samples.downloads import SITTING
from tests.support.samples.forms import as_xlsx

MODULES = sorted({one.__module__.rpartition(".")[2] for one in FORMATS} - {"marks_only"})
WIDE = str.maketrans("0123456789()[]", "０１２３４５６７８９（）［］")


def opened(content, name="class.csv"):
    return open_files([Entry.at(name, len(content), lambda: content)])


def read(content, name="class.csv"):
    table = opened(content, name)
    return read_records(table, format_of(table).roles())


def gist(table):
    try:
        records = read_records(table, format_of(table).roles())
    except UnreadableFile as refusal:
        return str(refusal)
    return (
        records.source,
        [(one.key, one.text, one.max_points) for one in records.questions],
        [(one.student, one.question_key, one.text, one.is_readable) for one in records.answers],
    )


def each_cell(pattern, replacement):
    def change(rows):
        header, *body = rows
        whole = re.compile(rf"\A(?:{pattern})\Z")
        return [header, *([whole.sub(replacement, cell) for cell in row] for row in body)]

    return change


def through_pandas(rows):
    frame = pd.read_csv(io.BytesIO(as_csv(rows)), dtype=str, keep_default_na=False)
    return [["", *frame.columns], *([str(n), *row] for n, row in enumerate(frame.values))]


CHANGES = {
    "decimal point": each_cell(r"[1-9]\d*", r"\g<0>.0"),
    "decimal comma": each_cell(r"(\d+)\.(\d)", r"\1,\g<2>0"),
    "scientific": each_cell(r"[1-9]\d*(\.\d+)?", lambda number: f"{float(number[0]):.8E}"),
    "truth": each_cell("(?i:true|false)", lambda word: word[0].swapcase()),
    "ISO dates": each_cell(r"(\d{4})/(\d\d)/(\d\d) (\S+) AM.*", r"\1-\2-\3T\4"),
    "local dates": each_cell(r"(\d{4})-(\d\d)-(\d\d).(\d+):(\d\d).*", r"\3.\2.\1 \4.\5"),
    "serial dates": each_cell(r"\d\d?/\d\d?/\d+ [\d:]+", "46085.38194"),
    "full width": lambda rows: [
        [header.translate(WIDE) if header.isascii() else header for header in rows[0]],
        *rows[1:],
    ],
    "empty column": lambda rows: [[*row, ""] for row in rows],
    "pandas": through_pandas,
}


@pytest.mark.parametrize("module", MODULES)
def test_a_download_reads_the_same_when_saved_again(module):
    downloads = import_module(f"tests.support.samples.downloads.{module}").downloads(SITTING)
    tables = {one.name: opened(one.content, one.name) for one in downloads}

    @settings(derandomize=True, deadline=None, database=None, max_examples=25)
    @given(st.sampled_from(list(tables)), st.sets(st.sampled_from(list(CHANGES))), st.booleans())
    def check(sample, changes, is_workbook):
        table = tables[sample]
        rows = [table.headers, *(row.cells for row in table.rows)]
        for name, change in CHANGES.items():
            rows = change(rows) if name in changes else rows
        content = as_xlsx(rows) if is_workbook else as_csv(rows, delimiter=";")
        assert gist(opened(content)) == gist(table)

    check()


def keys(*ids):
    rows = [["student id", "answer"], *([one, "a"] for one in ids)]
    return [one.student.key for one in read(as_csv(rows)).answers]


@pytest.mark.parametrize(
    "ids",
    [("1001.0", "1010.0"), ("1001,00", "1010"), ("1.001E+03", "1.01e+03"), ("１００１", "1010")],
)
def test_an_id_that_was_saved_as_a_number(ids):
    assert keys(*ids) == ["1001", "1010"]


@pytest.mark.parametrize("ids", [("1.10", "1.1", "2.0"), ("007", "7"), ("12e45", "a.0")])
def test_an_id_that_only_looks_so(ids):
    assert keys(*ids) == list(ids)


@pytest.mark.parametrize("ids", [("1.23457E+11", "1.23457E+11"), ("1,2E+11", "123456789012")])
def test_ids_that_lost_digits_join_nobody(ids):
    with pytest.raises(UnreadableFile, match="Row 2 .* last digits"):
        keys(*ids)


@pytest.mark.parametrize("cell", ["2.5E+00", "2,50", "25e-01", "２．５", "2.5000000000000004"])
def test_a_maximum_as_programs_write_it(cell):
    records = read(as_csv([["student", "max points", "answer"], ["ada", cell, "2.0"]]))
    assert (records.questions[0].max_points, records.answers[0].text) == (Decimal("2.5"), "2.0")


@pytest.mark.parametrize("cell", ["1,000", "3.33E-01", "1E+99", "0.3333333333333333"])
def test_doubtful_points_are_still_refused(cell):
    with pytest.raises(ValueError, match="not a number of points"):
        points_in_cell(cell)


@pytest.mark.parametrize(
    ("saved", "headers"),
    [
        ("Why?,Why?.1,Why?.2", "Why?,Why?,Why?"),
        ("Why?...2,Why?...3,...4", "Why?,Why?,"),
        ("Q1,Q1.1,Unnamed: 3", "Q1,Q1.1,"),
        ("7: Why?,1.0,8: How?,1.0.1", "7: Why?,1.0,8: How?,1.0"),
        ("7: Why?,2.5E+00,Q２（３ points）", "7: Why?,2.5,Q2(3 points)"),
        ("なぜ（理由）？", "なぜ（理由）？"),
    ],
)
def test_headers_as_they_were(saved, headers):
    content = f"name,{saved}\nada{',a' * len(saved.split(','))}\n".encode()
    assert opened(content).headers == ["name", *headers.split(",")]


def test_full_width_brackets_give_the_maximum():
    (question,) = read("name,なぜ？（２ points）\nada,a\n".encode()).questions
    assert (question.text, question.max_points) == ("なぜ？", 2)


def with_shared_string(content):
    """As Excel saves text, which openpyxl writes into the sheet itself."""
    with open_archive(content) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    cell = re.search(r't="inlineStr"><is>(<r>.*?)</is>', parts[sheet], re.DOTALL)
    parts[sheet] = parts[sheet].replace(cell[0], 't="s"><v>0</v>')
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    parts["xl/sharedStrings.xml"] = f'<sst xmlns="{space}"><si>{cell[1]}</si></sst>'
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", listed)
    return as_zip(parts)


@pytest.mark.parametrize("save", [bytes, with_shared_string])
def test_raised_and_lowered_text_in_a_cell(save):
    up, down = (InlineFont(vertAlign=way) for way in ("superscript", "subscript"))
    scripted = CellRichText("10", TextBlock(up, "3"), " < H", TextBlock(down, "2"), "O\nso")
    bold = CellRichText("a  ", TextBlock(InlineFont(b=True), "b"))
    content = save(as_xlsx([["student", "answer"], ["ada", scripted], ["ben", bold]]))
    assert [one.text for one in read(content).answers] == ["10³ < H₂O\nso", "a  b"]


def answers(question, *cells):
    rows = [["student", question], *([f"s{n}", cell] for n, cell in enumerate(cells))]
    return read(as_csv(rows)).answers


@pytest.mark.parametrize(
    "cell",
    ["<p><br></p>", "<p>&nbsp;</p>", "<div> </div>", "<br />", "&nbsp;", "\u200b \u2060", "\u3164"],
)
def test_a_cell_that_shows_nothing_is_blank(cell):
    assert [one.is_blank for one in answers("Why?", cell, "heat")] == [True, False]


def test_an_editors_html_reads_as_its_text():
    cells = [
        "<p>Salt &amp; heat</p><p>10<sup>3</sup></p>",
        '<p><img src="a.png"></p>',
        "a <b or c>",
    ]
    assert [(one.text, one.is_readable) for one in answers("Why?", *cells)] == [
        ("Salt & heat\n\n10³", True),
        ("", False),
        ("a <b or c>", True),
    ]


@pytest.mark.parametrize(
    ("question", "cells"),
    [
        ("Write an empty paragraph in HTML", ["<p></p>", "<p>Hi</p>"]),
        ("Which tag ends a line?", ["<br>", "br"]),
        ("Q3", ["<br>", "<br/>", "<p></p>"]),
        ("Q4", ["<b>Hi</b>", "<strong>Hi</strong>", "bold"]),
    ],
)
def test_a_class_that_answers_with_tags_keeps_them(question, cells):
    assert [one.text for one in answers(question, *cells)] == cells
