from decimal import Decimal

import pytest

from essaygrade.analysis.api import analysis_jobs
from essaygrade.courses.models import Role
from essaygrade.grading.decisions.marks import marks_by_answer
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.questions import add_reference
from essaygrade.grading.essays.arguments import create_argument
from essaygrade.grading.essays.marks import mark_essay
from essaygrade.jobs.models import Job
from tests.support.clients.pages import client_for, html, question_url
from tests.support.clients.tabs import Tab
from tests.support.samples.questions import add_grader, add_question

FORM = "form.settings"
REFERENCES = ["a ||| b", " Two\r\nlines </textarea> ", "Plain"]


@pytest.fixture
def question(course):
    question = add_question(course, references=REFERENCES)
    Job.objects.all().delete()
    return question


def stored(question, *names):
    question.refresh_from_db()
    return [getattr(question, name) for name in names]


def test_options_are_saved_and_totals_and_analysis_follow(teacher, instructor, question):
    answer = question.answers.first()
    create_argument(instructor, question, "Air", Decimal(1), confirmed=[Passage(answer.pk, 0, 9)])
    mark_essay(instructor, question, answer.pk, None)
    tab = Tab(teacher, "question-settings", question)
    assert tab.page.select_one(f'[href="{question_url("copy-rubric", question)}"]')
    for wrong in ({"floor": "3", "cap": "2"}, {"cap": "6"}, {"floor": "x"}, {"fineness": "9"}):
        assert tab.submit(FORM, **wrong).status_code == 422
    assert "HX-Redirect" in tab.submit(FORM, floor="2,5", cap="4").headers
    assert marks_by_answer(question)[answer.pk].points == Decimal("2.5")
    assert not analysis_jobs([question.pk])

    tab = Tab(teacher, "question-settings", question)
    tab.submit(FORM, floor="", cap="", matching="terms", fineness="-1")
    assert stored(question, "floor", "cap", "matching", "fineness") == [0, None, "terms", -1]
    assert analysis_jobs([question.pk]) and question.references == REFERENCES
    Tab(teacher, "question-settings", question).submit(FORM, fineness="0")
    assert stored(question, "fineness") == [0]


def test_editing_one_reference_leaves_the_others_exactly(teacher, question):
    tab = Tab(teacher, "question-settings", question)
    boxes = [box.text.strip() for box in tab.page.select("textarea[name=references]")]
    assert len(boxes) == 4
    tab.submit(FORM, references=[*boxes[:2], "", "c ||| d"])
    assert stored(question, "references") == [[*REFERENCES[:2], "c ||| d"]]


def test_a_stale_form_keeps_a_colleagues_change_or_asks(teacher, course, question):
    colleague = add_grader(course, "bo", Role.INSTRUCTOR)
    stale = Tab(teacher, "question-settings", question)
    Tab(client_for(colleague), "question-settings", question).submit(FORM, cap="3")
    add_reference(colleague, question, "Theirs")

    assert stale.submit(FORM, fineness="2").status_code == 200
    for clash in ({"cap": "4"}, {"references": ["Mine", ""]}):
        refused = stale.submit(FORM, text="Reworded", **clash)
        assert (refused.status_code, refused.text) == (409, "bo changed this just now.")
    assert stored(question, "fineness", "cap", "references") == [2, 3, [*REFERENCES, "Theirs"]]
    assert question.text != "Reworded"
    stale.submit(FORM, text="Reworded", cap="4", overrule=refused["Revision"])
    assert stored(question, "text", "cap") == ["Reworded", 4] and "Theirs" in question.references


def test_a_plain_post_of_the_four_first_fields_works_and_a_refusal_keeps_them(teacher, question):
    url = question_url("question-settings", question)
    form = {"kind": "essay", "text": "", "max_points": "8", "references": " ||| ".join(REFERENCES)}
    assert teacher.post(url, form).status_code == 302
    assert stored(question, "text", "max_points", "references") == ["", 8, REFERENCES]
    teacher.post(url, form | {"references": "x ||| y"})
    assert stored(question, "references", "matching") == [["x", "y"], "both"]
    for wrong in ({"max_points": "0"}, {"floor": "9"}):
        page = html(teacher.post(url, form | {"text": "Typed"} | wrong))
        assert page.select_one("main [role=alert]")
        assert page.select_one("textarea[name=text]").text.strip() == "Typed"


def test_the_note_for_graders_is_written_and_cleared(teacher, question):
    for note in ("Accept either spelling.", ""):
        Tab(teacher, "question-settings", question).submit(FORM, note=note)
        assert stored(question, "note") == [note]
    assert not analysis_jobs([question.pk])
