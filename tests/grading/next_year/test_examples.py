import io
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
from django.core.management import call_command

from essaygrade.analysis.api import current_analysis
from essaygrade.analysis.models import EarlierAnswer, EarlierPassage
from essaygrade.answers.api import delete_assessment
from essaygrade.courses.api import set_role
from essaygrade.courses.models import Role
from essaygrade.grading.api import QuestionForm, change_question, merge_questions
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.decisions.questions import change_options
from essaygrade.grading.decisions.rubric import live_items
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.learning.predictions import nearest_marked, predictions, reading_order
from essaygrade.grading.models import Precedent
from essaygrade.grading.short_answers.rubric_items import update_item
from essaygrade.jobs.models import Job
from essaygrade.operations.backups.command import VARIABLE
from essaygrade.privacy.deleting import delete_course
from tests.support.clients.next_year import StartPage, ids, predicted, suggested, upload
from tests.support.clients.pages import UploadPage, question_url, run_queued_jobs
from tests.support.clients.privacy import StudentPage
from tests.support.samples.classes import CARS, SEASONS, SEASONS_ANSWERS, class_csv
from tests.support.scanning import tables_holding

ALL = {"ivy": 4, "jon": 2, "kim": 2}


@pytest.fixture
def question(teacher, last_year, new_course):
    """This year's, out of 4."""
    assessment = upload(teacher, new_course)
    assert StartPage(teacher, assessment).take()
    return assessment.questions.get()


def test_the_same_wording_gets_the_earlier_mark_as_a_suggestion(instructor, last_year, question):
    pk, (tilt, direct) = ids(question), live_items(question)
    # Not lea's, whose marks disagreed, nor max's, which nobody saw.
    assert suggested(question) == ALL
    found = predicted(question)
    assert found[pk["jon"]].earlier_title == "class (Biology)" and found[pk["jon"]].is_confident
    assert [found.items_to_give(pk[one]) for one in ("ivy", "jon")] == [(tilt, direct), (tilt,)]
    assert len(found.estimate.mark) == len(pk) and not len(found.estimate.marked)
    analysis = current_analysis(question)
    assert set(list(reading_order(analysis, predictions(question, analysis)))[-2:]) == {
        pk["ivy"],
        pk["jon"],
    }
    assert nearest_marked(question, analysis, predictions(question, analysis), pk["ned"]) == []

    update_item(instructor, tilt, "The tilt", Decimal(2), "")
    assert predicted(question).items_to_give(pk["jon"]) == (tilt,)
    update_item(instructor, tilt, "The tilt", Decimal(1), "")
    assert suggested(question) == ALL and predicted(question).items_to_give(pk["jon"]) == ()

    mark_answers(instructor, last_year, [ids(last_year)["ada"]], Decimal("1.5"))
    mark_answers(instructor, question, [pk["jon"]], Decimal(4))
    assert suggested(question) == {"ivy": 3}
    assert predicted(question)[pk["kim"]].points == 4


def test_earlier_marks_teach_other_wordings(teacher, instructor, last_year, new_course):
    question = upload(teacher, new_course).questions.get()
    assert StartPage(teacher, question.assessment).take({f"take-{question.pk}": "examples"})
    ned, distance = ids(question)["ned"], [ids(last_year)[one] for one in ("eli", "fay")]
    assert predicted(question)[ned].points == 0 and "ned" not in suggested(question)
    mark_answers(instructor, last_year, distance, Decimal(2))
    assert predicted(question)[ned].points == 4


def test_matching_by_terms_has_examples_without_the_second_model(
    teacher, instructor, last_year, new_course
):
    change_options(instructor, last_year, matching="terms")
    question = upload(teacher, new_course).questions.get()
    assert StartPage(teacher, question.assessment).take()
    assert suggested(question) == ALL and question.matching == "terms"


def test_no_suggestion_is_sure_once_the_question_is_reworded(teacher, instructor, question):
    record = replace(QuestionForm.for_stored(question).record, text="Why is it not warmer?")
    change_question(instructor, question, record)
    run_queued_jobs()
    jon = ids(question)["jon"]
    assert suggested(question) == ALL and not predicted(question)[jon].is_confident
    page = StartPage(teacher, question.assessment)
    assert page.ticked(question) == [] and page.take({f"take-{question.pk}": "examples"})
    assert predicted(question)[jon].is_confident


def test_examples_follow_late_answers_and_merged_questions(
    teacher, instructor, course, last_year, question
):
    other = "Why is summer warmer?"
    late = class_csv(other, {"zoe": question.answers.get(student__key="ned").text})
    upload(teacher, course, late, opened_from=last_year.assessment_id)
    kept = last_year.assessment.questions.get(text=other)
    mark_answers(instructor, kept, ids(kept).values(), Decimal(2))
    merge_questions(instructor, kept, last_year)
    teacher.get(question_url("question", question), follow=True)
    run_queued_jobs()
    assert suggested(question) == ALL | {"ned": 4}


@pytest.mark.django_db(transaction=True)
def test_erasure_reaches_the_examples_and_outlasts_a_restore(
    teacher, course, last_year, question, tmp_path, monkeypatch, settings
):
    monkeypatch.setenv("ESSAYGRADE_HOME", str(tmp_path))
    monkeypatch.setenv("ESSAYGRADE_SECRET_KEY", str(settings.SECRET_KEY))
    monkeypatch.setenv(VARIABLE, "a long passphrase")

    def run(*command):
        Job.objects.filter(state="queued").delete()
        call_command(*command, stdout=io.StringIO(), stderr=io.StringIO())

    assert suggested(question) == ALL
    run("backup", tmp_path / "site.backup")
    page = StudentPage(teacher, course, "ada")
    files, data = page.export()
    [answer] = data["courses"][0]["assessments"][0]["answers"]
    assert answer["example_for"] == ["class"] and answer["example_vectors"][0]["file"] in files
    assert "as examples in later assessments" in page.text

    page.erase()
    assert not EarlierAnswer.objects.exists() and suggested(question) == {}
    run_queued_jobs()
    assert suggested(question) == {"jon": 2, "kim": 2}

    run("restore", tmp_path / "site.backup", "--replace")
    assert not EarlierAnswer.objects.exists()
    run_queued_jobs()
    assert suggested(question) == {"jon": 2, "kim": 2}
    assert tables_holding(SEASONS_ANSWERS["ada"]) == set()


@pytest.mark.parametrize("what", ["assessment", "course"])
def test_the_examples_go_with_the_earlier_work(instructor, course, last_year, question, what):
    assert suggested(question) == ALL
    if what == "course":
        delete_course(None, course)
    else:
        delete_assessment(last_year.assessment)
    assert not (EarlierAnswer.objects.exists() or Precedent.objects.exists())
    assert suggested(question) == {} and live_items(question).count() == 2
    assert question.text == SEASONS and tables_holding(SEASONS_ANSWERS["fay"]) == set()


def test_the_examples_rest_while_nobody_here_teaches_that_course(instructor, course, question):
    course.memberships.update(role=Role.ASSISTANT)
    assert suggested(question) == {}
    set_role(course, instructor, Role.INSTRUCTOR)
    assert suggested(question) == ALL


def test_confirmed_passages_teach_their_argument(teacher, course, new_course, grader):
    old = grader.write("Point 1", "2")
    grader.confirm(old, "ada", "Shops would lose their customers.")
    grader.confirm(old, "dee", "Shops are going to lose many customers.")
    essays = {
        "ivy": "The air is dirty. Stores will have fewer customers.",
        "jon": "Buses are slow.",
    }
    page = UploadPage(teacher, new_course, class_csv(CARS, essays, max_points=5))
    assert page.store({page.field(0, "kind"): "short"})
    run_queued_jobs()
    start = StartPage(teacher, new_course.assessments.get())
    assert "this becomes an essay question" in start.text and start.take()
    question = new_course.assessments.get().questions.get()

    def scores():
        for _encoding_then_reading in range(2):
            assert Essays(question, current_analysis(question)).matched
            run_queued_jobs()
        [match] = Essays(question, current_analysis(question)).matched.of.values()
        return match.scores

    taught = scores()
    assert np.argmax(taught) == 1 and EarlierPassage.objects.count() == 2
    StudentPage(teacher, course, "dee").erase()
    assert not EarlierPassage.objects.exists()
    delete_assessment(grader.question.assessment)
    assert scores()[1] < taught[1]
