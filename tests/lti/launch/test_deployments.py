"""Adding the Canvas app again."""

import pytest

from essaygrade.answers.api import create_assessment
from essaygrade.courses.models import Course, User
from lti.lms.canvas.dialect import CanvasDialect
from tests.support.clients.pages import html
from tests.support.clients.school import School, page_text
from tests.support.lms.canvas import FakeCanvas
from tests.support.lms.records import LTI


def released_essay(canvas):
    canvas.submit(canvas.lms.add_assignment(canvas.course), canvas.ada, "Text")
    essay = canvas.pull("Essay")
    canvas.mark(essay, canvas.ada, 7, "Well argued.")
    assert canvas.release(essay).state(canvas.ada) == "Released"
    return essay


@pytest.fixture
def split(canvas, monkeypatch):
    """As version 0.1.0 left it: a second course and second accounts, which are returned."""
    released_essay(canvas)
    canvas.launch(canvas.ada)
    canvas.lms.reinstall()
    with monkeypatch.context() as earlier:
        earlier.setattr(CanvasDialect, "ids_span_deployments", False)
        canvas.launch(canvas.tess)
        canvas.launch(canvas.ada)
    return Course.objects.exclude(pk=canvas.ours.pk).get()


def test_a_reinstall_opens_the_same_course_accounts_marks_and_permission(canvas):
    essay = released_essay(canvas)
    canvas.launch(canvas.ada)
    accounts = User.objects.count()
    canvas.lms.reinstall()
    canvas.teacher = canvas.launch(canvas.tess)
    assert "Well argued." in canvas.seen_by(canvas.ada)
    assert (Course.objects.count(), User.objects.count()) == (1, accounts)
    canvas.mark(essay, canvas.ada, 8)
    assert canvas.release(essay).state(canvas.ada) == "Released"

    # Someone who first came through the new deployment is held to the roster too.
    theo = canvas.lms.add_person("Theo", canvas.course, "ta")
    client = canvas.launch(theo)
    del canvas.course.roles[theo]
    canvas.launch(canvas.tess)
    assert client.get(canvas.url("course")).status_code == 404


def test_another_school_under_the_same_issuer_gets_nothing_by_the_same_ids(canvas):
    with FakeCanvas() as lms:
        other = School(lms, api=False)
        same = {"sub": canvas.tess.sub, f"{LTI}context": {"id": canvas.course.context_id}}
        assert other.launch(other.tess, claims=same).get(canvas.url("course")).status_code == 404


def test_a_course_that_was_orphaned_opens_again(canvas, split):
    canvas.teacher = canvas.launch(canvas.tess)
    assert "Essay" in page_text(canvas.teacher.landing)
    assert "Pull again" in page_text(canvas.teacher.get(canvas.url("activities")))
    assert "Well argued." in canvas.seen_by(canvas.ada)


def test_if_both_halves_hold_work_both_are_offered(canvas, split):
    create_assessment(split, "Later work")

    def offered(person):
        client = canvas.launch(person)
        return [page_text(client.get(a["href"])) for a in html(client.landing).select("main a")]

    first, second = offered(canvas.tess)
    assert "Essay" in first and "Later work" in second
    assert "Well argued." in offered(canvas.ada)[0]

    canvas.course.roles[canvas.tess] = "student"
    assert all("Nothing to see here yet" in page for page in offered(canvas.tess))
