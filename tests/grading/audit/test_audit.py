"""The blind audit, through its pages."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from essaygrade.answers.models import Answer
from essaygrade.courses.api import set_role
from essaygrade.courses.models import Role, User
from essaygrade.grading.audit.drawing import draw_next, record_reading
from essaygrade.grading.checking.report import audit_report
from essaygrade.grading.decisions.marks import (
    accept_predictions,
    mark_answers,
    mark_group,
    marks_by_answer,
)
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.questions import change_options
from essaygrade.grading.decisions.undo import next_to_undo, undo
from essaygrade.grading.essays.arguments import create_argument, update_argument
from essaygrade.grading.essays.marks import accept_suggestions, save_remarks
from essaygrade.grading.models import ActionKind, Draw, How
from essaygrade.grading.release.results import results_of
from essaygrade.grading.short_answers.rubric_items import create_item, delete_item, update_item
from ml.audit import Sample
from tests.support.clients.pages import HTMX, UploadPage, client_for, form_values, html, text_of
from tests.support.samples.classes import class_csv

ONE, TWO = Decimal(1), Decimal(2)


class Auditor:
    def __init__(self, client, question):
        self.client, self.assessment = client, question.assessment

    def url(self, name):
        return reverse(name, args=[self.assessment.course_id, self.assessment.pk])

    def overview(self, **query):
        return html(self.client.get(self.url("audit"), query)).main

    def start(self):
        self.page = html(self.client.post(self.url("audit-draw"), follow=True))
        return self

    @property
    def form(self):
        return self.page.select_one(".audit-reading form")

    @property
    def answer(self):
        return Draw.objects.get(pk=form_values(self.form)["draw"][0]).answer

    def post(self, action="save", **values):
        values = form_values(self.form) | values | {"action": action}
        return self.client.post(self.form["hx-post"], values, headers=HTMX)

    def give(self, action="save", **values):
        response = self.post(action, **values)
        assert response.status_code == 200, response.text
        self.page = html(response)
        return text_of(self.page.select_one("#outcome"))


def figures(page, name):
    return {text_of(one.dt): int(text_of(one.dd)) for one in page.select(f"#{name} > div")}


def ids(question):
    return list(question.current_answers().values_list("pk", flat=True))


@pytest.fixture
def make(teacher, course):
    """A question that is never analysed, which the audit does not need."""

    def make(size, kind="short", more=None):
        answers = {f"s{n}": f"It tilts {n}. So <b>there</b>." for n in range(size)} | (more or {})
        page = UploadPage(teacher, course, class_csv("Why summer?", answers, "The axis."))
        assert page.store({page.field(0, "kind"): kind}), page.text
        return course.assessments.last().questions.get()

    return make


def read_clean(user, question, count):
    for _ in range(count):
        draw = draw_next(user, question.assessment)
        record_reading(user, draw, draw.points)


def test_a_group_that_was_all_on_screen_needs_no_audit(make, instructor, teacher):
    question = make(3)
    mark_group(instructor, question, ids(question), ids(question), ONE)
    shown = text_of(Auditor(teacher, question).overview())
    assert "There is nothing to audit" in shown


def test_the_page_counts_how_marks_were_given_and_audits_only_the_unread(make, instructor, teacher):
    question = make(6, more={"zed": ""})
    auditor, answers = Auditor(teacher, question), ids(question)
    assert "nothing to audit" in text_of(auditor.overview())
    assert auditor.start().form is None

    mark_answers(instructor, question, answers[:1], TWO)
    mark_group(instructor, question, [*answers[1:3], answers[6]], answers[1:2], TWO)
    accept_predictions(instructor, question, dict.fromkeys(answers[3:5], TWO))
    page = auditor.overview()
    assert figures(page, "origins") == {
        "Read individually": 1,
        "Looked over": 1,
        "Not seen": 3,
        "Blank": 1,
        "Ungraded": 1,
    }
    assert "3 answers were marked without being seen" in text_of(page)

    served = []
    auditor.start()
    while auditor.form:
        served.append(auditor.answer.pk)
        auditor.give("full" if len(served) > 1 else "zero")
    assert sorted(served) == answers[2:5]
    page = auditor.overview()
    assert "Someone has seen every answer" in text_of(page)
    assert list(figures(page, "findings").values()) == [3, 1, 1, 0]
    assert f"?answer={served[0]}" in page.select_one(".audit-errors a")["href"]


def test_it_stops_at_the_target_and_can_be_taken_further(make, instructor, teacher):
    question = make(60)
    mark_group(instructor, question, ids(question), (), TWO)
    auditor = Auditor(teacher, question)
    teacher.post(auditor.url("audit-target"), {"target": 10})
    auditor.start()
    while auditor.form:
        auditor.give("full")
    assert "enough to release" in auditor.page.text
    assert audit_report(question.assessment).read == Sample.from_fixed(60, []).more_to_read(6)
    auditor.start().give("full")
    assert auditor.form


def test_the_page_is_the_same_whatever_the_hidden_mark(make, instructor, teacher):
    question = make(1)
    item = create_item(instructor, question, "Names the tilt", ONE, "Well spotted.")
    mark_group(instructor, question, ids(question), (), None, "Secret.", items=[item.pk])
    auditor = Auditor(teacher, question).start()
    first = auditor.page.select_one("#reading")
    for shown in ("Why summer?", "The axis.", "Names the tilt", "So <b>there</b>."):
        assert shown in text_of(first)
    assert "Secret" not in str(auditor.page) and "Well spotted" not in str(auditor.page)

    mark_group(instructor, question, ids(question), (), None)
    accept_predictions(instructor, question, dict.fromkeys(ids(question), TWO))
    Draw.objects.update(points=TWO)
    assert auditor.start().page.select_one("#reading") == first


def test_agreeing_keeps_the_feedback_and_differing_drops_it(make, instructor, teacher):
    question = make(3)
    tilt = create_item(instructor, question, "Tilt", ONE)
    light = create_item(instructor, question, "Light", Decimal("0.5"))
    mark_group(instructor, question, ids(question), (), None, "Half.", items=[tilt.pk])
    auditor = Auditor(teacher, question).start()

    for bad in ({}, {"points": "3"}, {"points": "lots"}, {"ticked": [0]}, {"ticked": ["x"]}):
        assert auditor.post(**bad).status_code == 422
    assert auditor.post(draw=0, points="1").status_code == 404
    both = {"ticked": [tilt.pk, light.pk]}
    summed = teacher.post(auditor.url("audit-sum"), form_values(auditor.form) | both)
    assert summed.text.strip() == "Ticked: 1.5 / 2"

    agreed = auditor.answer.pk
    assert auditor.give(points="1,0").startswith("Agreed.")
    ticked = auditor.answer.pk
    assert "had 1 / 2 and now has your 1.5 / 2" in auditor.give(**both)
    typed = auditor.answer.pk
    auditor.give(points="0.25", **both)

    marks = marks_by_answer(question)
    assert {pk: (one.points, one.feedback, one.items) for pk, one in marks.items()} == {
        agreed: (1, "Half.", [tilt.pk]),
        ticked: (1.5, "", [tilt.pk, light.pk]),
        typed: (0.25, "", []),
    }
    origins = {(one.how, one.was_shown, one.action.kind) for one in marks.values()}
    assert origins == {(How.READ, True, ActionKind.AUDIT)}
    assert next_to_undo(instructor, question).kind == ActionKind.MARK_GROUP


def test_an_essay_is_summed_from_ticked_arguments_and_its_own_are_hidden(make, instructor, teacher):
    question = make(2, "essay")
    tilt = create_argument(instructor, question, "Tilt", ONE)
    light = create_argument(instructor, question, "Light", Decimal("1.5"))
    accept_suggestions(instructor, question, {tilt: [Passage(pk, 0, 8) for pk in ids(question)]})
    for pk in ids(question):
        save_remarks(instructor, question, pk, "Only the tilt.", Decimal(0))
    auditor = Auditor(teacher, question).start()
    assert not auditor.page.select("#answer *, #reading [checked]")
    assert "Only the tilt" not in str(auditor.page)

    agreed = auditor.answer.pk
    assert auditor.give(ticked=[tilt.pk]).startswith("Agreed.")
    corrected = auditor.answer.pk
    assert "now has your 1.5 / 2" in auditor.give(ticked=[light.pk])

    update_argument(instructor, tilt, "Tilt", TWO)
    update_argument(instructor, light, "Light", ONE)
    told = {
        mark["answer_id"]: (mark["points"], mark["feedback"], len(mark["comments"]))
        for result in results_of(question.assessment)
        for mark in result.marks
    }
    assert told == {
        agreed: ("2", "Only the tilt.", 1),
        corrected: ("1", "Light (+1)\nOnly the tilt.", 0),
    }


def told(question):
    (mark,) = results_of(question.assessment)[0].marks
    return mark["points"], mark["feedback"], [one["text"] for one in mark["comments"]]


def test_an_audited_essay_keeps_its_points_when_the_accepting_is_undone(make, instructor, teacher):
    question = make(1, "essay")
    tilt = create_argument(instructor, question, "Tilt", ONE)
    accept_suggestions(instructor, question, {tilt: [Passage(*ids(question), 0, 8)]})
    Auditor(teacher, question).start().give(points="1")
    undo(instructor, question)
    assert told(question) == ("1", "", ["Tilt (+1)"])


def test_an_essay_follows_the_arguments_that_the_auditor_ticked(make, instructor, teacher):
    question = make(1, "essay")
    found = {
        create_argument(instructor, question, name, ONE): [Passage(*ids(question), 0, 8)]
        for name in ("Tilt", "Light")
    }
    accept_suggestions(instructor, question, found)
    tilt, _ = found
    Auditor(teacher, question).start().give(ticked=[tilt.pk])
    update_argument(instructor, tilt, "Tilt", Decimal("0.5"))
    assert told(question) == ("0.5", "", ["Tilt (+0.5)"])


def test_ticks_replace_other_items_of_the_same_worth(make, instructor, teacher):
    question = make(1)
    wrong, right = (create_item(instructor, question, name, ONE) for name in ("Far", "Tilt"))
    mark_group(instructor, question, ids(question), (), None, "Not far.", items=[wrong.pk])
    assert Auditor(teacher, question).start().give(ticked=[right.pk]).startswith("Agreed.")
    assert told(question) == ("1", "Tilt (+1)", [])


def test_a_deleted_item_uncovers_its_question_and_does_not_stop_a_reading(make, instructor):
    question = make(60)
    kept, gone, unused = (create_item(instructor, question, name, ONE) for name in "ABC")
    mark_group(instructor, question, ids(question), (), None, items=[kept.pk, gone.pk])
    delete_item(instructor, gone)
    read_clean(instructor, question, 30)
    assert audit_report(question.assessment).sample.bound < 10
    delete_item(instructor, unused)
    assert audit_report(question.assessment).sample.bound == 30


def test_a_draw_cannot_be_skipped_redrawn_or_read_twice(make, instructor, teacher):
    question = make(30)
    mark_group(instructor, question, ids(question), (), TWO)
    auditor = Auditor(teacher, question).start()
    first = auditor.answer
    mark_answers(instructor, question, [first.pk], ONE, "Read elsewhere.")
    assert auditor.start().answer == first

    outcomes = [text_of(html(auditor.post(one)).select_one("#outcome")) for one in ("zero", "full")]
    assert outcomes[0] == outcomes[1] and "changed no mark" in outcomes[0]
    assert marks_by_answer(question)[first.pk].feedback == "Read elsewhere."
    report = audit_report(question.assessment)
    assert (report.read, report.wrong, report.corrected, Draw.objects.count()) == (1, 1, 0, 2)

    second = auditor.start().answer
    mark_group(instructor, question, [second.pk], (), None)
    assert "had been cleared" in auditor.give("full")
    assert marks_by_answer(question)[second.pk].points == 2

    superseded = auditor.answer
    Answer.objects.filter(pk=superseded.pk).update(is_current=False)
    assert "changed no mark" in auditor.give("zero")

    # Deleting an answer forgets neither an error nor a draw that was never read.
    Answer.objects.filter(pk__in=[first.pk, auditor.answer.pk]).delete()
    assert "has been deleted" in auditor.give("full")
    report = audit_report(question.assessment)
    assert (report.read, report.wrong, report.unknown) == (3, 2, 1)


def test_draws_are_spread_over_the_marks(make, instructor):
    question = make(12)
    mark_group(instructor, question, ids(question), (), TWO)
    read_clean(instructor, question, 12)
    order = list(Draw.objects.values_list("answer", flat=True))
    assert sorted(order) == ids(question) and order not in (sorted(order), sorted(order)[::-1])


def test_two_auditors_get_different_answers_and_one_left_unread_is_handed_over(
    make, instructor, teacher, course
):
    question = make(20)
    mark_group(instructor, question, ids(question), (), TWO)
    assistant = User.objects.create(username="ash")
    set_role(course, assistant, Role.ASSISTANT)
    slow = Auditor(teacher, question).start()
    quick = Auditor(client_for(assistant), question).start()
    for _ in range(2):
        assert quick.answer != slow.answer
        quick.give("full")
    assert "counts 1 more draw as an error" in text_of(quick.overview())
    assert audit_report(question.assessment).changed == 0

    Draw.objects.filter(number=0).update(served_at=timezone.now() - timedelta(minutes=11))
    quick.give("full")
    assert quick.answer == slow.answer
    quick.give("full")
    assert "ash read that answer first and gave 2 / 2" in slow.give("zero")
    report = audit_report(question.assessment)
    assert (report.read, report.wrong, report.unknown) == (4, 0, 0)


def test_marks_that_change_after_the_audit_began_are_not_taken_as_covered(
    make, instructor, teacher
):
    question = make(110)
    answers, auditor = ids(question), Auditor(teacher, question)
    item = create_item(instructor, question, "Tilt", TWO)
    mark_group(instructor, question, answers[:90], (), None, items=[item.pk])
    mark_group(instructor, question, answers[90:100], (), ONE)
    read_clean(instructor, question, 40)

    def state():
        report = audit_report(question.assessment)
        return report.sample.bound, report.changed

    bound = Sample.from_fixed(100, [False] * 40).bound
    teacher.post(auditor.url("audit-target"), {"target": 2})
    page = text_of(auditor.overview())
    assert "Of the 100 marks that were given unseen" in page
    assert f"at most {bound} are still wrong ({bound}%)" in page
    more = Sample.from_fixed(100, [False] * 40).more_to_read(2)
    assert f"at most 2% are wrong, read {more} more" in page
    teacher.post(auditor.url("audit-target"), {"target": 10})
    assert "within the 10% that a release allows" in text_of(auditor.overview())

    # What leaves an unread mark as right or wrong as it was costs nothing.
    unread = [
        pk for pk, one in marks_by_answer(question).items() if one.items and not one.was_shown
    ]
    mark_answers(instructor, question, unread[:5], ONE)
    update_item(instructor, item, "The tilt", TWO, "Good.")
    create_item(instructor, question, "Light", ONE)
    assert state() == (bound, 0)

    accept_predictions(instructor, question, dict.fromkeys(answers[100:], TWO))
    mark_group(instructor, question, unread[5:8], (), ONE)
    assert state() == (bound + 13, 13)
    assert "13 unaudited marks were given or changed after" in text_of(auditor.overview())
    read_clean(instructor, question, 20)
    assert state()[0] < bound + 4

    # New points for an item can make any mark of the question wrong, even one without the item.
    auditor.start()
    update_item(instructor, item, "The tilt", Decimal("1.5"), "")
    assert state() == (45, 45)
    auditor.give(ticked=[item.pk])
    report = audit_report(question.assessment)
    assert (report.wrong, report.unknown) == (0, 1)


def test_queries_do_not_grow_with_the_class_or_the_sample(make, instructor, teacher):
    def queries(size):
        question = make(size)
        mark_group(instructor, question, ids(question), (), TWO)
        auditor = Auditor(teacher, question).start()
        for _ in range(size // 4):
            auditor.give("zero")
        with CaptureQueriesContext(connection) as made:
            auditor.give("full")
            auditor.overview()
        return len(made)

    assert queries(4) == queries(24)


@pytest.mark.parametrize(("slip", "meant", "counted"), [("full", "zero", 0), ("zero", "full", 1)])
def test_a_slip_can_be_corrected_and_the_bound_never_gains_by_it(
    teacher, instructor, quiz, slip, meant, counted
):
    answers = [pk for pk in ids(quiz) if quiz.answers.get(pk=pk).text]
    mark_group(instructor, quiz, answers, (), Decimal(0), "Not distance")
    auditor = Auditor(teacher, quiz).start()
    answer = auditor.answer
    auditor.give(slip)
    waiting = auditor.answer
    auditor.page = html(teacher.get(auditor.page.select_one("#correct-reading")["href"]))
    auditor.give(meant)

    mark, report = marks_by_answer(quiz)[answer.pk], audit_report(quiz.assessment)
    assert (mark.points, mark.feedback) == ((2, "") if counted else (0, "Not distance"))
    assert (report.read, report.wrong, report.unknown) == (1, counted, 1 - counted)
    assert auditor.answer == waiting and mark.how == How.READ


def test_a_mark_that_the_audit_agreed_with_is_an_error_once_changed(teacher, instructor, quiz):
    mark_group(instructor, quiz, ids(quiz), [], Decimal(0))
    auditor = Auditor(teacher, quiz).start()
    answer = auditor.answer
    auditor.give("zero")
    mark_answers(instructor, quiz, [answer.pk], TWO)
    assert audit_report(quiz.assessment).wrong == 1
    auditor.page = html(teacher.get(auditor.page.select_one("#correct-reading")["href"]))
    assert "marked again since" in auditor.post("full").text
    change_options(instructor, quiz, cap=Decimal(1))
    assert audit_report(quiz.assessment).wrong == 1
