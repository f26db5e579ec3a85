from decimal import Decimal

import pytest
from django.utils import timezone

from essaygrade.answers.models import Question
from essaygrade.courses.models import User
from essaygrade.grading.decisions import comments, marks
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.essays import arguments
from essaygrade.grading.essays import marks as essay_marks
from essaygrade.grading.models import Delivery, DeliveryState, Mark, PassageComment, Release
from essaygrade.grading.release.results import results_of
from essaygrade.grading.short_answers import moves, rubric_items
from tests.support.clients.pages import UploadPage, html, question_url, text_of
from tests.support.queries import queries_for
from tests.support.samples import classes


@pytest.fixture
def unanalysed(teacher, course):
    def store(answers, kind):
        page = UploadPage(teacher, course, classes.class_csv("Why?", answers, max_points=5))
        assert page.store({page.field(0, "kind"): kind})
        return Question.objects.get()

    return store


def open_history(client, answer):
    return html(client.get(question_url("history", answer.question, answer.pk)))


def events(page):
    """Each event's words, less its time."""
    for time in page.select("time"):
        time.decompose()
    return [text_of(event) for event in page.select(".timeline > li")]


def test_a_short_answers_marks_sums_moves_and_undoing_are_told_newest_first(
    teacher, instructor, unanalysed
):
    question = unanalysed({"adalovelace": "The <b>tilt</b>.", "ben": "The sun."}, "short")
    answer, other = question.answers.all()
    tess = User.objects.create(username="tess")
    item = rubric_items.create_item(instructor, question, "Tilt", Decimal(2))
    marks.mark_group(instructor, question, [answer.pk, other.pk], [other.pk], Decimal(1))
    url = question_url("history", question, answer.pk)
    few = queries_for(teacher, url)
    marks.mark_answers(
        tess, question, [answer.pk], None, "Good", items=[item.pk], adjustment=Decimal("-0.5")
    )
    rubric_items.update_item(instructor, item, "Tilt", Decimal(3), "")
    moves.place_answers(instructor, question, [answer.pk], other.pk)
    moves.place_answers(instructor, question, [answer.pk], None)
    marks.mark_answers(instructor, question, [answer.pk], Decimal(5))
    undo(instructor, question)

    page = open_history(teacher, answer)
    assert events(page) == [
        "Undo: Mark an answer instructor ·",
        "Mark an answer Undone by instructor instructor · Points: 5, read individually.",
        "Move answers instructor · Returned to its suggested group.",
        "Move answers instructor · Moved to the group of this answer: The sun.",
        "Change a rubric item (Tilt) instructor · "
        "Summed again to 2.5. It is still the mark that tess gave. The mark that stands",
        "Mark an answer tess · Points: 1.5, read individually. "
        "Rubric items: Tilt Adjustment: −0.5 Feedback: Good",
        "Mark several answers instructor · Points: 1, applied to a group.",
        "Imported",
    ]
    # After an undo, two more find what can be undone and redone.
    assert queries_for(teacher, url) == few + 2
    assert text_of(page.select_one(".standing")) == "2.5 / 5 read"
    assert page.select_one(".prose").text == "The <b>tilt</b>."
    assert page.select_one("#grade")["href"].endswith(f"?answer={answer.pk}")
    assert "adalovelace" not in str(page)

    # Rows that were stored before undo existed do not say what retired them.
    Mark.objects.update(retired_by=None)
    told = events(open_history(teacher, answer))
    assert told[-2] == "Mark several answers instructor · Points: 1, applied to a group."


def test_an_essays_passages_comments_release_and_earlier_version(teacher, instructor, unanalysed):
    question = unanalysed({"ada": "😀 Fumes harm. Shops close.", "ben": "No."}, "essay")
    old = question.answers.first()
    fumes, shops = Passage(old.pk, 2, 13), Passage(old.pk, 14, 26)
    air = arguments.create_argument(instructor, question, "Air", Decimal(3))
    essay_marks.accept_suggestions(instructor, question, {air: [fumes]})
    arguments.decide(instructor, air, [shops], False)
    essay_marks.mark_essay(instructor, question, old.pk, None)
    comments.add_comment(instructor, question, shops, "Source?")
    comments.change_comment(instructor, question, PassageComment.objects.get().pk, "")
    Delivery.objects.create(
        release=Release.objects.create(assessment=question.assessment, previewed_by=instructor),
        student=old.student,
        state=DeliveryState.DELIVERED,
        marks=results_of(question.assessment)[0].marks,
        released_by=instructor,
        delivered_at=timezone.now(),
    )
    question.answers.filter(pk=old.pk).update(is_current=False)
    scan = question.answers.create(student=old.student, version=2, is_readable=False)

    page = open_history(teacher, old)
    assert [text_of(one) for one in page.select(".version .heading")] == [
        "Version 2, the one that counts Ungraded",
        "Version 1, since replaced 3 / 5 read",
    ]
    assert events(page) == [
        "Imported Nothing has been decided about it.",
        "Released as 3 / 5 instructor ·",
        "Comment instructor · Comment deleted: Source? Shops close.",
        "Comment instructor · Comment: Source? Shops close.",
        "Mark an answer instructor · Confirmed: Air Fumes harm. "
        "Points: 3, read individually. They are the sum of its arguments. The mark that stands",
        "Decide on passages (Air) instructor · Rejected: Air Shops close.",
        "Accept predictions instructor · Accepted without reading: Air Fumes harm. "
        "Points: 3, accepted from a prediction. They are the sum of its arguments.",
        "Imported",
    ]
    assert page.select_one("#grade")["href"] == question_url("original", question, scan.pk)
    assert teacher.get(question_url("history", question, scan.pk + 1)).status_code == 404
