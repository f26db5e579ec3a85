"""Regrade requests where the LMS has groups, attempts, and grades that it hides."""

from decimal import Decimal

from essaygrade.grading.models import RegradeRequest
from tests.lti.release.test_releasing import Graded
from tests.support.clients.privacy import StudentPage
from tests.support.clients.regrades import OwnPage, RequestPage, allow_requests, queue_of, states_in
from tests.support.clients.school import answers_of
from tests.support.scanning import tables_holding


def own_page(school, person):
    client = school.launch(person)
    return OwnPage(client, client.landing)


def test_a_groups_request_is_its_askers_and_the_correction_everyones(moodle, monkeypatch):
    told = []
    monkeypatch.setattr("essaygrade.grading.regrades.replies.tell", lambda *it: told.append(it))
    members = [moodle.ada, moodle.ben, moodle.cy]
    graded = Graded(moodle, teams=[members])
    moodle.mark(graded.ours, moodle.ada, 6)
    moodle.release(graded.ours)
    allow_requests(moodle.teacher, graded.ours)
    ada, ben = own_page(moodle, moodle.ada), own_page(moodle, moodle.ben)
    ada.ask("Zebras did none of the work.")
    assert "already waiting" in ben.ask("Me too.").text
    seen = moodle.seen_by(moodle.ben)
    assert "A member of your group has asked" in seen and "Zebras" not in seen

    page = RequestPage(moodle.teacher, answers_of(graded.ours).get())
    page.press("change", points="8", reply="Okapis, then 8.")
    assert "Okapis" not in moodle.seen_by(moodle.ada) and not told
    moodle.release(graded.ours)
    assert [graded.grade(one) for one in members] == [8] * 3
    assert "Okapis" in moodle.seen_by(moodle.ada) and "Okapis" not in moodle.seen_by(moodle.ben)
    [(people, wording, _path)] = told
    assert [str(one) for one in people] == [moodle.ada.name] and "8" not in str(wording())

    def exported(name):
        return str(StudentPage(moodle.teacher, moodle.ours, name).export()[1])

    assert "Zebras" in exported("Okafor") and "Zebras" not in exported("Neil")
    StudentPage(moodle.teacher, moodle.ours, "Okafor").erase()
    assert not tables_holding("Zebras") and "8 / 10" in moodle.seen_by(moodle.ben)


def test_a_mark_that_the_lms_does_not_show_takes_no_request_and_shows_no_reply(moodle):
    graded = Graded(moodle)
    moodle.release(graded.ours)
    allow_requests(moodle.teacher, graded.ours)
    ada, ben = own_page(moodle, moodle.ada), own_page(moodle, moodle.ben)
    theirs = ben.forms[0].select_one("[name=answer]")["value"]
    assert ada.ask(answer=theirs).status_code == 403
    ada.ask()
    RequestPage(moodle.teacher, RegradeRequest.objects.get().answer).press("keep", reply="Stands.")
    assert "Stands." in moodle.seen_by(moodle.ada)

    graded.lms.grade(moodle.ada, 1), graded.lms.grade(moodle.ben, 1)
    assert ben.ask().status_code == 403 and RegradeRequest.objects.count() == 1
    assert "Nothing to see here yet" in moodle.seen_by(moodle.ada)


def test_a_reply_to_a_student_who_has_left_does_not_keep_it_open(moodle):
    graded = Graded(moodle)
    moodle.release(graded.ours)
    allow_requests(moodle.teacher, graded.ours)
    own_page(moodle, moodle.ada).ask()
    asked = RegradeRequest.objects.get()
    RequestPage(moodle.teacher, asked.answer).press("change", points="9", reply="Nine.")
    del moodle.course.roles[moodle.ada]
    moodle.mark(graded.ours, moodle.cy, 5)
    moodle.release(graded.ours)
    allow_requests(moodle.teacher, graded.ours, end="now")
    queue = queue_of(moodle.teacher, graded.ours)
    assert states_in(queue) == ["Replied, but the student has left"] and queue.select("#closed")
    assert graded.grade(moodle.ada) == Decimal("7.5")


def test_a_course_with_an_lms_has_no_private_links(moodle):
    graded = Graded(moodle)
    page = moodle.teacher.get(moodle.url("share-marks", graded.ours.pk), follow=True)
    assert "get their marks through its LMS" in page.text and "/share/" not in page.text
