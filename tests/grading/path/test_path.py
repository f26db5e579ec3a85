"""The Grade button, from setting up to the summary."""

import csv
from decimal import Decimal

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from essaygrade.analysis.api import request_analysis
from essaygrade.answers.models import Question
from essaygrade.benchmarks.performance.walking import walk
from essaygrade.grading.decisions.marks import accept_predictions, mark_answers
from essaygrade.grading.models import Assignment
from ml.datasets.questions import GradedQuestion
from tests.support.clients.pages import UploadPage, html, question_url, run_queued_jobs, text_of
from tests.support.clients.panel import assistant_in, mark, page, send
from tests.support.samples import classes


def grade(client, assessment):
    """Where Grade leads, and the page there."""
    url = reverse("grade-assessment", args=[assessment.course_id, assessment.pk])
    response = client.get(url, follow=True)
    return response.resolver_match.url_name, html(response)


def steps(document):
    return [text_of(one) for one in document.select(".steps li")]


def test_it_leads_from_setting_up_to_the_summary(teacher, course):
    content = classes.as_csv([["student", "answer"], *classes.SEASONS_ANSWERS.items()])
    upload = UploadPage(teacher, course, content)
    assert upload.store({upload.field(0, "kind"): "short"})
    question = Question.objects.get()
    name, setting_up = grade(teacher, question.assessment)
    assert (name, "is a guess" in setting_up.text) == ("question-settings", True)

    form = setting_up.select_one("form.settings")
    send(teacher, form, references=classes.SEASONS_REFERENCE)
    question.refresh_from_db()
    assert (question.is_max_guessed, len(question.references)) == (False, 1)
    assert "8 answers to analyse" in grade(teacher, question.assessment)[1].text
    run_queued_jobs()

    name, reading = grade(teacher, question.assessment)
    assert (name, steps(reading)) == ("guided", ["Set up ✓", "Read about 7", "Look over", "Done"])
    assert text_of(reading.select_one(".time-left")) == "about 1 minute left"
    assert steps(html(mark(teacher, reading.select_one(".served"), "zero")))[1] == "Read about 6"
    while card := page(teacher, question, "guided").select_one(".served"):
        mark(teacher, card, "zero")
    name, summary = grade(teacher, question.assessment)
    assert (name, text_of(summary.select_one(".saved"))) == ("summary", "You read 7 of 8.")
    assert summary.select_one("[data-next]").text == "Export CSV"


def test_a_late_answer_is_waited_for(teacher, instructor, quiz):
    mark_answers(instructor, quiz, quiz.answers.values_list("pk", flat=True), Decimal(0))
    late = quiz.assessment.course.students.create(key="late")
    quiz.answers.create(student=late, text="Sorry, my train was late.")
    request_analysis(quiz)
    assert grade(teacher, quiz.assessment)[0] == "grade"
    run_queued_jobs()
    assert "my train" in grade(teacher, quiz.assessment)[1].select_one(".served").text


def test_an_assistant_sets_up_nothing_and_is_not_led_to_a_colleagues_question(
    instructor, course, quiz
):
    assistant = assistant_in(course)
    name, reading = grade(assistant, quiz.assessment)
    assert (name, steps(reading)[0]) == ("guided", "Read about 7")
    Assignment.objects.create(question=quiz, grader=course.memberships.get(user=instructor))
    name, summary = grade(assistant, quiz.assessment)
    assert (name, "Your part is done" in summary.text) == ("summary", True)


def test_unseen_marks_are_checked_in_whichever_way_is_less_work(teacher, instructor, quiz):
    accept_predictions(instructor, quiz, {one.pk: Decimal(0) for one in quiz.answers.all()})
    assert grade(teacher, quiz.assessment)[0] == "look-over"
    summary = html(
        teacher.get(reverse("summary", args=[quiz.assessment.course_id, quiz.assessment_id]))
    )
    assert summary.select_one("[data-next]").text.startswith("Look them all over")
    assert "Read a random sample" in summary.text

    for number in range(400):
        student = quiz.assessment.course.students.create(key=str(number))
        quiz.answers.create(student=student, text=f"It is {number} degrees warmer.")
    accept_predictions(instructor, quiz, {one.pk: Decimal(0) for one in quiz.answers.all()})
    name, summary = grade(teacher, quiz.assessment)
    with CaptureQueriesContext(connection) as queries:
        teacher.get(reverse("summary", args=[quiz.assessment.course_id, quiz.assessment_id]))
    assert sum('FROM "grading_audit"' in one["sql"] for one in queries) == 1
    assert (name, summary.select_one("#outcome h2").text) == ("summary", "One check is left")
    assert summary.select_one("[data-next]").text.startswith("Read a random sample")
    other_way = summary.find("a", string=lambda text: text and "Look them all over" in text)
    assert other_way["href"].startswith(question_url("look-over", quiz))
    assert html(teacher.get(other_way["href"])).select("[data-sheet-line]")


def test_a_class_is_marked_right_with_fewer_presses_than_in_turn(db, settings):
    settings.ALLOWED_HOSTS = ["localhost"]
    rows = classes.sample_quiz().decode().splitlines()
    texts = [row["answer"] for row in csv.DictReader(rows)]
    is_right = ["tilt" in text and "closer" not in text for text in texts]
    graded = GradedQuestion(classes.SEASONS, [classes.SEASONS_REFERENCE], texts, is_right)
    effort = walk(graded, "Seasons")
    assert (effort.answers, effort.wrong) == (40, 0)
    assert effort.read < effort.presses < effort.in_turn
