import csv
import io
import re
from decimal import Decimal

import openpyxl
import pytest
from django.urls import reverse

from essaygrade.answers import spreadsheets
from essaygrade.answers.models import Assessment
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.release.results import results_of
from ml.datasets.csv_rows import csv_rows
from tests.support.clients.pages import UploadPage, exported
from tests.support.samples.classes import as_csv, class_csv


def sheet(client, assessment):
    response = client.get(reverse("marks-xlsx", args=[assessment.course_id, assessment.pk]))
    return openpyxl.load_workbook(io.BytesIO(response.content)).active


def test_a_row_per_student_and_no_total_until_it_is_whole(teacher, instructor, load):
    rows = [["007", "Väinö", "a", "x"], ["007", "Väinö", "b", "y"], ["2", "Ben", "a", "z"]]
    rows += [["2", "Ben", "b", ""], ["3", "Cy", "b", "w"]]
    second = load(as_csv([["student id", "name", "question id", "answer"], *rows]))
    first = second.assessment.questions.first()
    mark_answers(
        instructor, first, first.answers.values_list("pk", flat=True), Decimal("0.1"), "Hm"
    )
    marked = second.answers.exclude(text="").values_list("pk", flat=True)
    mark_answers(instructor, second, marked, Decimal("0.2"))

    read = "read individually"
    expected = [
        (
            "Student",
            "Name",
            "Email",
            "Total",
            "Out of",
            "Note",
            "a points",
            "a feedback",
            "a status",
        )
        + ("b points", "b feedback", "b status"),
        ("007", "Väinö", None, 0.3, 2, None, 0.1, "Hm", read, 0.2, None, read),
        ("2", "Ben", None, None, 2, None, 0.1, "Hm", read, None, None, "ungraded"),
        ("3", "Cy", None, 0.2, 1, "No row in the upload for a", None, None, None, 0.2, None, read),
    ]
    assert list(sheet(teacher, first.assessment).values) == expected
    as_text = [["" if cell is None else str(cell) for cell in row] for row in expected[1:]]
    assert [list(row.values()) for row in exported(teacher, first.assessment).values()] == as_text


def test_text_stays_text_in_spreadsheets_and_headers(teacher, instructor, load):
    question = load(class_csv("Why?", {"=1+1": "So."}))
    mark_answers(instructor, question, [question.answers.get().pk], Decimal(1), "@SUM(A1)\x07")
    Assessment.objects.update(title='Koe "ä"\r\nX-Evil: 1')

    assert exported(teacher, question.assessment)["'=1+1"]["Q1 feedback"].startswith("'@SUM")
    cells = sheet(teacher, question.assessment)[2]
    assert [(cells[n].value, cells[n].data_type) for n in (0, 7)] == [
        ("=1+1", "s"),
        ("@SUM(A1) ", "s"),
    ]
    response = teacher.get(
        reverse("marks-csv", args=[question.assessment.course_id, question.assessment_id])
    )
    assert response["Content-Disposition"].endswith("koe-%C3%A4-x-evil-1-marks.csv")


def test_the_results_of_more_students_than_sqlite_can_list_in_one_condition(teacher, course):
    assert UploadPage(teacher, course, class_csv("Why?", dict.fromkeys(range(1100), "So."))).store()
    assert len(results_of(Assessment.objects.get())) == 1100


@pytest.mark.parametrize(
    "text", ["a;=4+4;", "one\n=3+3", 'a;"=4+4"', "a\t@SUM(1)", "x; -1;+2", "a;'=1", "'-5", "a - b"]
)
def test_no_separator_makes_a_formula_and_a_reader_gets_the_text_back(text, tmp_path):
    content = spreadsheets.as_csv(iter([["id", "text"], ["1", text]]))
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(content.decode("utf-8-sig")), delimiter=separator)
        assert not [cell for row in rows for cell in row if re.match(r'[" ]*[-=+@]', cell)]
    (path := tmp_path / "table.csv").write_bytes(content)
    assert csv_rows(path, ["id", "text"])[2]["text"] == text
