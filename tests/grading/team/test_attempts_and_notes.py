"""Graders' pages when a student has several attempts, and the question's note for graders."""

from decimal import Decimal

import pytest
from django.urls import reverse

from essaygrade.answers.records import (
    AnswerRecord,
    ClassRecords,
    Kind,
    QuestionRecord,
    StudentRecord,
)
from essaygrade.grading.decisions.marks import mark_answers, mark_group
from essaygrade.grading.uploads.importing import import_class
from tests.support.clients import panel
from tests.support.clients.essay_grader import Grader
from tests.support.clients.pages import html, question_url, run_queued_jobs, text_of
from tests.support.samples import classes

NOTE = "Accept <b>tilt</b>.\nIgnore spelling."


@pytest.fixture
def questions(instructor, course):
    """Ada has two attempts, and Ben has one."""
    short, essays = classes.GROUPED_ANSWERS, classes.CARS_ESSAYS
    given = [
        ("Ada", 1, short["cy"], essays["ada"]),
        ("Ada", 2, short["eli"], essays["ben"]),
        ("Ben", 1, short["ada"], essays["cy"]),
    ]
    records = ClassRecords(
        [
            QuestionRecord("q", "Q1", classes.SEASONS, Kind.SHORT, Decimal(2)),
            QuestionRecord("e", "Q2", classes.CARS, Kind.ESSAY, Decimal(5)),
        ],
        [
            AnswerRecord(StudentRecord(name, name), key, text, attempt=attempt)
            for name, attempt, *texts in given
            for key, text in zip("qe", texts, strict=True)
        ],
    )
    assessment = course.assessments.create(title="Quiz", counting="highest")
    import_class(instructor, assessment, records)
    assessment.questions.update(note=NOTE)
    run_queued_jobs()
    return assessment.questions.all()


def test_each_attempt_is_named_counted_and_marked_apart(questions, teacher, instructor):
    quiz, essay = questions
    codes = sorted(text_of(one) for one in panel.page(teacher, quiz).select("a.history"))
    first, second = (one for one in codes if "attempt" in one)
    assert (len(codes), first.replace("attempt 1", "attempt 2")) == (3, second)

    grader = Grader(teacher, essay)
    rows = [text_of(one) for one in grader.open("essays").select(".matrix tbody th")]
    assert rows == ["Ada, attempt 1", "Ada, attempt 2", "Ben"]
    meter = grader.cluster("exhaust").select_one(".meter")
    assert (text_of(meter), meter.progress["value"]) == ("2 students", "3")

    earlier, later = essay.answers.filter(student__key="Ada").order_by("attempt")
    grader.post("mark-essay", earlier.pk, action="save", points="4")
    history = grader.open("history", later.pk)
    assert "History of the answer by Ada, attempt 2" in history.text
    assert [text_of(one) for one in history.select(".version .standing")] == ["Ungraded"]
    assert "1 of 3 marked" in history.text

    adas = quiz.answers.filter(student__key="Ada").values_list("pk", flat=True)
    mark_answers(instructor, quiz, adas, Decimal(0))
    assert "No two students" in panel.page(teacher, quiz, "report").text


def test_the_note_for_graders_is_beside_either_kind_of_question(questions, teacher, instructor):
    quiz, essay = questions
    mark_group(instructor, quiz, [quiz.answers.first().pk], [], Decimal(1))
    audit = reverse("audit-draw", args=[quiz.assessment.course_id, quiz.assessment_id])
    for page in (
        teacher.get(question_url("guided", quiz)),
        teacher.get(question_url("essay", essay, essay.answers.first().pk)),
        teacher.post(audit, follow=True),
    ):
        assert html(page).select_one(".graders-note").text == f"Note for graders {NOTE}"
