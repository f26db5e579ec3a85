"""Looking over the essays that need no reading."""

import numpy as np
import pytest

from essaygrade.courses.api import set_role
from essaygrade.courses.models import Role, User
from essaygrade.grading.decisions.actions import decision_revision
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.totals import standing_evidence
from essaygrade.grading.essays import worklist
from essaygrade.grading.essays.essay_class import Essays
from tests.support.clients.essay_grader import Grader
from tests.support.clients.pages import (
    UploadPage,
    client_for,
    html,
    run_queued_jobs,
    submit,
    text_of,
)
from tests.support.samples import classes


@pytest.fixture
def colleague(grader, course):
    assistant = User.objects.create(username="Ann")
    set_role(course, assistant, Role.ASSISTANT)
    return Grader(client_for(assistant), grader.question)


def standing():
    rows = standing_marks().values_list("answer__student__key", "how", "was_shown")
    return {student: (how, was_shown) for student, how, was_shown in rows}


def test_the_sheet_shows_whole_essays_with_their_marks_the_most_doubtful_first(grader):
    air, shops = grader.name("exhaust", "Air", "3"), grader.name("customers", "Shops", "1")
    grader.confirm_shown(shops)
    grader.decide(air, "ada", "confirm")
    sheet = grader.sheet()
    assert (set(sheet), list(sheet)[-1]) == ({"ada", "ben", "cy", "dee"}, "ada")
    text = "".join(one.text for one in sheet["ben"].select(".essay-text > * > :not(.tag)"))
    assert text.split() == classes.CARS_ESSAYS["ben"].split()
    assert sheet["ben"].select_one(".passage.accepted").text.startswith("The air is polluted")
    assert sheet["ben"].select_one(".so-far").text == "3 / 5"
    assert [text_of(one) for one in sheet["ben"].select("dd")] == ["Air +3", "Shops"]
    assert grader.totals() == {}
    assert not grader.open("look-over-essays").select("#mark-unseen")


def test_only_what_was_seen_is_marked_in_one_action_that_teaches_nothing(grader):
    air, shops = grader.name("exhaust", "Air", "3"), grader.name("customers", "Shops", "1")
    grader.decide(shops, "dee", "confirm")
    sheet = grader.sheet()

    def scores():
        return Essays(grader.question, grader.question.analysis).matched.of[air].scores

    before = scores()
    for _ in range(2):
        reply = grader.look_over([sheet["ada"], sheet["dee"]])
    assert {one.h3.text for one in html(reply).select(".sheet-essay")} == {"ben", "cy"}
    assert not html(reply).select(".warning")
    assert grader.totals() == {"ada": "4", "dee": "1"}
    assert standing() == {"ada": ("predicted", True), "dee": ("group", True)}
    assert grader.row("dee")["Q1 status"] == "by arguments, looked over"
    assert np.array_equal(scores(), before)
    assert not grader.open("search").select("main [href*='essay=']")
    grader.post("undo")
    assert (grader.totals(), standing_evidence().count()) == ({}, 1)
    grader.post("redo")
    assert standing() == {"ada": ("predicted", True), "dee": ("group", True)}


def test_a_missed_argument_is_credited_on_the_sheet(grader, rubric):
    stale = grader.sheet()["dee"]
    form = {
        "passages": stale.select(".sentence")[1]["data-span"],
        "target": stale.button["data-credits"],
    }
    card = html(grader.post("credit-on-sheet", **form)).select_one(".sheet-essay")
    assert (card.select_one(".so-far").text, card.button) == ("4.5 / 5", None)
    assert "had changed" in grader.look_over([stale]).text
    grader.look_over([card])
    assert grader.totals() == {"dee": "4.5"}


def test_an_essay_that_is_taken_out_must_be_read(grader, rubric):
    sheet = grader.sheet()
    reply = grader.look_over([sheet["ada"], sheet["ben"]], out=["ben", "cy"])
    assert "Confirmed 1 mark. Took out 2 essays" in text_of(html(reply))
    assert (grader.steps()["read"], list(grader.sheet())) == (4, ["dee"])
    grader.look_over([sheet["ben"]])
    grader.post("mark-essays")
    assert set(grader.totals()) == {"ada", "dee"}
    for _ in range(2):
        grader.post("undo")
    assert len(grader.sheet()) == 4


def test_marks_given_unseen_are_looked_over_or_taken_back(grader, rubric):
    grader.post("remarks", grader.answer("ben"), feedback="Vivid.", adjustment="1")
    grader.post("mark-essays")
    sheet = grader.sheet()
    assert "seen by nobody" in sheet["ben"].text and "4 / 5" in sheet["ben"].text
    grader.look_over([sheet["ada"]], out=["ben"])
    assert standing() == {"ada": ("group", True), "cy": ("group", False), "dee": ("group", False)}
    assert grader.open("essay", grader.answer("ben")).select_one("#feedback").text == "Vivid."
    grader.post("undo")
    assert set(standing().values()) == {("group", False)} and grader.totals()["ben"] == "4"


def test_every_unseen_mark_can_be_looked_over_whoever_has_it_in_their_share(
    grader, rubric, monkeypatch
):
    grader.post("mark-essays")
    monkeypatch.setattr(worklist, "share_of", lambda *_: frozenset())
    assert (grader.steps(), grader.sheet()) == ({}, {})
    form = grader.open("look-over-essays", unseen=1).select_one("#look-over")
    first = form.select_one("[name=shown]")["value"]
    assert len(html(submit(grader.client, form, shown=first)).select(".sheet-essay")) == 3


def test_a_looked_over_essay_that_loses_its_arguments_is_ungraded_and_not_a_zero(grader, rubric):
    grader.look_over(grader.sheet().values())
    grader.post("delete-argument", rubric[1])
    assert grader.totals() == {"ada": "3", "ben": "3", "cy": "3"}
    assert grader.steps()["read"] == 3


def test_what_has_changed_since_the_sheet_was_shown_is_left(grader, colleague, rubric, course):
    air, shops = rubric
    sheet, page = grader.sheet(), {"seen": decision_revision(grader.question.pk), "tab": "a"}
    assert colleague.sheet() == {}
    colleague.post("mark-essay", grader.answer("ada"), action="save", points="1")
    colleague.decide(shops, "cy", "undo")
    colleague.decide(shops, "cy", "reject")
    reply = grader.look_over([sheet[one] for one in ("ada", "ben", "cy")], **page)
    assert "1 essay had changed" in html(reply).select_one(".warning").text
    assert grader.totals() == {"ada": "1", "ben": "3"}

    assert grader.look_over([sheet["dee"]], most="10", **page).status_code == 409
    again = classes.class_csv(classes.CARS, classes.CARS_ESSAYS | {"dee": "No."}, max_points=5)
    assert UploadPage(grader.client, course, again).store({"graded": "replace"})
    run_queued_jobs()
    assert "had changed" in grader.look_over([sheet["dee"]]).text
    assert "dee" not in grader.totals()


def test_a_sheet_that_says_nothing_or_nonsense_is_refused(grader, rubric):
    for form in ({}, {"shown": "x"}, {"out": "1" * 30}):
        assert grader.post("look-over-essays", **form).status_code == 422
    assert grader.totals() == {}


def test_an_undone_sheet_comes_back_with_its_essays_still_taken_out(grader):
    grader.name("exhaust", "Air", "3")
    grader.look_over([grader.sheet()["ada"]], out=["ben"])
    grader.post("undo")
    assert [name for name, card in grader.sheet().items() if card.select("[checked]")] == ["ben"]
