"""Tables that only resemble a system's download, and downloads that a teacher has edited."""

import io
from decimal import Decimal

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from essaygrade.answers.readers import UnreadableFile, read_file
from tests.support.samples.classes import as_csv
from tests.support.samples.downloads import SITTING
from tests.support.samples.downloads.blackboard_results import POLISH, results
from tests.support.samples.downloads.canvas_quiz import classic
from tests.support.samples.forms import as_xlsx, google

ADA, BEN = ("ada", "Oka", "Ada"), ("ben", "Li", "Ben")
TIMES = ["1969-07-20 20:17", "1969-07-21 02:56"]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "class.csv"
        path.write_bytes(content if isinstance(content, bytes) else as_csv(content))
        return read_file(path)

    return read


def texts(records):
    return [one.text for one in records.answers]


def warned(records, words):
    return any(words in warning for warning in records.warnings)


def without(rows, header):
    place = rows[0].index(header)
    return [row[:place] + row[place + 1 :] for row in rows]


@pytest.mark.parametrize(
    ("question", "cells"),
    [
        ("Give an email address's parts", ["user@domain", "local@host.com"]),
        ("When did Apollo 11 land?", TIMES),
        ("Q1 Which version brought generics to C#", ["1.0", "2.0"]),
        ("How do you write a hard space?", ["&nbsp;", "&#160;"]),
        ("How does a paragraph begin?", ["<p>", "with a p"]),
        ("What is matched by [a]|1", ["a|1", "no"]),
    ],
)
def test_a_first_question_stays_a_question(read, question, cells):
    records = read([[question, "Why?"], [cells[0], "heat"], [cells[1], "salt"]])
    assert (records.source, texts(records)) == ("", [*cells, "heat", "salt"])


def test_names_that_answer_a_question_are_not_the_students(read):
    records = read([["Author of Hamlet", "Why?"], ["Will Shakes", "a"], ["Kit Marlowe", "b"]])
    assert [one.student.key for one in records.answers] == ["Row 1", "Row 2"]
    assert warned(records, "Ignored columns: Author of Hamlet")


@pytest.mark.parametrize(
    ("headers", "cell"), [(["How many?", "Part B - How many?"], "5"), (["1.1", "1.1.1"], "five")]
)
def test_a_question_that_repeats_another_is_its_own(read, headers, cell):
    records = read([["ID", "Name", *headers], ["7", "Ada Oka", "four", cell]])
    assert [one.name for one in records.questions] == headers
    assert {one.student.key for one in records.answers} == {"7"}


@pytest.mark.parametrize(
    ("headers", "cells"),
    [
        (["Timestamp", "Student ID"], [TIMES[0], "7"]),
        (["ID", "Submitted", "Graded", "Email"], ["7", "2026-01-01", "2026-01-02", "a@x.fi"]),
    ],
)
def test_an_instructors_notes_beside_the_answer_are_not_questions(read, headers, cells):
    records = read([[*headers, "Answer", "Word count"], [*cells, "heat", "1"]])
    assert [(one.student.key, one.text) for one in records.answers] == [("7", "heat")]


def test_taking_the_tags_out_of_a_plain_table_is_told(read):
    records = read([["student", "Why?"], ["ada", "<p>heat</p>"], ["ben", "salt"]])
    assert warned(records, "without its HTML tags: row 2")


def test_struck_out_words_are_left_out_and_flagged(read):
    struck = TextBlock(InlineFont(strike=True), "sinks ")
    rows = [["", "student", "answer"], [0, "ada", CellRichText("It ", struck, "floats")]]
    records = read(as_xlsx([*rows, [1, "ben", "heat"]]))
    assert [(one.text, one.is_readable) for one in records.answers] == [
        ("It floats", False),
        ("heat", True),
    ]
    assert warned(records, "struck-out words")


def test_a_whole_row_that_is_struck_out_keeps_its_student(read):
    workbook = openpyxl.load_workbook(io.BytesIO(as_xlsx([["student", "answer"], ["ada", 42]])))
    for cell in workbook.active[2]:
        cell.font = Font(strike=True)
    workbook.save(content := io.BytesIO())
    records = read(content.getvalue())
    (answer,) = records.answers
    assert (answer.student.key, answer.text, answer.is_readable) == ("ada", "", False)
    assert warned(records, "Struck-out text outside the answers")


@pytest.mark.parametrize(
    ("worths", "score", "most"),
    [(("1", "12"), "0", 1), (("10", "102"), "7", 10), (("1", "12"), "9", 12)],
)
def test_a_maximum_that_an_excel_table_has_numbered(read, worths, score, most):
    rows = classic(SITTING, worths)
    rows[1][10] = score
    records = read(rows)
    assert records.questions[1].max_points == Decimal(most)
    assert warned(records, "Excel numbers repeated headers") == (most != int(worths[1]))


@pytest.mark.parametrize(
    ("rows", "header"),
    [
        (results((ADA, [("Why?", "heat")]), by_user=False), "Possible Points"),
        (classic(SITTING, ("1.0", "2.0")), "2.0"),
        (google(["Why?", "How?"], [("a@x.fi", "a", "b")], worths=[2, 3]), "How? [Score]"),
    ],
)
def test_a_deleted_maximum_is_told(read, rows, header):
    assert not warned(read(rows), "Check the maximums")
    assert warned(read(without(rows, header)), "Check the maximums")


def test_answers_whose_question_was_deleted_are_told(read):
    rows = results((ADA, [("Why?", "heat"), ("How?", "salt")]))
    assert warned(read(without(rows, "Question 2")), "Not recognised as questions: “Answer 2”")


def test_a_students_row_is_not_the_header_for_holding_a_question(read):
    rows = results((ADA, [("Why?", "heat")]), (BEN, [("Why?", "salt")]), words=POLISH)
    records = read(without(rows, "Wynik ręczny 1"))
    assert {"heat", "salt"} <= set(texts(records))


def moodle_with_a_moved_response(slots):
    header = ["Nazwisko", "Imię", "Stan", "Start", "Koniec", "Czas", "Ocena/10.00"]
    row = ["Oka", "Ada", "Gotowe", *TIMES, "5 min", "0"]
    for number in range(1, slots + 1):
        header += [f"Pytanie {number}", f"Odpowiedź {number}", f"Poprawna {number}"]
        row += [f"Why {number}?", "mine", "right"]
    return [[*cells[:8], *cells[9:], cells[8]] for cells in (header, row)]


def test_a_moved_column_does_not_make_the_right_answers_the_students(read):
    assert texts(read(moodle_with_a_moved_response(3))) == ["mine"] * 3
    with pytest.raises(UnreadableFile, match="No column holds answers"):
        read(moodle_with_a_moved_response(2))
