"""Regrade requests, in a course whose students have private links."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone

from essaygrade.grading.api import Passage, merge_questions, set_limit
from essaygrade.grading.decisions.marks import current_marks, mark_answers
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.essays.arguments import create_argument
from essaygrade.grading.essays.marks import mark_essay
from essaygrade.grading.models import Reach, RegradeRequest, RegradeWindow
from essaygrade.grading.short_answers.rubric_items import create_item, update_item
from essaygrade.grading.uploads.importing import import_class
from tests.support.clients.pages import HTMX, client_for, html, question_url, text_of
from tests.support.clients.privacy import StudentPage
from tests.support.clients.regrades import (
    OwnPage,
    RequestPage,
    SharePage,
    allow_requests,
    assessment_url,
    mark_all,
    queue_of,
    states_in,
)
from tests.support.samples import classes
from tests.support.samples.questions import add_grader, add_question, records
from tests.support.scanning import tables_holding


class Released:
    def __init__(self, teacher, question):
        self.teacher, self.question, self.assessment = teacher, question, question.assessment
        self.links = self.release().links()

    def release(self):
        return SharePage(self.teacher, self.assessment).release()

    def answer(self, name):
        return self.question.current_answers().get(student__key=name)

    def mark(self, name):
        return current_marks([pk := self.answer(name).pk])[pk]

    def own(self, name):
        return OwnPage.by_link(self.links[name])

    def asked(self, name, reason="Please look again."):
        allow_requests(self.teacher, self.assessment)
        assert self.own(name).ask(reason).status_code == 200
        return self.request(name)

    def request(self, name, client=None):
        return RequestPage(client or self.teacher, self.answer(name))

    def states(self, client=None):
        return states_in(queue_of(client or self.teacher, self.assessment))

    def home(self, client=None):
        url = reverse("course", args=[self.assessment.course_id])
        return text_of(html((client or self.teacher).get(url)).main)


@pytest.fixture
def exam(teacher, instructor, course):
    question = add_question(course, "short", classes.SEASONS_ANSWERS, max_points=2)
    mark_all(instructor, question, "0", "No.")
    return Released(teacher, question)


def test_a_student_asks_only_within_the_window(exam, teacher):
    assert not exam.own("cy").forms and "Students cannot ask" in exam.home()
    year = timezone.now().year + 1
    times = {"opens_at": f"{year}-01-10T08:00", "closes_at": f"{year}-07-01T23:59"}
    allow_requests(teacher, exam.assessment, **times)
    window, early = RegradeWindow.objects.get(), exam.own("cy")
    assert window.opens_at == datetime(year, 1, 10, 6, tzinfo=UTC)
    assert window.closes_at == datetime(year, 7, 1, 20, 59, tzinfo=UTC)
    assert not early.forms and f"until 1 July {year} at 23:59 (Europe/Helsinki)" in early.text

    allow_requests(teacher, exam.assessment)
    page = exam.own("cy")
    RegradeWindow.objects.update(closes_at=timezone.now() - timedelta(seconds=1))
    assert "ended on" in page.ask().text
    assert not RegradeRequest.objects.exists() and not exam.own("cy").forms


def test_a_window_that_makes_no_sense_is_explained(exam, teacher):
    year = timezone.now().year + 1
    last_sunday = max(day for day in range(25, 32) if datetime(year, 3, day).weekday() == 6)
    for typed, told in [
        ({"closes_at": "2020-01-01T10:00"}, "has passed"),
        ({"closes_at": "9999-12-31T23:59", "time_zone": "America/Adak"}, "two years"),
        ({"closes_at": "tomorrow"}, "a date and a time"),
        ({"opens_at": f"{year}-06-01T10:00"}, "after the start"),
        ({"closes_at": f"{year}-03-{last_sunday}T03:30"}, "may not exist"),
        ({"time_zone": "Mars/Olympus"}, "valid choice"),
    ]:
        assert told in text_of(allow_requests(teacher, exam.assessment, **typed).main)
    assert not RegradeWindow.objects.exists()


def test_one_bounded_request_is_open_about_ones_own_answer(exam, teacher):
    allow_requests(teacher, exam.assessment)
    page = exam.own("cy")
    assert "required" in page.ask(" ").text and "at most 2000" in page.ask("a" * 2001).text
    assert page.ask(answer=exam.answer("dee").pk).status_code == 403
    assert ["Waiting for a reply" in page.ask("Why?").text for _ in "12"] == [True, True]
    assert "already waiting" in page.ask("And why?").text
    assert RegradeRequest.objects.get().reason == "Why?" and not exam.own("cy").forms
    assert "Why?" not in exam.own("dee").text
    assert "1 regrade request needs a reply" in exam.home()


def test_a_kept_mark_is_replied_to_at_once_and_can_be_asked_about_again(exam):
    page = exam.asked("cy")
    assert "Write a reply" in page.press("keep").text
    assert "Change it first" in page.press("change", reply="You get 2.").text
    assert "changed a mark" in page.press("keep", reply="It stands.", points="2").text
    assert [page.press("keep", reply="It stands.").status_code for _ in "12"] == [200, 200]
    assert "Reply: It stands." in exam.own("cy").text and exam.mark("cy").points == 0

    assert exam.asked("cy", "Really?").state == "Needs a reply"
    assert "new request" in page.press("keep", reply="Stale.").text
    assert exam.states() == ["Needs a reply", "Replied"]


def test_a_new_mark_and_its_reply_come_only_with_a_release_and_then_it_closes(exam, teacher):
    exam.asked("cy").press("change", points="1,5", feedback="Half right.", reply="Now 1.5.")
    before = exam.own("cy").text
    assert "Waiting for a reply" in before and "1.5" not in before and "Half" not in before
    allow_requests(teacher, exam.assessment, end="now")
    queue = queue_of(teacher, exam.assessment)
    assert states_in(queue) == ["The reply waits for a release"] and "Closed" not in exam.home()
    assert queue.select_one("#to-release a")["href"] == assessment_url(
        "share-marks", exam.assessment
    )

    assert "Released the marks of 1 student." in exam.release().text
    after = exam.own("cy").text
    assert "1.5 / 2" in after and "Half right." in after and "Reply: Now 1.5." in after
    assert "Closed." in exam.home() and "released to 8 students" in exam.home()
    mark_answers(exam.mark("cy").marked_by, exam.question, [exam.answer("ada").pk], Decimal(2))
    assert "Closed." not in exam.home()


def test_it_is_not_closed_while_someone_has_had_no_marks(exam, teacher, instructor):
    allow_requests(teacher, exam.assessment, end="now")
    assert "Closed." in exam.home()
    late = records({"ida": "Tilt."}, "short", max_points=2, key="Q1")
    import_class(instructor, exam.assessment, late)
    assert "Closed." not in exam.home()
    assert "1 student has had no marks yet" in text_of(queue_of(teacher, exam.assessment))


def test_a_reply_about_a_mark_that_was_undone_is_never_sent(exam, instructor):
    exam.asked("cy").press("change", points="2", reply="Full marks.")
    undo(instructor, exam.question)
    assert exam.states() == ["The mark has changed since the reply"]
    mark_answers(instructor, exam.question, [exam.answer("cy").pk], Decimal(1))
    exam.release()
    assert "1 / 2" in exam.own("cy").text and "Full marks" not in exam.own("cy").text

    exam.request("cy").press("change", reply="One point.")
    assert "Reply: One point." in exam.own("cy").text


def test_two_graders_do_not_overwrite_each_other(exam, course, instructor):
    mine, colleague = exam.asked("cy"), add_grader(course, "tia")
    theirs = exam.request("cy", client_for(colleague))
    mark_answers(colleague, exam.question, [exam.answer("cy").pk], Decimal(1))
    assert mine.press("keep", reply="It stays 0.").status_code == 409
    conflict = mine.press("change", points="2", reply="Two.")
    assert conflict.status_code == 409 and "tia gave" in conflict.text
    assert not RegradeRequest.objects.get().reply

    mine.press("change", points="2", reply="Two.", overrule=conflict["Revision"])
    assert "instructor has replied" in theirs.press("change", points="1", reply="One.").text
    assert (exam.mark("cy").points, RegradeRequest.objects.get().reply) == (2, "Two.")


def test_like_answers_get_the_same_correction_in_one_action(teacher, instructor, load):
    quiz = load(classes.class_csv(classes.SEASONS, classes.GROUPED_ANSWERS))
    mark_all(instructor, quiz, "0", "No.")
    pk = dict(quiz.answers.values_list("student__key", "pk"))
    mark_answers(instructor, quiz, [pk["eli"]], Decimal(0), "See me.")
    mark_answers(instructor, quiz, [pk["fay"]], Decimal(1))
    exam = Released(teacher, quiz)
    page = exam.asked("cy")
    assert page.likes("identical") == [pk["dee"]] and page.likes("near")[0] == pk["eli"]
    assert not {pk["fay"], pk["gus"], pk["hal"]} & {*page.likes("near")}

    typed = {"points": "1", "feedback": "Partly.", "reply": "Yes.", "identical": pk["dee"]}
    assert page.press("change", **typed, near=pk["fay"]).status_code == 409
    page.press("change", **typed, near=pk["eli"])
    marks = [exam.mark(name) for name in ("cy", "dee", "eli")]
    assert [(one.points, one.feedback) for one in marks] == [
        *[(1, "Partly.")] * 2,
        (1, "See me."),
    ]
    assert "Ready: 3" in SharePage(teacher, exam.assessment).text
    teacher.post(question_url("undo", quiz), headers=HTMX)
    assert {exam.mark(name).points for name in ("cy", "dee", "eli")} == {0}


def test_a_like_answer_can_be_corrected_after_the_reply(exam):
    exam.asked("cy").press("change", points="2", reply="Yes.")
    exam.release()
    page = exam.request("cy")
    page.press("save", identical=page.likes("identical"))
    assert exam.mark("dee").points == 2


def test_a_mark_goes_on_following_its_rubric_items(exam, instructor):
    item = create_item(instructor, exam.question, "Names the sun", Decimal(1))
    page = exam.asked("cy")
    page.press("change", items=item.pk, reply="You did.", identical=page.likes("identical"))
    assert [(one.points, one.items) for one in map(exam.mark, ("cy", "dee"))] == [
        (1, [item.pk])
    ] * 2

    exam.request("cy").press("change", points="1.5", reply="And a half.")
    assert (exam.mark("cy").points, exam.mark("cy").adjustment) == (Decimal("1.5"), Decimal("0.5"))
    stale = exam.request("cy")
    update_item(instructor, item, item.name, Decimal("0.5"), "")
    assert stale.press("change", reply="As I said.").status_code == 409
    assert exam.mark("cy").points == 1


def test_an_essay_keeps_its_arguments_and_the_reader_leads_back(teacher, instructor, essay):
    mark_all(instructor, essay, "2")
    ada = essay.answers.get(student__key="ada")
    create_argument(instructor, essay, "Air", Decimal(2), confirmed=[Passage(ada.pk, 0, 13)])
    mark_essay(instructor, essay, ada.pk, None)
    exam = Released(teacher, essay)
    page = exam.asked("ada")
    assert page.likes("near")[0] == exam.answer("cy").pk
    reader = html(teacher.get(page.page.find("a", string="Open in the reader")["href"]))
    back = reader.find("a", string="Back to the request")
    assert back["href"] == question_url("regrade", essay, ada.pk)

    page.press("change", points="3", reply="Agreed.", near=exam.answer("cy").pk)
    mark = exam.mark("ada")
    assert (mark.points, mark.follows_arguments, mark.adjustment) == (3, True, 1)
    assert exam.mark("cy").points == 3
    for points in (5, 4):
        exam.request("ada").press("change", points=points, reply="Or rather.")
        assert f"It now has {points} / 5" in exam.request("ada").text


def test_an_assistant_has_only_their_students_and_no_names(exam, course, monkeypatch):
    told = []
    monkeypatch.setattr("essaygrade.grading.regrades.asking.tell", lambda *it: told.append(it))
    course.students.filter(key="cy").update(name="Cyrus Virtanen")
    person = course.people.create(subject="cy")
    exam.answer("cy").student.people.add(person)
    member = course.memberships.get(user=add_grader(course, "tia"))
    set_limit(member, None, Reach.SOME, [person])
    exam.question.assignments.create(grader=member)
    exam.asked("cy", "Please. Regards, Cyrus Virtanen"), exam.asked("ada", "Zebra")
    assert [[*map(str, people)] for people, *_ in told] == [["instructor", "tia"], ["instructor"]]
    assert "Virtanen" not in str(told[0][1]())

    tia = client_for(member.user)
    queue, page = text_of(queue_of(tia, exam.assessment)), exam.request("cy", tia)
    assert "Please." in queue and "Zebra" not in queue and "Virtanen" not in queue + page.text
    assert "1 regrade request needs" in exam.home(tia) and not page.likes("identical")
    assert exam.request("ada", tia).response.status_code == 404
    refused = page.press("change", points="2", reply="Yes.", identical=exam.answer("dee").pk)
    assert refused.status_code == 409 and exam.mark("dee").points == exam.mark("cy").points == 0


def test_a_request_outlives_a_resubmission_and_a_merge(exam, course, instructor):
    page, old = exam.asked("cy", "About the first."), exam.answer("cy")
    again = records({"cy": "The tilt."}, "short", max_points=2, key="Q1")
    import_class(instructor, exam.assessment, again, replace_graded=True)
    assert page.press("change", points="2", reply="Two.").status_code == 409
    RequestPage(exam.teacher, old).press("keep", reply="See the new one.")
    mark_all(instructor, exam.question, "1")
    exam.release()
    assert "The tilt." in exam.own("cy").text and "See the new one." in exam.own("cy").text

    exam.asked("ada").press("change", points="2", reply="Two for you.")
    kept = add_question(course, "short", {"ida": "Tilt."}, exam.assessment, max_points=2)
    merge_questions(instructor, kept, exam.question)
    mark_answers(instructor, kept, [kept.answers.get(student__key="ida").pk], Decimal(1))
    exam.release()
    assert "Two for you." in exam.own("ada").text


def test_requests_are_exported_and_erased_with_their_student(exam, teacher, course):
    exam.asked("hal", "Zebras are striped.").press("keep", reply="Okapis too.")
    files, data = StudentPage(teacher, course, "hal").export()
    [work] = data["courses"][0]["assessments"]
    assert [(one["reason"], one["reply"]) for one in work["regrade_requests"]] == [
        ("Zebras are striped.", "Okapis too.")
    ]
    assert b"Okapis too." in files["index.html"] and len(work["releases"]) == 1

    StudentPage(teacher, course, "hal").erase()
    assert not tables_holding("Zebras") and not tables_holding("Okapis")
    assert "This link opens nothing" in exam.own("hal").text and "0 / 2" in exam.own("cy").text
