"""What an instructor's permission in Canvas reaches, and asking for it again."""

import pytest

from lti.lms.canvas.oauth import SCOPES
from tests.support.clients.school import browser, page_text, texts
from tests.support.lms.canvas import essay

OLDER = [one for one in SCOPES if "assignment_groups" not in one and "/files/:id" not in one]


def allow(canvas):
    """Follow the browser for as long as it is sent back to Canvas."""
    response = canvas.allow()
    while response.status_code == 302:
        response = browser().get(canvas.lms.authorize(response.url))
    return response


def new_quiz(canvas):
    canvas.lms.report_polls, why = 0, essay("Why?")
    canvas.lms.add_quiz(canvas.course, [why], new=True).attempt(canvas.ada, {why: "Salt"})


def test_a_permission_that_lacks_a_newer_scope_is_asked_for_again(canvas):
    new_quiz(canvas)
    canvas.lms.grants[0].scopes = OLDER
    canvas.pull("Quiz")
    assert "does not cover this. Allow essaygrade" in canvas.home()
    assert canvas.allow().status_code == 200
    assert texts(canvas.pull("Quiz")) == {canvas.ada.name: "Salt"}


def test_an_older_permission_goes_on_where_it_can(canvas):
    new_quiz(canvas)
    canvas.lms.assignments[0].moderated = canvas.lms.file_verifiers = True
    canvas.lms.grants[0].scopes = OLDER
    ours = canvas.pull("Quiz")
    canvas.mark(ours, canvas.ada, 3)
    page = canvas.preview(ours)
    assert "the same “Assignment Group” as “Quiz”" in page.steps[0]
    assert page.send().state(canvas.ada) == "Released"


@pytest.mark.parametrize(
    "offered", [OLDER, [one for one in SCOPES if "/api/quiz" not in one and "download" not in one]]
)
def test_a_key_without_the_newer_scopes_is_asked_for_fewer(canvas, offered):
    canvas.lms.revoke_tokens()
    canvas.api_key.scopes = offered[1:]
    assert "lacks a scope" in page_text(allow(canvas))
    canvas.api_key.scopes = offered
    assert allow(canvas).status_code == 200
    assert canvas.lms.grants[0].scopes == offered


def test_a_teacher_of_one_section_is_told_of_the_students_left_out(canvas):
    assignment = canvas.lms.add_assignment(canvas.course)
    for person in (canvas.ada, canvas.ben):
        canvas.submit(assignment, person, "Text")
    canvas.lms.sections_only[canvas.tess] = [canvas.ada]
    assert list(texts(canvas.pull("Essay"))) == [canvas.ada.name]
    assert "your own sections: 2" in canvas.home()
