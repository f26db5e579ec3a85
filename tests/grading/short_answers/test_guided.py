import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from essaygrade.grading.learning.predictions import predictions, reading_order
from essaygrade.grading.models import Claim
from tests.support.clients.pages import html, text_of
from tests.support.clients.panel import (
    add_item,
    assistant_in,
    column,
    line,
    mark,
    page,
    send,
    unseen_offer,
)
from tests.support.samples.classes import SEASONS, SEASONS_ANSWERS, SEASONS_REFERENCE, class_csv


def served(client, question, **query):
    return page(client, question, "guided", **query).select_one(".served")


def go(client, card, action, **typed):
    """The card that comes next, or the end state."""
    response = mark(client, card, action, **typed)
    if "HX-Redirect" in response:
        response = client.get(response["HX-Redirect"], follow=True)
    return html(response).select_one(".served, .empty, #outcome")


def test_the_most_useful_answer_is_served_until_all_are_graded(teacher, quiz):
    card, item = served(teacher, quiz), add_item(teacher, quiz, "Tilt", "1")
    assert (
        card["id"] == f"line-{next(reading_order(quiz.analysis, predictions(quiz, quiz.analysis)))}"
    )
    assert "go by your own reading" in card.text
    assert card.h2.text.startswith(("Student ", "2 identical"))

    toggled = go(teacher, card, item)
    assert (toggled["id"], toggled["data-old_points"]) == (card["id"], "1")
    second = go(teacher, toggled, "next", feedback="Typed last")
    assert set(column(teacher, quiz, "feedback").values()) == {"Tilt (+1)\nTyped last"}
    nearest = second.parent.select_one(".nearest")
    assert card.select_one(".served-text").text in nearest.text
    assert "1 / 2" in nearest.text

    seen, card = [], second
    while card.name == "article":
        seen.append(card["id"])
        card = go(teacher, card, "zero")
    assert len(set(seen)) == len(seen) == 6, "identical answers are served as one"
    assert "Every answer has a mark" in card.text
    assert set(column(teacher, quiz, "status").values()) == {"read individually"}


def test_skipping_going_back_and_undoing(teacher, quiz):
    first = served(teacher, quiz)
    assert mark(teacher, first, "next", feedback="No points").status_code == 422
    second = go(teacher, first, "next")
    third = go(teacher, second, "full")

    def back_from(card):
        return served(teacher, quiz, answer=card.parent.select_one("[data-key=b]")["href"][8:])

    again = back_from(third)
    assert (again["id"], again["data-old_points"]) == (second["id"], "2")
    assert back_from(again)["id"] == first["id"]

    undo = page(teacher, quiz, "guided").find(id="undo")
    reopened = html(teacher.get(send(teacher, undo.parent)["HX-Redirect"])).select_one(".served")
    assert (reopened["id"], column(teacher, quiz)) == (second["id"], {})
    card = reopened
    for _ in range(6):
        assert card["id"] != first["id"]
        card = go(teacher, card, "zero")
    assert (card["id"], "Skipped earlier" in card.text) == (first["id"], True)


def test_two_graders_are_never_served_the_same_answer(teacher, course, quiz):
    assistant = assistant_in(course)
    held, card = served(assistant, quiz), served(teacher, quiz)
    while card.name == "article":
        assert card["id"] != held["id"]
        card = go(teacher, card, "zero")
    assert "Being graded now by: Tia" in card.text
    assert "Tia is grading this answer" in served(teacher, quiz, answer=held["data-subject"]).text

    Claim.objects.update(until=timezone.now() - timedelta(seconds=1))
    card = served(teacher, quiz)
    assert card["id"] == held["id"]
    mark(teacher, card, "zero")
    assert mark(assistant, held, "full").status_code == 409
    assert set(column(teacher, quiz).values()) == {"0"}


@pytest.fixture
def taught(teacher, load):
    """Half marks, by a rubric item, for five like answers. Three have a twin that has no mark."""
    endings = ["now", "today", "then", "here", "there"]
    answers = {end: f"The Earth is closer to the sun in summer {end}" for end in endings}
    answers |= {"again": answers["then"], "too": answers["now"], "indeed": answers["today"]}
    question = load(
        class_csv(SEASONS, answers | {"hal": SEASONS_ANSWERS["hal"]}, SEASONS_REFERENCE)
    )
    item = add_item(teacher, question, "The sun", "1")
    for end in endings:
        mark_alone(teacher, question, end, item)
    return question


def mark_alone(client, question, student, action):
    answer = question.answers.get(student__key=student)
    mark(client, line(client, question, answer.text), action, answers=answer.pk)


def test_what_was_counted_is_accepted_and_follows_the_rubric(teacher, course, taught):
    form, assistant = unseen_offer(teacher, taught), assistant_in(course)
    assert len(column(teacher, taught)) == 5, "a prediction is no mark"
    for end in ("again", "now", "today"):
        mark_alone(assistant, taught, end, "zero")

    after = text_of(html(teacher.get(send(teacher, form)["HX-Redirect"], follow=True)))
    assert re.search("Accepted [23] predictions", after)
    send(teacher, page(teacher, taught, "rubric").select_one(".item-fields"), points="0.5")
    points, statuses = column(teacher, taught), column(teacher, taught, "status")
    assert [points[student] for student in ("again", "too", "indeed")] == ["0", "0.5", "0.5"]
    assert statuses["too"] == "accepted from a prediction, not read"


def test_an_offer_is_refused_once_its_items_are_worth_something_else(teacher, taught):
    form = unseen_offer(teacher, taught)
    assert send(teacher, form, offer="mistyped").status_code == 422
    send(teacher, page(teacher, taught, "rubric").select_one(".item-fields"), points="0.5")
    assert "has changed since this page" in send(teacher, form).text
    assert len(column(teacher, taught)) == 5


def test_one_students_mark_is_changed_without_those_who_wrote_the_same(teacher, course, quiz):
    mark(teacher, line(teacher, quiz, "closer"), "zero")
    cy = quiz.answers.get(student__key="cy")
    own_page = reverse("student", args=[course.pk, quiz.assessment_id, cy.student_id])
    link = html(teacher.get(own_page)).select_one("a[href*=guided]")
    card = html(teacher.get(link["href"])).select_one(".served")
    assert go(teacher, card, "full", feedback="See me.")["id"] == card["id"]
    assert column(teacher, quiz) == {"cy": "2", "dee": "0"}
    assert column(teacher, quiz, "feedback") == {"cy": "See me."}
    assert mark(teacher, card, "next")["HX-Redirect"] == own_page
