import datetime
import io
import unicodedata
import zipfile
from decimal import Decimal

import openpyxl
import pytest

from essaygrade.answers.points import parse_points
from essaygrade.answers.readers import Repeats, UnreadableFile, read_file
from tests.support.samples.classes import as_csv, shared_file

HEADER = ["student", "question", "answer", "score"]
ROWS = [
    ["Väinö", "Why?", 'Heat, light; and "more"\nof it', "2"],
    ["007", "Why?", "", "0"],
    ["Väinö", "How?", "NA", "1"],
]
EXPECTED = [(student, question, text) for student, question, text, _ in ROWS]
CLEAN = as_csv([HEADER, *ROWS])


def as_xlsx(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def as_zip(name):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(name, "<broken")
    return content.getvalue()


@pytest.fixture
def records(tmp_path):
    def records(content, name="class.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(tmp_path / name, **options)

    return records


def triples(records):
    names = {question.key: question.name for question in records.questions}
    return [(one.student.key, names[one.question_key], one.text) for one in records.answers]


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": as_csv([HEADER, *ROWS], delimiter=";"),
    "tabs": as_csv([HEADER, *ROWS], delimiter="\t"),
    "separator line": b"sep=;\r\n" + as_csv([HEADER, *ROWS], delimiter=";"),
    "byte-order mark": CLEAN.decode().encode("utf-8-sig"),
    "utf-16": CLEAN.decode().encode("utf-16"),
    "windows-1252": CLEAN.decode().encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN.decode()).encode(),
    "crlf inside cells": CLEAN.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"),
    "header case": as_csv([[" STUDENT ", "Question", "Answer:", "Score"], *ROWS]),
    "finnish headers": as_csv([["Opiskelija", "Kysymys", "Vastaus", "Pisteet"], *ROWS]),
    "title": as_csv([["Quiz 1, spring"], ["Course:", "Biology"], [], HEADER, *ROWS]),
    "title that is a column name": as_csv([["Answers"], HEADER, *ROWS]),
    "empty rows": as_csv([[], HEADER, ["", "", "", ""], *ROWS[:2], [], ROWS[2], []]),
    "empty columns": as_csv([["", *row, ""] for row in [HEADER, *ROWS]]),
    "other order": as_csv([row[::-1] for row in [HEADER, *ROWS]]),
    "header repeated": as_csv([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "total row": as_csv([HEADER, *ROWS, ["Total", "", "", "3"]]),
    "code fence": b"```csv\n" + CLEAN + b"```\n",
    "workbook": as_xlsx(Sheet=[["Quiz 1"], [], HEADER, *ROWS]),
    "workbook with a cover": as_xlsx(Notes=[["Exported today"], ["by me"]], Data=[HEADER, *ROWS]),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_however_it_was_saved_a_file_reads_the_same(records, content):
    assert triples(records(content)) == EXPECTED


def test_grades_are_ignored_and_the_user_is_told(records):
    read = records(CLEAN)
    assert [answer.points for answer in read.answers] == [None] * 3
    assert read.warnings[-1] == "Ignored columns: score."


def test_a_missing_row_is_pointed_out(records):
    assert records(CLEAN).warnings[0].startswith("1 of 2 students lack a row")


@pytest.mark.parametrize("header", ["Timestamp,What is brine?,Why?", "Name,What is brine?,Why?"])
def test_a_students_row_is_not_taken_for_the_header(records, header):
    assert len(records(f"{header}\nAda,salty,a\nMax,solution,b\nCy,water,c\n").answers) == 6


def test_a_caption_that_asks_the_question_is_not_the_header(records):
    read = records("Question:,Why is it so?\nName,Why?\nAda,heat\n")
    assert triples(read) == [("Ada", "Why?", "heat")]
    assert "above the header" in read.warnings[0]


def test_headers_that_differ_only_in_points_are_two_questions(records):
    read = records("name,Explain (2 points),Explain (3 points),Mood (0 points)\nAda,a,b,c\n")
    assert [question.max_points for question in read.questions] == [2, 3, 1]
    assert "Q3 is worth no points" in read.warnings[0]


@pytest.mark.parametrize("repeats", [one for one in Repeats if not one.keeps_all])
def test_a_blank_never_replaces_an_answer(records, repeats):
    read = records("name,Why?,How?\nAda,heat,\nada,,slow\n", repeats=repeats)
    assert triples(read) == [("Ada", "Why?", "heat"), ("Ada", "How?", "slow")]


def test_a_row_per_student(records):
    read = records(
        "Timestamp,Email,Name,Why is ice slippery? (3 points),Q2,Q2 points,Define social class\n"
        "1.2.2026,Ada@X.org,Ada,Water film,42,1,Rank\n"
        "1.2.2026,ben@x.org,Ben,,7,0\n"
    )
    assert [(q.label, q.text, q.max_points) for q in read.questions] == [
        ("Q1", "Why is ice slippery?", 3),
        ("Q2", "", 1),
        ("Q3", "Define social class", 1),
    ]
    assert [(a.student.key, a.student.name, a.text) for a in read.answers] == [
        (key, name, text)
        for texts in (("Water film", ""), ("42", "7"), ("Rank", ""))
        for key, name, text in zip(("ada@x.org", "ben@x.org"), ("Ada", "Ben"), texts, strict=True)
    ]


def test_a_stray_column_beside_questions_is_not_one(records):
    read = records("name,Why?,Tutor\nAda,heat,Ms Li\n")
    assert (triples(read), read.warnings) == (
        [("Ada", "Why?", "heat")],
        ["Ignored columns: Tutor."],
    )


def test_numbered_columns_belong_together_and_shuffled_questions_are_found_by_text(records):
    read = records(
        "First name,Last name,Question 1,Response 1,Right answer 1,Question 2,Response 2,"
        "Right answer 2\n"
        "Ada,Oka,Why?,heat,-,Who?,me,you ||| them\n"
        "Ben,Li,Who?,-,you,Why?,light,-\n"
    )
    assert sorted(triples(read)) == [
        ("Ada Oka", "Who?", "me"),
        ("Ada Oka", "Why?", "heat"),
        ("Ben Li", "Who?", ""),
        ("Ben Li", "Why?", "light"),
    ]
    assert [question.references for question in read.questions] == [(), ("you", "them")]


def test_a_dash_is_an_answer_outside_moodle(records):
    assert triples(records("student,Sign of the slope?\nada,-\n"))[0][2] == "-"


def test_a_row_number_does_not_split_a_student(records):
    read = records("id,name,question,answer\n1,Ada,Why?,a\n2,Ada,How?,b\n")
    assert {answer.student.key for answer in read.answers} == {"Ada"}


def test_an_id_tells_namesakes_apart(records):
    read = records("id,name,answer\n1,Ada,a\n2,Ada,b\n")
    assert [answer.student.key for answer in read.answers] == ["1", "2"]


def test_nameless_rows_are_numbered(records):
    read = records("answer\nfirst\nsecond, with a comma\n")
    assert [(student, text) for student, _, text in triples(read)] == [
        ("Row 1", "first"),
        ("Row 2", "second, with a comma"),
    ]
    assert "numbered by row" in read.warnings[0]


def test_long_answers_are_taken_for_essays(records):
    read = records(as_csv([["student", "Why?", "Discuss?"], ["ada", "short", "word " * 200]]))
    assert [(q.kind, q.max_points) for q in read.questions] == [("short", 1), ("essay", 10)]


def test_workbook_cells_read_as_they_are_shown(records):
    values = [100, 0.1 + 0.2, True, datetime.datetime(2026, 1, 2), "=mc^2", "a_x000D_\nb"]
    read = records(as_xlsx(Sheet=[["student", "answer"], *enumerate(values, 1)]))
    expected = ["100", "0.3", "TRUE", "2026-01-02", "=mc^2", "a\nb"]
    assert [answer.text for answer in read.answers] == expected


@pytest.mark.parametrize(("repeats", "kept"), [(Repeats.FIRST, "one"), (Repeats.LAST, "two")])
def test_a_second_attempt_can_be_chosen(records, repeats, kept):
    read = records("student,answer\nada,one\nada,two\n", repeats=repeats)
    assert [answer.text for answer in read.answers] == [kept]


REFUSED = {
    "empty": (b"", "It is empty"),
    "only separators": (b",,\n,,\n", "It is empty"),
    "only a header": (b"student,answer\n", "header but no answers"),
    "pdf": (b"%PDF-1.7\n", "It is a PDF"),
    "image": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a table"),
    "document": (as_zip("word/document.xml"), "not a spreadsheet"),
    "damaged workbook": (as_zip("xl/workbook.xml"), "damaged"),
    "cut workbook": (as_xlsx(Sheet=[HEADER])[:500], "damaged"),
    "a roster": (b"name,email\nAda,a@x.org\n", "No column holds answers"),
    "no header": (b"Ada,the water dries up in the sun\nBen,it boils\n", "No column holds answers"),
    "open quote": (b'student,answer\nada,ok\nben,"cut\ncy,ok\n', "Row 3 has a quotation mark"),
    "bare comma": (b"student,answer\nada,heat, light\n", "Row 2 has more cells"),
    "two attempts": (b"student,answer\nada,one\nada,two\n", "row 2 and row 3"),
    "no student": (b"student,answer\nada,one\n,two\n", "Row 3 has an answer but names no student"),
    "no question": (b"student,question,answer\na,X?,1\na,Y?,2\nb,,3\n", "names no question"),
    "one id, two texts": (b"id,qid,question,answer\na,1,X?,1\nb,1,Y?,2\n", "another text"),
    "one id, two people": (b"student id,name,qid,answer\n7,Ada,1,a\n7,Ben,2,b\n", "Ben in row 3"),
    "negative maximum": (b"student,max points,answer\na,-1,1\n", "negative maximum"),
    "bad maximum": (b"student,max points,answer\na,many,1\n", "Row 2, column “max points”: “many”"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause(records, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        records(content)


@pytest.mark.parametrize(("typed", "points"), [("1,5", "1.5"), (" .5", "0.5"), ("2.00000", "2")])
def test_points_as_typed(typed, points):
    assert parse_points(typed) == Decimal(points)


@pytest.mark.parametrize("typed", ["1,000", "0.333", "NaN", "1e3", "1/2", "999999"])
def test_doubtful_points_are_refused(typed):
    with pytest.raises(ValueError, match="not a number of points"):
        parse_points(typed)


@pytest.mark.parametrize(
    ("name", "questions", "answers", "kind"),
    [
        ("data/short-answers/scientsbank/train.csv", 135, 4969, "short"),
        ("data/essays/ellipse/distance-learning.csv", 1, 192, "essay"),
        ("lms/moodle-exports/quiz-responses.xlsx", 2, 6, "short"),
    ],
)
def test_real_files(name, questions, answers, kind):
    read = read_file(shared_file(name))
    assert (len(read.questions), len(read.answers)) == (questions, answers)
    assert {question.kind for question in read.questions} == {kind}
