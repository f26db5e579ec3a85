from decimal import Decimal

import pytest

from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.answers.records import AnswerRecord, ClassRecords, DocumentRecord, StudentRecord
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.uploads.importing import import_class
from essaygrade.grading.web.forms import QuestionForm
from tests.support.clients.pages import UploadPage, exported
from tests.support.samples.classes import as_csv
from tests.support.samples.documents import as_docx, as_zip
from tests.support.samples.exports import attempt, online_text, responses_report, worksheet

WORKSHEET = worksheet(
    {"Ada Oka": "Heat rises.So it goes.", "Ben Li": "", "Cy Day": "See my notes."}
)
ZIP = as_zip(
    {
        "Ada Oka_1_assignsubmission_onlinetext/onlinetext.html": online_text(
            "<p>Heat <b>rises</b>.</p><p>So it goes.</p>"
        ),
        "Ben Li_2_assignsubmission_file/essay.docx": as_docx("Light is a wave."),
        "Cy Day_3_assignsubmission_onlinetext/onlinetext.html": online_text("See my notes."),
        "Cy Day_3_assignsubmission_file/notes.txt": "Dark is cold.",
    }
)
WHOLE = ["Heat rises.\n\nSo it goes.", "Light is a wave.", "See my notes.\n\nDark is cold."]


def texts():
    return [answer.text for answer in Answer.objects.filter(is_current=True)]


def report(*attempts, **options):
    return as_csv(responses_report(*attempts, **options))


@pytest.mark.parametrize("latest", [{}, {"outdated": "on"}])
def test_a_worksheet_adds_emails_to_a_zip_and_takes_nothing_away(teacher, course, latest):
    assert UploadPage(teacher, course, ZIP, "a.zip").store()
    page = UploadPage(teacher, course, WORKSHEET)
    assert "0 new answers, 3 already here" in page.text
    assert page.store(latest)
    assert (texts(), Answer.objects.count()) == (WHOLE, 3)
    assert exported(teacher, Assessment.objects.get())["Participant 2"]["Email"] == "ben@x.org"


def test_a_zip_completes_a_worksheet(teacher, course):
    page = UploadPage(teacher, course, WORKSHEET)
    assert "Ben Li, Submitted files: A worksheet holds online text only" in page.text
    assert "blank" not in page.page.select_one(".question-choice").get_text()
    assert page.store()
    assert UploadPage(teacher, course, ZIP, "a.zip").store()
    assert (texts(), Assessment.objects.count()) == (WHOLE, 1)


def test_better_paragraphs_never_cost_a_mark(teacher, instructor, course):
    assert UploadPage(teacher, course, WORKSHEET).store()
    question = Question.objects.get()
    mark_answers(instructor, question, [question.answers.first().pk], Decimal(17))
    assert UploadPage(teacher, course, ZIP, "a.zip").store({"graded": "replace"})
    assert exported(teacher, question.assessment)["Participant 1"]["Total"] == "17"


def test_a_worksheets_new_text_replaces_text_but_not_files(teacher, course):
    assert UploadPage(teacher, course, ZIP, "a.zip").store()
    later = worksheet({"Ada Oka": "Heat rises.", "Ben Li": "", "Cy Day": "Now with a typo."})
    page = UploadPage(teacher, course, later, opened_from=Assessment.objects.get().pk)
    assert "1 changed, 1 already here, 1 left out" in page.text


def test_another_assignments_files_are_another_assessment(teacher, course):
    assert UploadPage(teacher, course, ZIP, "a.zip").store()
    assert UploadPage(
        teacher, course, worksheet({"Ada Oka": "On a new topic.", "Ben Li": ""})
    ).store()
    assert Assessment.objects.count() == 2
    assert "same questions" not in UploadPage(teacher, course, {"Dee.txt": b"New."}).text


def imported(instructor, question, record):
    settings = QuestionForm.for_stored(question).record
    records = ClassRecords([settings], [record])
    return import_class(instructor, question.assessment, records, trust_outdated=True)


def test_a_file_that_failed_to_download_does_not_replace_itself(teacher, instructor, course):
    assert UploadPage(teacher, course, ZIP, "a.zip").store()
    failed = (DocumentRecord("notes.txt", b"", problem="It could not be downloaded."),)
    record = AnswerRecord(
        StudentRecord("Participant 3"), "submission", WHOLE[2][:13], documents=failed
    )
    assert imported(instructor, Question.objects.get(), record).replaced == 0
    assert texts() == WHOLE


def test_a_name_run_together_in_canvass_zip_is_the_same_student(teacher, instructor, course):
    assert UploadPage(teacher, course, as_zip({"okaforadaeze_11_9_a.txt": "A."}), "a.zip").store()
    record = AnswerRecord(StudentRecord("11", "Ada Okafor"), "submission", "B.")
    assert imported(instructor, Question.objects.get(), record).replaced == 1


def test_a_report_without_question_text_is_imported_only_if_the_order_was_fixed(teacher, course):
    page = UploadPage(teacher, course, report(attempt("Ada Oka", ("", "heat", "")), parts=[1]))
    assert not page.store()
    assert "Say whether the quiz's questions were shuffled" in page.text
    assert not page.store({"order": "random"})
    assert "tick “question text”" in page.text and not Assessment.objects.exists()
    assert page.change({"order": "fixed"}).store()
    assert texts() == ["heat"]


def test_multiple_choice_starts_unticked_and_lookalikes_are_skipped_at_once(teacher, course):
    rows = [
        attempt(f"S{n} Li", ("Pick: a; b", "a", "b"), ("Sum?", "4", "4"), ("Why?", f"as {n}", "-"))
        for n in range(6)
    ]
    page = UploadPage(teacher, course, report(*rows))
    assert "12 new answers" in page.text
    assert page.change({"action": "skip-choices"}).store()
    assert [question.text for question in Question.objects.all()] == ["Why?"]


@pytest.mark.parametrize(("choice", "out_of"), [("withdraw", "2"), ("keep", "3")])
def test_a_later_attempt_that_drew_other_questions_asks_about_the_old_ones(
    teacher, course, choice, out_of
):
    first = attempt("Ada Oka", ("Why?", "heat", "-"), ("Who?", "me", "-"))
    second = attempt("Ada Oka", ("When?", "now", "-"), ("Why?", "light", "-"))
    assert UploadPage(teacher, course, report(first)).store()
    assessment = Assessment.objects.get()
    page = UploadPage(teacher, course, report(first, second))
    assert "has 2 attempts" in page.text
    page.change({"repeats": "last", "assessment": assessment.pk})
    assert "did not draw: Ada Oka (Q2)" in page.text
    assert not page.store()
    assert page.store({"undrawn": choice})
    assert exported(teacher, assessment)["ada@x.org"]["Out of"] == out_of


def test_a_folder_keeps_its_subfolders_and_names_the_assessment(teacher, course):
    files = {f"Week 1/S{n}/essay.txt": f"Answer {n}.".encode() for n in range(150)}
    assert UploadPage(teacher, course, files).store()
    assert (Assessment.objects.get().title, len(texts())) == ("Week 1", 150)
    assert Answer.objects.get(student__key="S7").text == "Answer 7."


@pytest.mark.parametrize("listed", ["", "[]", '[["a.txt", 99]]', '[["a.txt", "2"]]', "7"])
def test_files_that_did_not_arrive_whole_are_refused(teacher, course, listed):
    assert (
        "did not arrive whole" in UploadPage(teacher, course, {"a.txt": b"A."}, bundled=listed).text
    )
