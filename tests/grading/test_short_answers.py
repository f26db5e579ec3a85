import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from essaygrade.grading.learning import predictions
from essaygrade.grading.models import Mark
from tests.support.classes import SEASONS, SEASONS_ANSWERS, SEASONS_REFERENCE, class_csv
from tests.support.pages import exported, html, question_url, run_queued_jobs, submit, text_of


def page(client, question):
    return html(client.get(question_url("question", question)))


def line(client, question, text):
    return next(form for form in page(client, question).select(".line") if text in form.text)


def group(client, question, text):
    return line(client, question, text).parent.select_one(".group-head")


def mark(client, question, form, action="save", **fields):
    question.refresh_from_db()
    return submit(client, form, action=action, analysis=question.analysis.pk, **fields)


def totals(client, question):
    rows = exported(client, question.assessment)
    return {student: row["Total"] for student, row in rows.items() if row["Total"]}


def credit(question, student):
    return predictions(question, question.analysis)[
        question.answers.get(student__key=student).pk
    ].credit


def test_groups_come_largest_first_with_counts_and_predictions(teacher, quiz):
    first, second = page(teacher, quiz).select(".group-head")
    assert re.match(r"4 answers (Likely incorrect|Unsure) · [1-4]\d%", text_of(first))
    assert text_of(second).startswith("2 answers Likely correct")
    assert "× 2" in text_of(line(teacher, quiz, "closer"))
    assert totals(teacher, quiz) == {}


def test_an_individual_mark_outranks_the_groups_whichever_came_first(teacher, quiz):
    mark(teacher, quiz, line(teacher, quiz, "nearer"), points="0,5", feedback="Close")
    mark(teacher, quiz, group(teacher, quiz, "closer"), "zero", feedback="Not distance")
    mark(teacher, quiz, line(teacher, quiz, "nearest"), "full")
    assert totals(teacher, quiz) == {"cy": "0", "dee": "0", "eli": "0.5", "fay": "2"}
    rows = exported(teacher, quiz.assessment)
    assert [list(rows[student].values())[-2:] for student in ("cy", "eli", "fay")] == [
        ["Not distance", "applied to a group"],
        ["Close", "read individually"],
        ["", "read individually"],
    ]
    mark(teacher, quiz, group(teacher, quiz, "closer"), "clear")
    assert totals(teacher, quiz) == {"eli": "0.5", "fay": "2"}


def test_one_click_keeps_feedback_only_while_the_points_stay(teacher, quiz):
    mark(teacher, quiz, group(teacher, quiz, "closer"), "zero", feedback="Not\r\ndistance")
    mark(teacher, quiz, line(teacher, quiz, "nearer"), "zero")
    mark(teacher, quiz, line(teacher, quiz, "nearest"), "full")
    rows = exported(teacher, quiz.assessment)
    assert [rows[student]["Q1 feedback"] for student in ("eli", "fay")] == ["Not\ndistance", ""]


def test_changes_append_to_a_history(teacher, instructor, quiz):
    for action in ("full", "full", "zero", "clear"):
        mark(teacher, quiz, line(teacher, quiz, "Bananas"), action)
    history = Mark.objects.values_list("points", "is_current", "marked_by")
    assert list(history) == [(p, p is None, instructor.pk) for p in (2, 0, None)]


def test_a_mark_updates_the_other_predictions_in_the_same_response(teacher, quiz):
    before = credit(quiz, "eli")
    response = html(mark(teacher, quiz, line(teacher, quiz, "closer"), "full"))
    assert before < 0.5 < credit(quiz, "eli")
    slot = f"prediction-{quiz.answers.get(student__key='eli').pk}"
    assert f"{credit(quiz, 'eli'):.0%}" in response.select_one(f"[data-slots~={slot}]").text
    assert "2 of 8 marked" in text_of(response.select_one("#progress"))


def test_a_group_mark_teaches_only_through_the_answers_that_were_shown(teacher, quiz):
    shown = quiz.answers.get(student__key="cy").pk
    mark(teacher, quiz, group(teacher, quiz, "closer"), "full", shown=shown)
    assert credit(quiz, "cy") == 1 > credit(quiz, "fay")
    status = exported(teacher, quiz.assessment)["fay"]["Q1 status"]
    assert status == "applied to a group, not read"


def test_a_large_group_shows_a_part_and_says_which(teacher, load):
    endings = ["now", "today", "then", "here", "there", "again", "too", "indeed", "always", "often"]
    question = load(class_csv(SEASONS, {end: f"{SEASONS_ANSWERS['cy']} {end}" for end in endings}))
    card = page(teacher, question).select_one(".group")
    assert (
        len(card.select(".line")) == len(card.select_one("[name=shown]")["value"].split(",")) == 8
    )
    more = card.select_one(".group-foot button")
    whole = html(teacher.get(more["hx-get"], {"analysis": question.analysis.pk}))
    assert (text_of(more), len(whole.select(".line"))) == ("Show 2 more answers", 10)


def test_without_a_reference_predictions_start_with_the_first_marks(teacher, load):
    question = load(class_csv(SEASONS, SEASONS_ANSWERS))
    assert page(teacher, question).select(".group-head")
    assert not page(teacher, question).select(".predicted")
    mark(teacher, question, line(teacher, question, "Because the axis"), "full")
    mark(teacher, question, line(teacher, question, "closer"), "zero")
    assert "Likely correct" in line(teacher, question, "The tilted axis").text
    assert "Likely incorrect" in line(teacher, question, "nearer").text


@pytest.mark.parametrize(
    ("points", "cause"),
    [("3", "between 0 and 2"), ("-1", "between 0 and 2"), ("two", "not a number"), ("", "Enter")],
)
def test_bad_points_are_refused_in_words(teacher, quiz, points, cause):
    response = mark(teacher, quiz, group(teacher, quiz, "closer"), points=points)
    assert (response.status_code, Mark.objects.count()) == (422, 0)
    assert cause in response.content.decode()


def test_a_mark_from_an_old_page_reaches_only_the_answers_that_were_on_it(teacher, quiz, load):
    old_form, old_analysis = group(teacher, quiz, "closer"), quiz.analysis.pk
    load(class_csv(SEASONS, SEASONS_ANSWERS | {"late": SEASONS_ANSWERS["cy"]}))
    response = submit(teacher, old_form, action="zero", analysis=old_analysis)
    assert response["HX-Refresh"] == "true"
    assert set(totals(teacher, quiz)) == {"cy", "dee", "eli", "fay"}


def test_a_superseded_answer_cannot_be_marked(teacher, quiz, load):
    old_form = line(teacher, quiz, "Bananas")
    load(class_csv(SEASONS, SEASONS_ANSWERS | {"hal": "The tilt."}))
    assert "replaced by a newer one" in mark(teacher, quiz, old_form, "zero").content.decode()


def test_a_new_reference_changes_predictions_and_keeps_marks(teacher, quiz):
    mark(teacher, quiz, line(teacher, quiz, "closer"), "full")
    form = {
        "kind": "short",
        "text": SEASONS,
        "max_points": "1",
        "references": "Bananas are yellow.",
    }
    refusal = teacher.post(question_url("question-settings", quiz), form)
    assert "already has 2 points" in refusal.content.decode()
    teacher.post(question_url("question-settings", quiz), form | {"max_points": "4"})
    run_queued_jobs()
    assert "Likely correct" in line(teacher, quiz, "Bananas").text
    assert totals(teacher, quiz) == {"cy": "2", "dee": "2"}


def test_queries_do_not_grow_with_the_class(teacher, quiz, load):
    answers = {number: f"It is {number} degrees" for number in range(1, 60)}
    large = load(class_csv("How warm?", answers, SEASONS_REFERENCE))
    teacher.get("/")  # shows, and so clears, the upload's message

    def queries(question):
        url, analysis = question_url("question", question), question.analysis.pk
        with CaptureQueriesContext(connection) as captured:
            submit(
                teacher,
                html(teacher.get(url)).select_one(".line"),
                action="full",
                analysis=analysis,
            )
        return len(captured)

    assert queries(large) == queries(quiz)
    assert "Page 1 of 2" in page(teacher, large).text
