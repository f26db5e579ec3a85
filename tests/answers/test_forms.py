"""Microsoft's and Google's forms, and names that are asked for as questions."""

import openpyxl
import pytest

from essaygrade.answers.readers import (
    ColumnRole,
    Repeats,
    UnreadableFile,
    format_of,
    read_file,
    read_records,
    read_table,
)
from tests.support.samples.classes import as_csv
from tests.support.samples.forms import google, microsoft

ADA, BEN = ("ada@x.org", "Ada Oka"), ("ben@x.org", "Ben Li")
NOBODY = ("anonymous", "")


@pytest.fixture
def read(tmp_path):
    def read(rows, repeats=Repeats.REFUSE):
        (tmp_path / "form.csv").write_bytes(as_csv(rows))
        return read_file(tmp_path / "form.csv", repeats)

    return read


def said(records):
    return [(one.student.key, one.text) for one in records.answers]


def asked(records):
    return [one.name for one in records.questions]


TWICE = {
    "microsoft": microsoft(["Why?"], [(*ADA, "one"), (*BEN, "b"), (*ADA, "two")], "ja"),
    "google": google(["Why?"], [(ADA[0], "one"), (BEN[0], "b"), ("Ada@x.org", "two")], "ja", [2]),
}


@pytest.mark.parametrize("rows", TWICE.values(), ids=TWICE)
@pytest.mark.parametrize("order", [1, -1])
def test_a_form_sent_twice_is_two_attempts_however_the_rows_are_sorted(read, rows, order):
    rows = [rows[0], *rows[1:][::order]]
    with pytest.raises(UnreadableFile, match="has 2 attempts"):
        read(rows)
    assert sorted(said(read(rows, Repeats.LAST))) == [("ada@x.org", "two"), ("ben@x.org", "b")]
    attempts = {one.text: one.attempt for one in read(rows, Repeats.HIGHEST).answers}
    assert attempts == {"one": 1, "b": 1, "two": 2}


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("2026/03/04 11:10:00 AM GMT+2", "2026/03/04 1:10:00 PM GMT+2"),
        ("2026/03/04 11:10:00 a. m. GMT-5", "2026/03/04 1:10:00 p. m. GMT-5"),
        ("2026. 3. 4 오전 11:10:00", "2026. 3. 4 오후 1:10:00"),
        ("31.3.2026 klo 9.10.00", "1.4.2026 klo 8.10.00"),
        ("3/31/26 9:10", "4/1/26 8:10"),
        ("2026-03-04T09:10:00Z", "2026-03-04T10:10:00Z"),
        ("46085.38194", "46085.50001"),
    ],
)
def test_times_as_countries_and_spreadsheets_write_them(read, earlier, later):
    rows = [["Zeitstempel", "Name", "Why?"], [later, "Ada", "two"], [earlier, "Ada", "one"]]
    assert said(read(rows, Repeats.LAST)) == [("Ada", "two")]


def test_a_quiz_gives_each_maximum_and_no_marks(read):
    rows = google(["Your name", "Why?", "Why?"], [(ADA[0], ADA[1], "a", "b")], "fr", [0, 2, 3])
    rows[1][7] = "1.50 / 2"
    records = read(rows)
    assert [(one.max_points, one.is_max_guessed) for one in records.questions] == [
        (2, False),
        (3, False),
    ]
    assert [(one.student.name, one.points, one.lms_mark.points) for one in records.answers] == [
        ("Ada Oka", None, 1.5),
        ("Ada Oka", None, None),
    ]


def test_googles_scores_can_be_mapped_as_points():
    rows = google(["Why?"], [(ADA[0], "a"), (BEN[0], "b")], worths=[2])
    rows[1][4] = "1.50 / 2"
    table = read_table(as_csv(rows), "quiz.csv")
    roles = format_of(table).roles()
    roles[4] = ColumnRole.POINTS
    assert [one.points for one in read_records(table, roles).answers] == [1.5, None]


def test_a_sheets_total_is_not_a_question(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Sygnatura czasowa", "Wynik", "Imię i nazwisko", "Osmoza"])
    workbook.active.append(["2026-03-04 09:10:00", 3, "Ada Oka", "woda"])
    workbook.active["B2"].number_format = '0" / 4"'
    workbook.save(tmp_path / "sheet.xlsx")
    assert said(read_file(tmp_path / "sheet.xlsx")) == [("Ada Oka", "woda")]


def test_every_question_counts_however_it_is_worded(read):
    questions = ["Osmosis", "Time dilation", "Pick [Row 1]", "Why?", "Part A - Why?", "x" * 300]
    answers = ["a?", "b", "c", "d", "e", "f"]
    for rows in (
        google(questions, [(ADA[0], *answers)], "ja"),
        google(questions, [(ADA[0], *answers)], "ja", [1] * 6),
        microsoft(questions, [(*ADA, *answers)], "ja", is_quiz=False),
        microsoft(questions, [(*ADA, *answers)], "ja"),
    ):
        rows[0] = [header[:255] if "ID" in rows[0] else header for header in rows[0]]
        assert [one.text for one in read(rows).answers] == answers


def test_an_anonymous_form_joins_nobody(read):
    records = read(microsoft(["Why?"], [("anonym", "", "a"), ("anonym", "", "b")], "de"))
    assert said(records) == [("1", "a"), ("2", "b")]
    assert {one.student.email for one in records.answers} == {""}
    assert "anonymous" in records.warnings[0]


def test_a_form_that_only_some_signed_in_to(read):
    responses = [(*ADA, "Ada", "a"), (*NOBODY, "Ben Li", "b"), (*NOBODY, "", "c")]
    rows = microsoft(["Name", "Why?"], responses)
    rows[0][8] = "Name2"
    assert said(read(rows)) == [("ada@x.org", "a"), ("Ben Li", "b"), ("Row 3", "c")]


def test_a_mistyped_student_number_does_not_split_an_account(read):
    rows = microsoft(["Student number", "Why?"], [(*ADA, "1001", "one"), (*ADA, "101", "two")])
    records = read(rows, Repeats.LAST)
    assert said(records) == [("ada@x.org", "two")]
    assert "Not taken for questions: Student number." in records.warnings


@pytest.mark.parametrize(
    ("cell", "files"),
    [
        ("https://drive.google.com/open?id=1a, https://drive.google.com/open?id=1b", 2),
        ("https://drive.google.com/u/0/open?usp=forms_web&id=1a;https://drive.google.com/x", 2),
        ("https://uni-my.sharepoint.com/personal/t/Apps/Microsoft%20Forms/Essay_Ada Oka.docx", 1),
        ("I cite https://docs.google.com/document/d/1a", 0),
        ("https://docs.google.com/document/d/1a says so", 0),
        ("https://example.org/", 0),
    ],
)
def test_a_link_to_an_upload_is_flagged(read, cell, files):
    (answer,) = read(google(["Why?"], [(ADA[0], cell)])).answers
    assert (answer.text, answer.is_readable) == (("", False) if files else (cell, True))
    assert len(answer.documents) == files


@pytest.mark.parametrize("lead", [[], ["Timestamp"]], ids=["plain", "form"])
@pytest.mark.parametrize(
    "header",
    [
        "What is your name?",
        "What's your name? *",
        "1. Please enter your full name (first and last)",
        "First and last name",
        "Mikä on nimesi?",
        "Wie heißt du?",
        "Vor- und Nachname",
        "¿Cómo te llamas?",
        "Nom et prénom",
        "Adınız Soyadınız",
        "Как вас зовут?",
        "お名前を入力してください",
        "Vardas ir pavardė",
    ],
)
def test_a_name_that_is_asked_for(read, lead, header):
    times = ["3/4/2026 9:10:00"] * len(lead)
    rows = [[*lead, header, "Why?"], [*times, "Ada Oka", "a"], [*times, "Ben Li", "b"]]
    assert said(read(rows)) == [("Ada Oka", "a"), ("Ben Li", "b")]


@pytest.mark.parametrize("lead", [[], ["Timestamp"]], ids=["plain", "form"])
@pytest.mark.parametrize(
    "header",
    [
        "Name the capital of Peru",
        "Who wrote Hamlet?",
        "Name a poet",
        "What is a name?",
        "What is email?",
        "What is your name? (2 points)",
        "¿Quién escribió Hamlet?",
    ],
)
def test_a_question_whose_answers_are_names(read, lead, header):
    times = ["3/4/2026 9:10:00"] * len(lead)
    rows = [[*lead, header, "Why?"], [*times, "Kit Marlowe", "a"], [*times, "Ben Jonson", "b"]]
    assert said(read(rows))[:2] == [("Row 1", "Kit Marlowe"), ("Row 2", "Ben Jonson")]


@pytest.mark.parametrize(
    ("headers", "cells", "student"),
    [
        (["What is your student ID?", "Your name"], ["007", "Ada"], ("007", "Ada", "")),
        (["Your school e-mail address"], ["a@x.org"], ("a@x.org", "", "a@x.org")),
        (["Nom", "Prénom", "Classe"], ["Oka", "Ada", "3B"], ("Ada Oka", "Ada Oka", "")),
        (["Nombre", "Apellidos"], ["Ada", "Oka"], ("Ada Oka", "Ada Oka", "")),
    ],
)
def test_other_parts_of_an_identity(read, headers, cells, student):
    for lead, time in (([], []), (["Horodateur"], ["04/03/2026 09:10:00"])):
        (answer,) = read([[*lead, *headers, "Why?"], [*time, *cells, "a"]]).answers
        assert (answer.student.key, answer.student.name, answer.student.email) == student


def test_a_language_test_may_ask_for_a_name(read):
    question = "¿Cómo te llamas?"
    assert asked(read([["student", question], ["ada", "Me llamo Ada"]])) == [question]
    assert asked(read(google([question], [(ADA[0], "Me llamo Ada")], worths=[1]))) == [question]


def test_a_timestamped_table_with_a_row_per_answer_is_no_form(read):
    rows = [["Timestamp", "student", "question", "answer"]]
    rows += [["2026-03-04 09:10", "ada", question, "a"] for question in ("Why?", "How?")]
    assert (read(rows).source, asked(read(rows))) == ("", ["Why?", "How?"])
