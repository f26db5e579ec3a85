from decimal import Decimal

import pytest
from django.urls import reverse

from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.courses.models import Student
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.models import Mark
from essaygrade.jobs.models import Job
from tests.support.clients.pages import UploadPage, exported, question_url, run_queued_jobs
from tests.support.samples.classes import SEASONS, SEASONS_ANSWERS, class_csv

WIDE = b"Name,Why?,How?,Grade\nAda,heat,slowly,2\nBen,light,,0\n"
GRADED = b"student;answer;score;comment\nada;heat;1,5;Almost\nben;light;3;\ncy;dark;;\n"


def counts():
    return [model.objects.count() for model in (Assessment, Question, Student, Answer, Mark, Job)]


def test_the_preview_stores_nothing(teacher, course):
    page = UploadPage(teacher, course, WIDE)
    assert "4 new answers · 2 students" in page.text
    assert "Ada: heat" in page.text
    assert counts() == [0] * 6


def test_the_instructor_sets_each_question_or_skips_it(teacher, course):
    page = UploadPage(teacher, course, WIDE, "Week 1.csv")
    page.change({page.field(0, "references"): "Sun ||| Heat", page.field(0, "max_points"): "2,5"})
    page.change({page.field(1, "include"): []})
    assert page.store({page.field(0, "kind"): "essay", page.field(0, "text"): "Why so?"})
    question = Question.objects.get()
    assert (question.kind, question.text, question.max_points) == (
        "essay",
        "Why so?",
        Decimal("2.5"),
    )
    assert (question.references, question.assessment.title) == (["Sun", "Heat"], "Week 1")
    assert counts() == [1, 1, 2, 2, 0, 1]


def test_columns_that_are_not_recognised_can_be_mapped_and_are_remembered(teacher, course):
    content = b"kuka,mita\nada,heat\n"
    page = UploadPage(teacher, course, content)
    assert "No column holds answers" in page.text
    assert page.map("kuka", "student_id").map("mita", "answer").store()
    assert "0 new answers, 1 already here" in UploadPage(teacher, course, content).text


def test_mapped_grades_become_imported_marks(teacher, course):
    assert (
        UploadPage(teacher, course, GRADED)
        .map("score", "points")
        .map("comment", "feedback")
        .store()
    )
    rows = exported(teacher, Assessment.objects.get())
    assert [list(row.values())[3:] for row in rows.values()] == [
        ["1.5", "3", "", "1.5", "Almost", "imported"],
        ["3", "3", "", "3", "", "imported"],
        ["", "3", "", "", "", "ungraded"],
    ]


def test_imported_grades_never_replace_a_mark(teacher, instructor, course, load):
    question = load(b"student;max;answer\nada;3;heat\nben;3;light\n")
    mark_answers(instructor, question, [question.answers.first().pk], Decimal(0))
    assert UploadPage(teacher, course, GRADED).map("score", "points").store()
    assert "left out 1 mark" in teacher.get("/").text
    assert [row["Total"] for row in exported(teacher, question.assessment).values()] == [
        "0",
        "3",
        "",
    ]


@pytest.mark.parametrize(
    ("maximum", "cause"),
    [("2", "In row 3, 3 points is outside"), ("0", "must be above zero"), ("x", "not a number")],
)
def test_a_refused_import_stores_nothing_and_keeps_what_was_typed(teacher, course, maximum, cause):
    page = UploadPage(teacher, course, GRADED).map("score", "points")
    assert not page.store({page.field(0, "max_points"): maximum, page.field(0, "text"): "Typed"})
    assert cause in page.text
    assert "Typed" in page.text
    assert counts() == [0] * 6


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "It is empty"), (b"%PDF-1.4", "It is a PDF"), (WIDE, "the preview")],
)
def test_a_bad_or_unpreviewed_file_stores_nothing(teacher, course, content, cause):
    assert cause in UploadPage(teacher, course, content, action="import").text
    assert counts() == [0] * 6


def test_uploading_again_changes_nothing(teacher, course):
    first = UploadPage(teacher, course, WIDE)
    assert first.store({first.field(1, "include"): [], first.field(0, "text"): "Edited"})
    run_queued_jobs()
    before = counts()
    assert UploadPage(teacher, course, WIDE.replace(b",", b";"), "renamed (1).csv").store()
    assert counts() == before
    assert Question.objects.get().text == "Edited"


def test_another_quiz_with_the_same_headers_is_another_assessment(load):
    load(b"student,Response 1\nada,heat\nben,light\n")
    load(b"student,Response 1\nada,Paris\nben,Rome\n")
    assert [one.title for one in Assessment.objects.all()] == ["class", "class (2)"]


def test_a_file_of_late_work_adds_to_the_chosen_assessment(teacher, course, quiz):
    late = class_csv(SEASONS, {"late": "Tilt.", "ada": ""})
    assert (
        "“class” has the same questions"
        in UploadPage(teacher, course, class_csv(SEASONS, {"x": "y"})).text
    )
    assert "right file" in UploadPage(teacher, course, WIDE, opened_from=quiz.assessment_id).text
    page = UploadPage(teacher, course, late, opened_from=quiz.assessment_id)
    assert "1 new answer, 1 left out" in page.text
    assert page.store()
    assert quiz.current_answers().count() == 9
    assert quiz.current_answers().get(student__key="ada").text == SEASONS_ANSWERS["ada"]


@pytest.mark.parametrize(("choice", "total"), [("keep", "2"), ("replace", "")])
def test_superseding_a_marked_answer_asks_first(teacher, instructor, course, quiz, choice, total):
    marked = quiz.answers.get(student__key="ada")
    mark_answers(instructor, quiz, [marked.pk], Decimal(2))
    page = UploadPage(
        teacher, course, class_csv(SEASONS, SEASONS_ANSWERS | {"ada": "New", "cy": "New"})
    )
    assert "changes 1 answer that you have graded: ada" in page.text
    assert not page.store()
    assert quiz.answers.count() == 8

    assert page.store({"graded": choice})
    assert exported(teacher, quiz.assessment)["ada"]["Total"] == total
    assert quiz.current_answers().get(student__key="cy").version == 2
    marked.refresh_from_db()
    assert (marked.text, marked.marks.get().points) == (SEASONS_ANSWERS["ada"], 2)


def test_the_older_file_undoes_a_resubmission_only_if_asked_to(teacher, course, quiz, load):
    load(class_csv(SEASONS, SEASONS_ANSWERS | {"ada": "New"}))
    load(class_csv(SEASONS, SEASONS_ANSWERS))
    assert quiz.current_answers().get(student__key="ada").text == "New"
    assert UploadPage(teacher, course, class_csv(SEASONS, SEASONS_ANSWERS)).store(
        {"outdated": "on"}
    )
    assert quiz.current_answers().get(student__key="ada").version == 3


def test_a_reused_id_never_gives_an_answer_to_someone_else(teacher, course, load):
    question = load(b"ID,Email,Name,Why?\n1,ada@x.org,Ada,heat\n2,ben@x.org,Ben,light\n")
    late = b"ID,Email,Name,Why?\n1,cy@x.org,Cy,dark\n2,ben@x.org,Ben,light\n"
    page = UploadPage(teacher, course, late, opened_from=question.assessment_id)
    assert "“1” is Cy, but in this assessment it is Ada" in page.text
    assert not page.store()
    assert page.map("ID", "ignored").store()
    stored = [(answer.student.name, answer.text) for answer in question.answers.all()]
    assert stored == [("Ada", "heat"), ("Ben", "light"), ("Cy", "dark")]


def test_a_shared_email_does_not_make_two_students_one(teacher, course, load):
    question = load(b"student id,email,name,Why?\n1,home@x.org,Ada,heat\n")
    late = b"student id,email,name,Why?\n2,home@x.org,Ben,light\n"
    assert UploadPage(teacher, course, late, opened_from=question.assessment_id).store()
    stored = [(answer.student.name, answer.text) for answer in question.current_answers()]
    assert stored == [("Ada", "heat"), ("Ben", "light")]


def test_next_weeks_quiz_is_not_taken_for_this_weeks(teacher, course, load):
    first = load(b"student,qid,question,answer\nada,1,Is ice cold?,yes\n")
    second = b"student,qid,question,answer\nada,1,Is fire cold?,yes\n"
    page = UploadPage(teacher, course, second, opened_from=first.assessment_id)
    assert "In this file the question is “Is fire cold?”" in page.text
    assert load(second).assessment != first.assessment


def test_a_reworded_header_is_not_imported_twice_and_a_question_can_be_deleted(
    teacher, course, load
):
    question = load(WIDE)
    page = UploadPage(teacher, course, WIDE.replace(b"Why?", b"Why so?"))
    assert "already here, under “Why?”" in page.text
    assert page.store()
    assert Question.objects.count() == 2
    teacher.post(question_url("delete-question", question))
    assert UploadPage(teacher, course, WIDE).store()
    assert [one.text for one in Question.objects.all()] == ["Why?"]


def test_points_go_to_the_question_before_them_whatever_digits_it_has(teacher, course):
    content = b"name,What is 2+2?,Points 1,What is 1+1?,Points 2\nAda,4,1,3,0\n"
    page = UploadPage(teacher, course, content).map("Points 1", "points").map("Points 2", "points")
    assert "maximum is taken from its best mark" in page.text
    assert page.store()
    assert list(Mark.objects.values_list("answer__text", "points")) == [("4", 1), ("3", 0)]


def test_deleting_an_assessment_asks_first_and_leaves_the_others(teacher, instructor, quiz, essay):
    mark_answers(instructor, quiz, [quiz.answers.first().pk], Decimal(2))
    url = reverse("delete-assessment", args=[quiz.assessment.course_id, quiz.assessment_id])
    assert "removes 8 answers and 1 mark" in teacher.get(url).content.decode()
    teacher.post(url)
    assert counts()[:5] == [1, 1, 6, 6, 0]
