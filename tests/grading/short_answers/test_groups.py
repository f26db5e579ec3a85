import json
import re
from urllib.parse import parse_qsl

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from essaygrade.analysis.stored import short_answers_of
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.learning.predictions import predictions
from essaygrade.grading.models import Mark
from tests.support.clients.pages import HTMX, html, question_url, run_queued_jobs, text_of
from tests.support.clients.panel import (
    add_item,
    assistant_in,
    column,
    group,
    inherited,
    line,
    mark,
    page,
    row_with,
    send,
)
from tests.support.samples.classes import GROUPED_ANSWERS, SEASONS, SEASONS_REFERENCE, class_csv


@pytest.fixture
def quiz(load):
    return load(class_csv(SEASONS, GROUPED_ANSWERS, SEASONS_REFERENCE))


def credit(question, student):
    return predictions(question, question.analysis)[answer_id(question, student)].credit


def answer_id(question, student):
    return question.current_answers().get(student__key=student).pk


def companions(client, question, student):
    """The students whose answers the page shows in the same group as this one's."""
    keys = {str(pk): key for pk, key in question.answers.values_list("pk", "student__key")}
    for card in page(client, question).select(".group"):
        members = {
            keys[pk] for row in card.select(".line") for pk in row["data-answers"].split(",")
        }
        if student in members:
            return members - {student}


def move(client, question, student, to):
    form = page(client, question).select_one("#move")
    to = to if to in ("own", "back") else answer_id(question, to)
    assert send(client, form, answers=answer_id(question, student), to=to).status_code == 200


def undo(client, question):
    assert client.post(question_url("undo", question), headers=HTMX).status_code == 200


def test_groups_come_largest_first_with_counts_and_predictions_but_no_names(teacher, quiz):
    first, second = page(teacher, quiz).select(".group-head")
    assert re.match(r"4 answers (Likely incorrect · \d+%|Unsure)", text_of(first))
    assert text_of(second).startswith("2 answers Likely correct")
    assert "× 2" in text_of(line(teacher, quiz, "closer"))
    assert column(teacher, quiz) == {}

    banana = line(teacher, quiz, "Bananas")
    assert re.search(r"yellow\. Student \w{4} ", text_of(banana))
    assert "Bananas" in teacher.get(banana.select_one(".history")["href"]).text
    send(teacher, page(teacher, quiz).select_one(".controls"), names="show")
    assert "yellow. hal" in text_of(line(teacher, quiz, "Bananas"))


def test_an_individual_mark_outranks_the_groups_whichever_came_first(teacher, quiz):
    mark(teacher, line(teacher, quiz, "nearer"), points="0,5", feedback="Close")
    mark(teacher, group(teacher, quiz, "closer"), "zero", feedback="Not distance")
    mark(teacher, line(teacher, quiz, "nearest"), "full")
    assert column(teacher, quiz) == {"cy": "0", "dee": "0", "eli": "0.5", "fay": "2"}
    assert column(teacher, quiz, "feedback") == {
        "cy": "Not distance",
        "dee": "Not distance",
        "eli": "Close",
    }
    statuses = column(teacher, quiz, "status")
    assert (statuses["cy"], statuses["eli"]) == ("applied to a group", "read individually")
    assert "2 keep their own marks" in group(teacher, quiz, "closer").text
    mark(teacher, group(teacher, quiz, "closer"), "clear")
    assert column(teacher, quiz) == {"eli": "0.5", "fay": "2"}


def test_a_groups_feedback_does_not_go_with_the_opposite_verdict(teacher, quiz):
    mark(teacher, group(teacher, quiz, "closer"), "zero", feedback="Not\r\ndistance")
    mark(teacher, line(teacher, quiz, "nearer"), "zero")
    mark(teacher, line(teacher, quiz, "nearest"), "full")
    feedback = column(teacher, quiz, "feedback")
    assert (feedback["eli"], "fay" in feedback) == ("Not\ndistance", False)


def test_changes_append_to_a_history(teacher, instructor, quiz):
    for action in ("full", "full", "zero", "clear"):
        mark(teacher, line(teacher, quiz, "Bananas"), action)
    history = Mark.objects.values_list("points", "is_current", "marked_by")
    assert list(history) == [(p, p is None, instructor.pk) for p in (2, 0, None)]


def test_rubric_items_toggle_and_typed_points_adjust_their_sum(teacher, quiz):
    tilt = add_item(teacher, quiz, "Tilt", "1", "Yes, the tilt.")
    light = add_item(teacher, quiz, "Direct light", "0.5")

    def after(action, **typed):
        response = mark(teacher, line(teacher, quiz, "Because the axis"), action, **typed)
        return response.status_code, column(teacher, quiz).get("ada")

    assert [after(tilt), after(light), after(tilt)] == [(200, "1"), (200, "1.5"), (200, "0.5")]
    assert after("save", feedback="Why?") == (200, "0.5")
    assert column(teacher, quiz, "feedback") == {"ada": "Direct light (+0.5)\nWhy?"}
    assert [after("save", points="3"), after("save", points="0.75")] == [
        (422, "0.5"),
        (200, "0.75"),
    ]
    assert "+0.5 Direct light +0.25 adjustment" in text_of(line(teacher, quiz, "Because the axis"))
    assert [after(tilt), after("zero"), after(light), after(light)] == [
        (200, "1.75"),
        (200, "0"),
        (200, "0.5"),
        (200, "0"),
    ]


def test_a_mark_updates_the_other_predictions_in_the_same_response(teacher, quiz):
    before = credit(quiz, "eli")
    response = html(mark(teacher, line(teacher, quiz, "Because the axis"), "zero"))
    chips = json.loads(response.select_one("#new-predictions script").text)
    fresh = {row["id"]: row.select_one(".predicted") for row in page(teacher, quiz).select(".line")}
    assert credit(quiz, "eli") != before
    assert all(chips[row][1] == chip.text for row, chip in fresh.items() if chip)
    assert "1 of 8 marked" in text_of(response.select_one("#progress"))


def test_a_large_group_shows_a_part_and_only_that_part_counts_as_read(teacher, load):
    answers = {f"s{times}": GROUPED_ANSWERS["cy"] + " Really." * times for times in range(10)}
    question = load(class_csv(SEASONS, answers | {"b1": "", "b2": " ", "b3": ""}))
    card = page(teacher, question).select_one(".group")
    assert len(card.select(".line")) == 8
    mark(teacher, card.select_one(".group-head"), "zero")
    mark(teacher, line(teacher, question, "Blank"), "zero")
    assert sorted(column(teacher, question, "status").values()) == [
        *["applied to a group"] * 8,
        *["applied to a group, not read"] * 2,
        *["read individually"] * 3,
    ]
    more = card.select_one(".group-foot button")
    whole = html(teacher.get(f"{more['hx-get']}&analysis={question.analysis.pk}"))
    assert "2 answers not shown" in more.text
    assert len(whole.select(".line")) == 10
    each = line(teacher, question, "Blank").find_parent("section").select_one(".group-foot button")
    assert len(html(teacher.get(each["hx-get"], inherited(each))).select(".line")) == 3


def test_a_subgroup_is_marked_as_one(teacher, quiz):
    # The suggestions are set by hand, so that this does not depend on where the model cuts.
    for students, subgroup in ((["cy", "dee", "eli"], 20), (["fay"], 21)):
        quiz.analysis.refined_suggestions.filter(answer__student__key__in=students).update(
            subgroup=subgroup
        )
    [head] = group(teacher, quiz, "closer").parent.select(".subgroup-head")
    assert text_of(head).startswith("Subgroup of 3")
    mark(teacher, head, "zero")
    assert column(teacher, quiz) == {"cy": "0", "dee": "0", "eli": "0"}
    assert group(teacher, quiz, "closer").has_attr("data-ungraded")


def test_the_ungraded_filter_keeps_what_is_marked_under_it(teacher, quiz):
    mark(teacher, line(teacher, quiz, "closer"), "zero")
    address = question_url("question", quiz) + page(teacher, quiz).find(id="only-ungraded")["href"]
    filtered = html(teacher.get(address))
    assert "closer" not in filtered.select_one("#groups").text
    head = row_with(filtered, "nearer").find_parent("section").select_one(".group-head")
    update = html(mark(teacher, head, "full"))
    assert [row["data-old_points"] for row in update.select(".line")] == ["2", "2"]
    assert "nearer" in teacher.get(address).text
    assert column(teacher, quiz) == {"cy": "0", "dee": "0", "eli": "2", "fay": "2"}
    assert teacher.get(question_url("question", quiz), {"ungraded": "x"}).status_code == 404


def test_an_answer_moves_out_across_and_back_and_drags_no_other(teacher, quiz):
    move(teacher, quiz, "fay", "own")
    assert companions(teacher, quiz, "fay") == set()
    move(teacher, quiz, "hal", "fay")
    move(teacher, quiz, "eli", "hal")
    assert companions(teacher, quiz, "fay") == {"hal", "eli"}
    move(teacher, quiz, "fay", "eli")  # a cycle
    assert companions(teacher, quiz, "fay") == {"hal", "eli"}
    move(teacher, quiz, "fay", "back")
    assert companions(teacher, quiz, "fay") == {"cy", "dee"}
    assert companions(teacher, quiz, "hal") == {"eli"}
    move(teacher, quiz, "hal", "own")
    assert companions(teacher, quiz, "hal") == set()
    undo(teacher, quiz)
    undo(teacher, quiz)
    assert companions(teacher, quiz, "fay") == {"hal", "eli"}

    def offered(**query):
        choices = page(teacher, quiz, "other-groups", answers=answer_id(quiz, "eli"), **query)
        return [text_of(button) for button in choices.select("button")]

    assert offered()[0] == f"{GROUPED_ANSWERS['cy']} 2 answers"
    assert offered(words="BECAUSE") == [f"{GROUPED_ANSWERS['ada']} 2 answers"]


def test_marks_and_moves_outlast_regrouping_and_a_resubmitted_anchor(teacher, quiz, load):
    mark(teacher, group(teacher, quiz, "closer"), "zero", feedback="Not distance")
    move(teacher, quiz, "eli", "hal")
    move(teacher, quiz, "fay", "hal")
    before = column(teacher, quiz), column(teacher, quiz, "feedback")
    for name in ("Finer", "Finer", "Coarser"):
        button = page(teacher, quiz).find("button", string=name)
        send(teacher, button.parent, fineness=button["value"])
        run_queued_jobs()
    quiz.refresh_from_db()
    assert quiz.analysis.fineness == 1
    assert companions(teacher, quiz, "hal") == {"eli", "fay"}
    load(class_csv(SEASONS, GROUPED_ANSWERS | {"hal": GROUPED_ANSWERS["ada"]}))
    assert companions(teacher, quiz, "eli") == {"fay"}
    assert (column(teacher, quiz), column(teacher, quiz, "feedback")) == before


def test_a_colleagues_mark_or_move_is_not_overwritten_unseen(teacher, course, quiz):
    assistant, stale = assistant_in(course), page(teacher, quiz)
    mark(assistant, line(assistant, quiz, "Bananas"), "zero")
    move(assistant, quiz, "eli", "own")
    refusal = mark(teacher, row_with(stale, "Bananas"), "full")
    assert (refusal.status_code, column(teacher, quiz)) == (409, {"hal": "0"})
    assert "Tia gave an answer here 0 / 2" in refusal.text
    moving = send(teacher, stale.find(id="move"), answers=answer_id(quiz, "eli"), to="back")
    assert moving.status_code == 409
    mark(teacher, row_with(stale, "Bananas"), "full", overrule=refusal["Revision"])
    assert column(teacher, quiz) == {"hal": "2"}
    assert not re.search("Finer|Make it a reference", page(assistant, quiz).text)


def test_without_a_reference_predictions_start_with_the_first_marks(teacher, load):
    def chip(student):
        return page(teacher, question).select_one(f"#line-{answer_id(question, student)}").text

    more = {
        f"{way}, {GROUPED_ANSWERS[student]}": action
        for way in ("Clearly", "Surely", "Plainly", "Obviously")
        for student, action in (("ben", "full"), ("eli", "zero"))
    }
    others = dict(enumerate(more))
    question = load(class_csv(SEASONS, GROUPED_ANSWERS | others))
    assert {chip.text for chip in page(teacher, question).select(".predicted")} == {""}
    mark(teacher, line(teacher, question, "Because the axis"), "full")
    mark(teacher, line(teacher, question, "closer"), "zero")
    assert "2 / 2" in chip("ben")
    for text, action in more.items():
        mark(teacher, line(teacher, question, text), action)
    assert "Likely correct" in chip("ben")
    assert "Likely incorrect" in chip("eli")


def test_bad_points_are_refused_in_words(teacher, quiz):
    head = group(teacher, quiz, "closer")
    causes = {"3": "between 0 and 2", "-1": "between 0 and 2", "two": "not a number", "": "Enter"}
    for points, cause in causes.items():
        response = mark(teacher, head, points=points)
        assert (response.status_code, Mark.objects.count()) == (422, 0)
        assert cause in response.text


def test_an_old_page_marks_only_the_answers_that_were_on_it_and_still_stand(teacher, quiz, load):
    head, replaced = group(teacher, quiz, "closer"), line(teacher, quiz, "Bananas")
    load(class_csv(SEASONS, GROUPED_ANSWERS | {"late": GROUPED_ANSWERS["cy"], "hal": "The tilt."}))
    assert mark(teacher, head, "zero")["HX-Refresh"] == "true"
    assert "replaced by a newer one" in mark(teacher, replaced, "zero").text
    assert set(column(teacher, quiz)) == {"cy", "dee", "eli", "fay"}


def test_a_new_reference_changes_predictions_and_keeps_marks(teacher, quiz):
    mark(teacher, line(teacher, quiz, "closer"), points="2")
    form = {
        "scales": "keep",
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
    assert column(teacher, quiz) == {"cy": "2", "dee": "2"}


def test_queries_do_not_grow_with_the_class(teacher, load):
    def queries(size):
        answers = {number: f"It is {number // 2} degrees" for number in range(2, size + 2)}
        answers |= {"typo": "It is the 1 degrees", "alone": "Warm"}
        question = load(class_csv(f"How warm, of {size}?", answers, SEASONS_REFERENCE))
        item = add_item(teacher, question, "Unit", "1")
        mark(teacher, line(teacher, question, "is 1 degrees"), "full")
        mark(teacher, line(teacher, question, "the 1 degrees"), "zero")
        with CaptureQueriesContext(connection) as captured:
            mark(teacher, line(teacher, question, "is 2 degrees"), item)
            mark(teacher, line(teacher, question, "the 1 degrees", "flags"), item)
            mark(
                teacher,
                page(teacher, question, "guided", answer=answer_id(question, "6")).article,
                "full",
            )
            for name in ("rubric", "look-over"):
                page(teacher, question, name)
        return len(captured), question

    (few, _), (many, large) = queries(30), queries(70)
    # Only the large class has another answer to serve, which takes three.
    assert many <= few + 3
    first = page(teacher, large)
    assert "Page 1 of " in first.text
    assert first.find(id="unfinished")["data-href"] == "?page=2#ungraded"


def test_a_group_mark_that_would_reach_nobody_is_refused(teacher, instructor, quiz):
    answers = list(quiz.answers.values_list("pk", flat=True)[:2])
    mark_answers(instructor, quiz, answers, quiz.max_points)
    listed = ",".join(map(str, answers))
    form = {"action": "zero", "answers": listed, "shown": listed, "feedback": "Typed"}
    refusal = teacher.post(question_url("mark-short", quiz, 0), form, headers=HTMX)
    assert "a mark of its own" in refusal.text


def test_each_student_of_a_large_group_comes_a_page_at_a_time(teacher, load):
    question = load(class_csv(SEASONS, {f"s{n}": "The axis is tilted." for n in range(60)}))
    listing = inherited(page(teacher, question).select_one(".group"))

    def turn(card, label):
        button = card.find("button", string=label)
        address, _mark, query = button["hx-get"].partition("?")
        asked = listing | dict(parse_qsl(query))
        return html(teacher.get(address, asked, headers=HTMX)).select_one(".group")

    def students(card):
        return [int(row["data-answers"]) for row in card.select(".line")]

    first = turn(page(teacher, question), "Show each student")
    second = turn(first, "Next")
    last = turn(second, "Next")
    assert "Answers 51–60 of 60" in text_of(last) and not last.find("button", string="Next")
    listed = students(first) + students(second) + students(last)
    assert sorted(listed) == sorted(question.answers.values_list("pk", flat=True))
    assert students(turn(last, "Previous")) == students(second)

    kept = listing | {name: second[f"data-{name}"] for name in ("expanded", "skip")}
    after = html(mark(teacher, second.select_one(".line"), "zero", **kept))
    assert students(after) == students(second) == listed[25:50]
    head = after.select_one(".group-head")
    assert "35 answers that are not shown" in head["data-unseen"]
    mark(teacher, head, "full", **kept)
    marks = Mark.objects.filter(is_current=True)
    assert sorted(one.points for one in marks) == [0] + [2] * 59
    assert {one.answer_id for one in marks if one.was_shown} == set(students(second))


def test_the_different_answers_of_a_large_group_come_a_page_at_a_time(teacher, load):
    answers = {f"s{number}": f"It is {number} degrees" for number in range(60)}
    question = load(class_csv(SEASONS, answers | {"twin": answers["s0"]}))
    for rows in (question.analysis.suggestions, question.analysis.refined_suggestions):
        rows.update(group=0, subgroup=F("row") % 2)
        rows.filter(answer__text=answers["s0"]).update(subgroup=0)
    short_answers_of.cache_clear()
    start = page(teacher, question).select_one(".group")
    listing = inherited(start)

    def turn(card, label):
        address, _mark, query = card.find("button", string=re.compile(label))["hx-get"].partition(
            "?"
        )
        asked = listing | dict(parse_qsl(query))
        return html(teacher.get(address, asked, headers=HTMX)).select_one(".group")

    def lines(card):
        return [row["data-answers"] for row in card.select(".line")]

    first = turn(start, "Show more")
    second = turn(first, "Next")
    last = turn(second, "Next")
    assert set(lines(start)) < set(lines(first))
    assert "Different answers 41–60 of 60" in text_of(last)
    assert not last.find("button", string="Next")
    listed = ",".join(lines(first) + lines(second) + lines(last)).split(",")
    assert sorted(map(int, listed)) == sorted(question.answers.values_list("pk", flat=True))
    assert lines(turn(last, "Previous")) == lines(second)
    assert "Answers 1–25 of 61" in text_of(turn(second, "Show each student"))

    kept = listing | {name: second[f"data-{name}"] for name in ("more", "skip")}
    after = html(mark(teacher, second.select_one(".line"), "zero", **kept))
    assert lines(after) == lines(second) and len(lines(after)) == 20
    mark(teacher, after.select_one(".group-head"), "full", **kept)
    marks = Mark.objects.filter(is_current=True)
    assert sorted(one.points for one in marks) == [0] + [2] * 60
    assert {str(one.answer_id) for one in marks if one.was_shown} == set(lines(second))
