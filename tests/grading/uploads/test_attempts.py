import random
from decimal import Decimal

import pytest

from essaygrade.answers.api import create_assessment, withdraw_answers
from essaygrade.answers.comparison import compare_class
from essaygrade.answers.models import Answer, Assessment, Attempt, Question
from essaygrade.answers.records import (
    AnswerRecord,
    ClassRecords,
    Counting,
    Kind,
    QuestionRecord,
    StudentRecord,
)
from essaygrade.grading.decisions.marks import mark_answers, standing_marks
from essaygrade.grading.decisions.questions import change_question
from essaygrade.grading.uploads.importing import import_class
from essaygrade.grading.web.forms import QuestionForm
from tests.support.clients.pages import UploadPage, exported, form_values
from tests.support.clients.privacy import StudentPage
from tests.support.samples.classes import as_csv
from tests.support.samples.documents import as_zip
from tests.support.samples.exports import attempt, responses_report

GOOD, POOR = "Water moves in by osmosis.", "I do not know"


def ada(day, text, *more, **options):
    started = f"{day} May 2026  9:00 AM"
    return attempt("Ada Oka", ("Why?", text, "-"), *more, started=started, **options)


def report(*attempts):
    return as_csv(responses_report(*attempts))


def upload(teacher, course, content, rule, **choices):
    page = UploadPage(teacher, course, content).change({"repeats": rule})
    if stored := Assessment.objects.first():
        page.change({"assessment": stored.pk})
    assert page.store(choices), page.text


def mark(instructor, points):
    for answer in Answer.objects.filter(text__in=points, is_current=True):
        mark_answers(instructor, answer.question, [answer.pk], Decimal(points[answer.text]))


def row(teacher, student="ada@x.org"):
    return exported(teacher, Assessment.objects.get())[student]


@pytest.mark.parametrize(("rule", "total"), [("highest", "1"), ("average", "0.42")])
def test_every_finished_attempt_is_marked_before_the_rule_gives_a_total(
    teacher, instructor, course, rule, total
):
    ben = attempt("Ben Li", ("Why?", "It swells up.", "-"))
    attempts = ada(2, POOR), ada(1, GOOD), ada(3, "-"), ada(4, "Hm", status="In progress")
    upload(teacher, course, report(*attempts, ben), rule)
    mark(instructor, {GOOD: 1, POOR: "0.25", "It swells up.": "0.5"})
    assert (row(teacher)["Total"], row(teacher)["Q1 points"]) == ("", "")

    mark(instructor, {"": 0})
    found = row(teacher)
    assert (found["Total"], found["Q1 points"], found["Out of"]) == (total, total, "1")
    assert [found[f"Q1 points (attempt {n})"] for n in (1, 2, 3)] == ["1", "0.25", "0"]
    assert (row(teacher, "ben@x.org")["Total"], row(teacher, "ben@x.org")["Note"]) == ("0.5", "")

    again = UploadPage(teacher, course, report(*attempts, ben))
    assert form_values(again.page)["repeats"] == [rule]
    assert "0 new answers, 4 already here" in again.text


def test_marks_survive_every_change_of_rule_and_follow_the_maximum(teacher, instructor, course):
    file = report(ada(1, GOOD), ada(2, POOR))
    upload(teacher, course, file, "last")
    mark(instructor, {POOR: "0.25"})
    upload(teacher, course, file, "highest")
    mark(instructor, {GOOD: 1})
    assert row(teacher)["Total"] == "1"
    upload(teacher, course, file, "last")
    assert row(teacher)["Total"] == "0.25" and len(row(teacher)) == 9

    question = Question.objects.get()
    doubled = QuestionRecord(question.key, "Q1", "Why?", Kind.SHORT, Decimal(2))
    change_question(instructor, question, doubled, scales=True)
    for rule, total in (("first", "2"), ("average", "1.25")):
        upload(teacher, course, file, rule)
        assert row(teacher)["Total"] == total
    assert Answer.objects.count() == 2


@pytest.mark.parametrize(("choice", "total"), [("keep", "1"), ("withdraw", "0")])
def test_a_file_with_only_the_new_attempt_does_not_overwrite_the_old(
    teacher, instructor, course, choice, total
):
    upload(teacher, course, report(ada(1, GOOD)), "highest")
    page = UploadPage(
        teacher, course, report(ada(2, POOR)), opened_from=Assessment.objects.get().pk
    )
    assert "attempts that the file does not have: Ada Oka" in page.text
    assert not page.store({"assessment": Assessment.objects.get().pk})
    assert page.store({"missing": choice})
    mark(instructor, {GOOD: 1, POOR: 0})
    assert row(teacher)["Total"] == total


def canvas(*attempts):
    header = ["name", "id", "submitted", "attempt", "7: Why?", "5.0", "8: Pick", "10.0", "score"]
    rows = [
        ["Ada Oka", "11", "2026-05-01 09:00:00 UTC", number, text, "0", "a", picked, picked]
        for number, (text, picked) in enumerate(attempts, 1)
    ]
    return as_csv([header, *reversed(rows)])


def test_canvass_marks_for_skipped_questions_decide_which_is_highest(teacher, instructor, course):
    page = UploadPage(teacher, course, canvas((GOOD, "2.0"), (POOR, "6.0")))
    page.change({"repeats": "highest"})
    values = form_values(page.page)
    del values[page.field(1, "include")]
    page._post(values)
    assert "will be the highest in the whole quiz" in page.text
    assert page.store()
    mark(instructor, {GOOD: 5, POOR: 2})
    assert row(teacher, "11")["Total"] == "2"
    assert "Attempt 2 counts" in row(teacher, "11")["Note"]

    question = Question.objects.get()
    settings = QuestionRecord("7", "Q1", "Why?", Kind.SHORT, Decimal(50))
    change_question(instructor, question, settings, scales=True)
    assert row(teacher, "11")["Total"] == "20"


def test_the_lmss_marks_are_exported_and_erased_with_their_student(teacher, course):
    upload(teacher, course, canvas((GOOD, "2.25"), (POOR, "6.75")), "highest")
    page = StudentPage(teacher, course, "Ada")
    assert all(points in str(page.export()[1]) for points in ("2.25", "6.75"))
    page.erase()
    assert not Attempt.objects.exists()


def test_moodles_report_cannot_tell_and_the_preview_and_export_say_so(teacher, instructor, course):
    file = report(ada(1, GOOD, ("Pick: a; b", "a", "b")), ada(2, POOR, ("Pick: a; b", "b", "b")))
    page = UploadPage(teacher, course, file).change({"repeats": "highest"})
    assert "may not be the highest in the whole quiz" in page.text
    assert page.store()
    mark(instructor, {GOOD: 1, POOR: 0})
    assert "another attempt may be the highest" in row(teacher)["Note"]


def test_a_quizs_zip_completes_the_attempt_that_names_its_file(teacher, course):
    file = canvas(("one.txt", "0"), ("two.txt", "0"))
    upload(teacher, course, file, "highest")
    zipped = as_zip({"okaada11_question_7_99_two.txt": GOOD})
    pk = Assessment.objects.get().pk
    assert UploadPage(teacher, course, zipped, "a.zip", opened_from=pk).store()
    answers = Question.objects.get(key="7").current_answers()
    assert dict(answers.values_list("attempt", "text")) == {1: "", 2: GOOD}
    upload(teacher, course, file, "highest")
    assert dict(answers.values_list("attempt", "text")) == {1: "", 2: GOOD}


def test_a_source_offers_its_note_for_graders_once(instructor, course):
    assessment = create_assessment(course, "Quiz")

    def note_after(offered):
        question = QuestionRecord("q", "Q1", "Why?", Kind.SHORT, Decimal(1), note=offered)
        import_class(instructor, assessment, ClassRecords([question], []))
        return Question.objects.get().note

    assert [note_after(one) for one in ("", "Be kind.", "Be firm.")] == ["", *["Be kind."] * 2]
    question = Question.objects.get()
    change_question(instructor, question, QuestionForm.for_stored(question).record, note="")
    assert note_after("Be kind.") == ""


QUESTIONS = [QuestionRecord(key, key, key, Kind.SHORT, Decimal(9)) for key in "abc"]
WORTH = {"": 0, "Paris": 1, "paris": 2, "Rome": 3, "Oslo": 4}


@pytest.mark.parametrize("seed", range(4))
def test_no_mark_lands_on_another_text_or_is_lost_whatever_the_source_does(
    instructor, course, seed
):
    """Attempts come and go, draw two questions of three, and often read alike."""
    chance, assessment = random.Random(seed), create_assessment(course, "Quiz")
    quiz, before = {"ada": [], "ben": []}, []
    current = Answer.objects.filter(is_current=True)
    for _step in range(10):
        for attempts in quiz.values():
            if len(attempts) > 1 and chance.random() < 0.3:
                attempts.pop(chance.randrange(len(attempts)))
            if not attempts or chance.random() < 0.6:
                attempts.append({key: chance.choice([*WORTH]) for key in chance.sample("abc", 2)})
        rule, is_pull = chance.choice([*Counting, Counting.HIGHEST]), chance.random() < 0.3
        wanted = {
            (student, number, key): text
            for student, attempts in quiz.items()
            for number, its in enumerate(rule.counted(attempts), 1)
            for key, text in its.items()
        }
        given = [
            AnswerRecord(StudentRecord(student), key, text, attempt=number)
            for (student, number, key), text in wanted.items()
        ]
        counting = None if is_pull else rule
        records = ClassRecords(QUESTIONS, given, has_attempts=True, counting=counting)
        import_class(instructor, assessment, records, replace_graded=True, trust_outdated=True)
        again = compare_class(assessment, records)
        assert not (again.new or again.changed or again.returning or again.renumbered)
        withdraw_answers(set(current.all()) - {answer for _, answer in again.unchanged})

        rows = current.values_list("student__key", "attempt", "question__key", "text")
        assert {one[:3]: one[3] for one in rows} == wanted
        marks = dict(standing_marks().values_list("answer", "points"))
        now = {}
        for answer in current.select_related("student", "question"):
            assert marks.get(answer.pk, WORTH[answer.text]) == WORTH[answer.text]
            now.setdefault((answer.student.key, answer.attempt), []).append(answer)
        readings = {
            place: (place[0], frozenset((one.question.key, one.text) for one in its))
            for place, its in now.items()
        }
        marked = [readings[place] for place, its in now.items() if all(a.pk in marks for a in its)]
        for reading in before:
            assert marked.count(reading) >= min(
                before.count(reading), [*readings.values()].count(reading)
            )
        before = [*readings.values()]
        for answer in current.exclude(pk__in=marks):
            mark_answers(instructor, answer.question, [answer.pk], Decimal(WORTH[answer.text]))
