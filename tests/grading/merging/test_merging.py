from dataclasses import replace
from decimal import Decimal

import pytest

from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.core.errors import Refused
from essaygrade.grading.audit.drawing import draw_next, record_reading
from essaygrade.grading.checking.report import audit_report
from essaygrade.grading.decisions.marks import mark_answers, mark_group, marks_by_answer
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.questions import change_options, change_question
from essaygrade.grading.decisions.redo import redo
from essaygrade.grading.decisions.rubric import live_arguments, live_items
from essaygrade.grading.decisions.undo import next_to_undo, undo
from essaygrade.grading.essays.arguments import create_argument
from essaygrade.grading.essays.marks import mark_essay
from essaygrade.grading.merging.merge import merge_questions
from essaygrade.grading.models import Assignment, Delivery
from essaygrade.grading.release.released import report_of
from essaygrade.grading.release.results import results_of
from essaygrade.grading.short_answers.rubric_items import create_item
from essaygrade.grading.web.forms import QuestionForm
from tests.support.clients.pages import (
    UploadPage,
    exported,
    form_values,
    html,
    question_url,
    run_queued_jobs,
    text_of,
)
from tests.support.samples.classes import CARS_ESSAYS, as_csv
from tests.support.samples.questions import add_question


def two(course, kind="short", most=(10, 5), answers=({"ada": "Heat."}, {"ben": "Light."})):
    kept = add_question(course, kind, answers[0], max_points=most[0], references=["Hot."])
    absorbed = add_question(
        course, kind, answers[1], kept.assessment, max_points=most[1], references=["Warm."]
    )
    return kept, absorbed


def points(question):
    return {one.answer.student.key: one.points for one in marks_by_answer(question).values()}


def test_marks_keep_their_share_and_can_still_be_undone(teacher, instructor, course):
    kept, absorbed = two(course, most=(10, 4))
    ben = absorbed.answers.get()
    mark_answers(instructor, absorbed, [ben.pk], Decimal(1), "First thought")
    settings = replace(QuestionForm.for_stored(absorbed).record, max_points=Decimal(8))
    change_question(instructor, absorbed, settings, scales=True, note="Be kind.")
    mark_answers(instructor, absorbed, [ben.pk], Decimal(6), "Second thought")
    Assignment.objects.create(question=absorbed, grader=course.memberships.get())
    released = Delivery(student=ben.student, marks=results_of(kept.assessment)[1].marks)

    url = question_url("merge-question", kept)
    assert html(teacher.get(question_url("question-settings", kept))).select(f'[href="{url}"]')
    plan = html(teacher.get(url, {"other": absorbed.pk})).select_one("#plan")
    assert "Q2 is out of 8 and Q1 is out of 10" in text_of(plan)
    assert teacher.post(url, form_values(plan)).status_code == 302
    assert "merged already" in teacher.post(url, form_values(plan)).text

    kept = Question.objects.get()
    assert (kept.other_keys, kept.references, kept.note) == (["Q2"], ["Hot.", "Warm."], "Be kind.")
    assert points(kept) == {"ben": Decimal("7.5")} and kept.assignments.count() == 1
    assert report_of(released).answers[0][1][0].text == "Light."
    history = teacher.get(question_url("history", kept, ben.pk)).text
    assert "First thought" in history and "Q2 → Q1" in history
    undo(instructor, kept)
    assert points(kept) == {"ben": Decimal("2.5")}
    redo(instructor, kept)
    assert points(kept) == {"ben": Decimal("7.5")}
    undo(instructor, kept)
    undo(instructor, kept)
    assert (points(kept), kept.max_points, next_to_undo(instructor, kept)) == ({}, 10, None)


def test_like_rubric_items_become_one_and_unlike_ones_stay_apart(teacher, instructor, course):
    kept, absorbed = two(course)
    for question, worths in ((kept, (4, 1)), (absorbed, (2, 1))):
        for name, worth in zip(("Cause", "Effect"), worths, strict=True):
            create_item(instructor, question, name, Decimal(worth))
        items = list(live_items(question).values_list("pk", flat=True))
        mark_answers(instructor, question, [question.answers.get().pk], None, items=items)
    merge_questions(instructor, kept, absorbed)
    assert points(kept) == {"ada": 5, "ben": 6}
    assert [(one.name, one.points) for one in live_items(kept)] == [
        ("Cause", 4),
        ("Effect", 1),
        ("Effect (2)", 2),
    ]
    assert exported(teacher, kept.assessment)["ben"]["Q1 feedback"] == (
        "Cause (+4)\nEffect (2) (+2)"
    )


def test_essays_keep_their_evidence_and_are_analysed_together(teacher, instructor, course):
    essays = list(CARS_ESSAYS.items())
    kept, absorbed = two(course, "essay", answers=(dict(essays[:2]), dict(essays[2:])))
    run_queued_jobs()
    for question, names in ((kept, ["Air"]), (absorbed, ["Air", "Shops"])):
        answer = question.answers.first()
        for name in names:
            passages = [Passage(answer.pk, 0, 9)]
            create_argument(instructor, question, name, question.max_points / 5, confirmed=passages)
        mark_essay(instructor, question, answer.pk, None)
    merge_questions(instructor, kept, absorbed)
    assert sorted(points(kept).values()) == [2, 4]
    air, shops = live_arguments(kept)
    assert (air.evidence.count(), shops.evidence.count()) == (2, 1)
    pages = [("question",), ("essays",), ("argument", air.pk), ("essay", answer.pk), ("report",)]
    for _before_and_after_the_analysis in range(2):
        for name, *rest in pages:
            assert teacher.get(question_url(name, kept, *rest), follow=True).status_code == 200
        run_queued_jobs()
    analysed = Question.objects.get().analysis.sentences.values_list("answer", flat=True)
    assert set(analysed) == set(kept.answers.exclude(text="").values_list("pk", flat=True))


def test_a_reworded_header_is_one_question_in_every_later_upload(teacher, instructor, course):
    rows = [["name", "Wyh?", "Why?"], ["Ada", "It is the heat.", ""], ["Ben", "", "It is the sun."]]
    rows += [["Cy", "", ""]]
    assert UploadPage(teacher, course, as_csv(rows)).store()
    absorbed, kept = Question.objects.all()
    mark_answers(instructor, absorbed, [absorbed.answers.first().pk], Decimal(1))
    merge_questions(instructor, kept, absorbed)
    before = exported(teacher, kept.assessment), list(Answer.objects.values())
    assert [(one["Total"], one["Out of"]) for one in before[0].values()][0] == ("1", "1")

    page = UploadPage(teacher, course, as_csv(rows))
    assert "0 new answers, 3 already here" in page.text and page.store({"outdated": "on"})
    assert (exported(teacher, kept.assessment), list(Answer.objects.values())) == before
    page = UploadPage(teacher, course, as_csv([*rows, ["Dee", "One.", "Two."]]))
    assert not page.store() and "Dee has two answers" in page.text
    assert UploadPage(teacher, course, as_csv([*rows, ["Dee", "Late.", ""]])).store()
    assert (Question.objects.get().current_answers().count(), Assessment.objects.count()) == (4, 1)


def test_points_in_a_later_file_are_scaled_as_the_merged_marks_were(teacher, instructor, course):
    kept, absorbed = two(course)
    Question.objects.filter(pk=absorbed.pk).update(key="q2")
    merge_questions(instructor, kept, absorbed)
    late = as_csv([["student", "question id", "answer", "points"], ["cy", "Q2", "Sun.", "4"]])
    page = UploadPage(teacher, course, late, opened_from=kept.assessment_id)
    assert page.map("points", "points").store()
    assert points(kept) == {"cy": 8}


def test_it_is_refused_where_something_would_be_lost_or_change(instructor, course):
    def refused(reason, kept, absorbed):
        with pytest.raises(Refused, match=reason):
            merge_questions(instructor, kept, absorbed)
        assert kept.assessment.questions.count() == 2

    refused("same attempt", *two(course, answers=({"ada": "Heat."}, {"ada": "Light."})))
    kept, absorbed = two(course, answers=({"ada": "Heat."}, {"ada": ""}))
    mark_answers(instructor, absorbed, [absorbed.answers.get().pk], Decimal(1))
    refused("same attempt", kept, absorbed)
    refused("same assessment", kept, two(course)[1])

    kept, absorbed = two(course)
    create_item(instructor, absorbed, "Slip", Decimal(-1))
    change_options(instructor, absorbed, starts_from_full=True)
    refused("sums its rubric differently", kept, absorbed)

    kept, absorbed = two(course)
    mark_group(instructor, absorbed, [absorbed.answers.get().pk], [], Decimal(5))
    draw = draw_next(instructor, kept.assessment)
    refused("audit is waiting", kept, absorbed)
    record_reading(instructor, draw, Decimal(4))
    merge_questions(instructor, kept, absorbed)
    assert (audit_report(kept.assessment).wrong, points(kept)) == (1, {"ben": 8})


def test_consent_to_research_does_not_spread_to_another_questions_students(
    instructor, course, share
):
    share()
    shared = Question.objects.get()
    other = add_question(course, answers={"zed": "Mine."}, assessment=shared.assessment)
    for pair in ((shared, other), (other, shared)):
        with pytest.raises(Refused, match="shared for research"):
            merge_questions(instructor, *pair)
