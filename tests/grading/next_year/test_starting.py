from decimal import Decimal

from django.urls import reverse

from essaygrade.answers.models import Question
from essaygrade.courses.api import create_course
from essaygrade.courses.models import User
from essaygrade.grading.decisions.marks import mark_answers, standing_marks
from essaygrade.grading.decisions.questions import add_reference, change_options
from essaygrade.grading.decisions.rubric import live_items
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.models import Precedent
from essaygrade.grading.short_answers.rubric_items import create_item
from tests.support.clients.next_year import THIS_YEAR, StartPage, ids, prepare, suggested, upload
from tests.support.clients.pages import UploadPage, client_for, exported, run_queued_jobs
from tests.support.clients.school import School
from tests.support.lms.moodle import FakeMoodle
from tests.support.samples.classes import (
    SEASONS,
    SEASONS_ANSWERS,
    SEASONS_REFERENCE,
    as_csv,
    class_csv,
)

SUM, OTHER_SUM = "What is the sum of 3 and 4?", "What is the sum of 3 and 5?"


def rubric(question):
    return list(live_items(question).values_list("name", "points"))


def by_slot(*questions):
    """A file that keys its questions by their places."""
    rows = [["ivy", n, text, "An answer."] for n, text in enumerate(questions, 1)]
    return as_csv([["student", "question id", "question", "answer"], *rows])


def test_uploaded_questions_take_the_earlier_setup_and_no_mark(
    teacher, instructor, last_year, new_course
):
    add_reference(instructor, last_year, SEASONS_ANSWERS["ada"])
    question = upload(teacher, new_course).questions.get()
    page = StartPage(teacher, question.assessment)
    assert page.ticked(question) == ["note", "references", "rubric", "examples"]
    assert "A maximum of 2 in place of 4" in page.text
    assert "a student's own words" in page.text
    assert not any(text in page.text for text in SEASONS_ANSWERS.values() if text)
    assert page.take()
    actions = question.actions.count()
    assert page.take() and question.actions.count() == actions

    question.refresh_from_db()
    assert (question.max_points, question.note) == (4, "Distance earns nothing.")
    assert question.references == [SEASONS_REFERENCE]
    assert rubric(question) == [("Tilt", 2), ("Direct light", 2)]
    assert not standing_marks().filter(answer__question=question).exists()

    again = StartPage(teacher, question.assessment)
    assert again.ticked(question) == ["examples"]
    assert again.take({f"take-{question.pk}": []}) and suggested(question) == {}
    assert not question.analysis.earlier_answers.exists()
    undo(instructor, question), undo(instructor, question)
    assert (rubric(question), question.references, question.note) == ([], [], "")


def test_what_was_set_here_is_replaced_only_when_asked(teacher, instructor, last_year, new_course):
    content = class_csv(SEASONS, THIS_YEAR, "Tilt.", 4)
    question = upload(teacher, new_course, content).questions.get()
    stale = StartPage(teacher, question.assessment)
    change_options(instructor, question, note="Mine.")
    create_item(instructor, question, "Tilt", Decimal(3))
    mark_answers(instructor, question, [ids(question)["ned"]], Decimal(1))

    assert not stale.take() and "Something has changed" in stale.text
    assert stale.ticked(question) == ["examples"] and stale.take()
    question.refresh_from_db()
    assert (question.note, question.references) == ("Mine.", ["Tilt."])

    page = StartPage(teacher, question.assessment)
    assert page.take({f"take-{question.pk}": ["maximum", "note", "rubric"]})
    question.refresh_from_db()
    assert (question.max_points, question.note) == (2, "Distance earns nothing.")
    assert rubric(question) == [("Tilt", Decimal("1.5")), ("Direct light", 1)]
    assert standing_marks().get(answer__question=question).points == Decimal("0.5")


def test_questions_are_matched_by_wording_and_can_be_matched_otherwise(
    teacher, instructor, course, new_course
):
    old_sum, old_seasons = upload(teacher, course, by_slot(SUM, SEASONS)).questions.all()
    add_reference(instructor, old_sum, "7")
    mark_answers(instructor, old_sum, ids(old_sum).values(), Decimal(1))
    assessment = upload(teacher, new_course, by_slot(SEASONS, "Define osmosis.", OTHER_SUM))
    seasons, osmosis, new_sum = assessment.questions.all()

    page = StartPage(teacher, assessment)
    matched = [page.values[f"from-{one.pk}"] for one in (seasons, osmosis, new_sum)]
    assert matched == [[str(old_seasons.pk)], [""], [str(old_sum.pk)]]
    assert [one.text for one in page.page.select("del, ins")] == ["4", "5"]
    assert page.ticked(new_sum) == []

    page.change({f"from-{osmosis.pk}": old_sum.pk})
    assert page.take({f"take-{osmosis.pk}": "references"})
    assert [one.references for one in assessment.questions.all()] == [[], ["7"], []]
    assert not Precedent.objects.exists()


def test_only_an_assessment_that_one_teaches_is_a_source(last_year):
    other = User.objects.create(username="other")
    course, client = create_course("History", other), client_for(other)
    assessment = upload(client, course)
    url = reverse("start-from", args=[course.pk, assessment.pk])
    assert "Biology" not in client.get(url).text
    assert client.post(url, {"earlier": last_year.assessment_id}).status_code == 404
    assert prepare(client, course, last_year.assessment) == assessment


def test_a_later_upload_lands_on_the_prepared_questions(teacher, last_year, new_course):
    assessment = prepare(teacher, new_course, last_year.assessment, "Quiz 1")
    question = Question.objects.get(assessment__course=new_course)
    run_queued_jobs()
    url = reverse("question", args=[new_course.pk, question.pk])
    assert teacher.get(url, follow=True).status_code == 200

    page = UploadPage(teacher, new_course, class_csv(SEASONS, THIS_YEAR, "", 4))
    assert "here it stays out of 2" in page.text and page.store()
    run_queued_jobs()
    assert Question.objects.get(assessment__course=new_course) == question
    assert (assessment.title, question.answers.count()) == ("Quiz 1", 6)
    assert suggested(question) == {"ivy": 2, "jon": 1, "kim": 1}
    assert upload(teacher, new_course) == assessment and question.answers.count() == 6


def test_wording_and_not_its_place_says_where_an_answer_lands(
    teacher, instructor, course, new_course
):
    earlier = upload(teacher, course, by_slot(SUM, SEASONS, "Define osmosis."))
    assessment = prepare(teacher, new_course, earlier)
    old_sum, seasons, osmosis = assessment.questions.all()

    page = UploadPage(teacher, new_course, by_slot(SEASONS, OTHER_SUM))
    assert f"This file has no answers to “{SUM}”" in page.text
    chooser = page.field(0, "lands")
    page.change({chooser: old_sum.pk}).change({chooser: ""})
    assert not page.page.select(".field-error")
    assert page.change({chooser: old_sum.pk}).store()
    assert [(one.text, one.answers.count()) for one in assessment.questions.all()] == [
        (OTHER_SUM, 1),
        (SEASONS, 1),
        (osmosis.text, 0),
    ]
    for question in (old_sum, seasons):
        mark_answers(instructor, question, ids(question).values(), Decimal(1))
    assert exported(teacher, assessment)["ivy"]["Total"] == "2"


def test_a_pull_lands_on_the_prepared_question_and_scales_its_rubric(db):
    with FakeMoodle() as lms:
        school = School(lms)
        for title in ("Last", "This"):
            lms.add_assignment(school.course, title).submit(school.ada, f"{title} year's essay.")
        earlier = school.pull("Last").questions.get()
        Question.objects.update(max_points=10, kind="short")
        create_item(school.ours.memberships.get(role="instructor").user, earlier, "A", Decimal(5))
        assessment = prepare(school.teacher, school.ours, earlier.assessment)
        question = school.pull("This", into=assessment).questions.get()
    assert (question.answers.get().text, question.key) == ("This year's essay.", earlier.key)
    assert (question.max_points, rubric(question)) == (20, [("A", 10)])
