from decimal import Decimal

import pytest

from essaygrade.analysis import passages
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.essays import arguments
from essaygrade.grading.models import Argument, Evidence, Mark
from ml.text.sentences import Span
from tests.support.clients.pages import (
    exported,
    html,
    question_url,
    run_queued_jobs,
    submit,
    text_of,
)


def test_a_cluster_shows_students_phrases_a_typical_sentence_and_members(grader):
    card = grader.cluster("customers")
    assert "3 students" in text_of(card)
    assert "customers" in card.blockquote.text
    members = html(grader.client.get(card.details["hx-get"]))
    assert sorted(link.text for link in members.select(".who")) == ["ada", "cy", "dee"]


def test_a_suggestion_scores_nothing(grader):
    air = grader.name("exhaust", "Air", "3")
    assert len(grader.open("argument", air).select("#suggested .line")) == 3
    assert "Air?" in grader.open("essay", grader.answer("ada")).select_one("#essay-text").text
    grader.post("mark-essays")
    assert grader.totals() == {}
    refusal = grader.post("mark-essay", grader.answer("ada"), action="save", feedback="Later")
    assert b"Type its points, even if 0" in refusal.content
    grader.post("mark-essay", grader.answer("fay"), action="save")
    assert grader.totals() == {"fay": "0"}


def test_confirming_rejecting_and_undoing(grader):
    air = grader.name("exhaust", "Air", "3")
    grader.decide(air, "ada", "confirm")
    page = grader.decide(air, "ben", "reject")
    assert [link.text for link in page.select("#confirmed .who, #rejected .who")] == ["ada", "ben"]
    assert not grader.decide(air, "ben", "undo").select("#rejected")
    assert list(Evidence.objects.values_list("present", "is_current")) == [
        (True, True),
        (False, False),
        (None, True),
    ]


def test_an_essay_shows_its_sentences_in_colour_and_its_mark(grader, rubric):
    page = grader.open("essay", grader.answer("ada"))
    assert [(one["class"][1:], one.text[:7]) for one in page.select("#essay-text .passage")] == [
        (["confirmed", "colour-0"], "Exhaust"),
        (["confirmed", "colour-1"], "Shops w"),
    ]
    assert text_of(page.select_one("#essay-total")) == "4.5 / 5 Ungraded From confirmed arguments"


def test_marking_by_arguments_leaves_essays_without_any_ungraded(grader, rubric):
    grader.post("mark-essays")
    assert grader.totals() == {"ada": "4.5", "ben": "3", "cy": "4.5", "dee": "1.5"}
    row = exported(grader.client, grader.question.assessment)["ada"]
    assert row["Q1 feedback"] == "Arguments: Air (3); Shops (1.5)"
    assert row["Q1 status"] == "by arguments, not read"


def test_marks_follow_the_rubric_within_floor_and_cap_unless_given_by_hand(grader, rubric):
    air, shops = rubric
    grader.post("mark-essay", grader.answer("cy"), action="save", points="2")
    grader.post("mark-essays")
    grader.post("edit-argument", air, name="Air", points="5")
    assert grader.totals() == {"ada": "5", "ben": "5", "cy": "2", "dee": "1.5"}
    grader.post("edit-argument", shops, name="Shops", points="-1")
    assert grader.totals() == {"ada": "4", "ben": "5", "cy": "2"}
    grader.post("mark-essays")
    assert "dee" not in grader.totals()
    grader.post("mark-essay", grader.answer("dee"), action="save")
    assert grader.totals()["dee"] == "0"
    grader.post("mark-essay", grader.answer("dee"), action="clear")
    grader.post("delete-argument", shops)
    assert grader.totals() == {"ada": "5", "ben": "5", "cy": "2"}
    grader.decide(air, "ben", "undo")
    assert grader.totals() == {"ada": "5", "cy": "2"}


def test_an_unread_essay_whose_arguments_cancel_out_is_not_a_zero(grader, rubric):
    grader.post("edit-argument", rubric[1], name="Shops", points="-3")
    grader.post("mark-essays")
    assert grader.totals() == {"ben": "3"}


def test_history_tells_the_reader_from_whoever_changed_the_rubric(grader, rubric, instructor):
    grader.post("mark-essay", grader.answer("ben"), action="save")
    colleague, air = User.objects.create(username="colleague"), Argument.objects.get(pk=rubric[0])
    arguments.update_argument(colleague, air, "Air", Decimal(2))
    mark = Mark.objects.get(is_current=True)
    assert (mark.points, mark.marked_by, mark.action.actor) == (2, instructor, colleague)
    assert mark.action.edits.get().before == {"points": "3.00"}


def test_a_stale_edit_does_not_bring_a_deleted_argument_back(grader, rubric, instructor):
    stale = Argument.objects.get(pk=rubric[0])
    grader.post("delete-argument", stale.pk)
    with pytest.raises(Refused, match="has been deleted"):
        arguments.update_argument(instructor, stale, "Air", Decimal(2))


def test_any_sentence_can_be_given_an_argument_which_counts_once(grader, rubric):
    answer = grader.answer("dee")
    page = grader.open("essay", answer)
    trombone = page.select(".sentence")[1]["data-span"]
    for form in page.select(".toggle"):
        page = html(submit(grader.client, form, verdict="confirm", passages=trombone))
    assert [tag.text for tag in page.select("#essay-text .tag")] == ["Shops", "Air", "Shops"]
    assert "4.5 / 5" in text_of(page.select_one("#essay-total"))


def test_saving_goes_on_to_the_next_ungraded_essay(grader, rubric):
    grader.post("mark-essays")
    response = grader.post("mark-essay", grader.answer("ada"), action="save", feedback="Good")
    assert response["HX-Redirect"] == question_url("essay", grader.question, grader.answer("eli"))
    grader.post("mark-essay", grader.answer("ada"), action="clear")
    assert "ada" not in grader.totals()


def test_a_second_cluster_can_join_an_argument(grader):
    air = grader.name("exhaust", "Air", "3")
    submit(grader.client, grader.cluster("customers").select("form")[1], argument=air)
    assert len(grader.open("argument", air).select("#suggested .line")) == 4
    assert len(grader.open("argument", air, show="every").select("#suggested .line")) == 6
    assert grader.cluster("customers").select_one(".tag").text == "Air"


def test_decisions_outlive_a_new_splitter(grader, rubric, monkeypatch):
    grader.post("mark-essays")
    before, stale_form = grader.totals(), {"cluster": grader.question.analysis.clusters.first().pk}
    monkeypatch.setattr(
        passages, "split_sentences", lambda text, _: [Span(0, len(text))] * bool(text)
    )
    grader.post("analyse")
    run_queued_jobs()
    assert grader.totals() == before
    page = grader.open("essay", grader.answer("ada"))
    assert len(page.select("#essay-text .sentence")) == 1
    assert [tag.text for tag in page.select("#essay-text .tag")] == ["Air", "Shops"]
    assert b"clustered again" in grader.post("name-cluster", **stale_form).content

    submit(grader.client, page.select_one(".check .verdict"), verdict="reject")
    assert grader.totals()["ada"] == "1.5"


@pytest.mark.parametrize(
    ("name", "points", "cause"),
    [(" air ", "1", "already an argument"), ("", "1", "required"), ("Shops", "6", "between")],
)
def test_a_bad_argument_is_refused(grader, name, points, cause):
    grader.name("exhaust", "Air", "3")
    response = submit(grader.client, grader.cluster("customers").form, name=name, points=points)
    assert cause in response.content.decode()
    assert Argument.objects.count() == 1


def test_a_passage_must_lie_inside_its_essay(grader, instructor):
    argument = arguments.create_argument(instructor, grader.question, "Air", Decimal(1))
    passages = f"{grader.answer('ada')}-5-9999"
    assert (
        grader.post("decide", argument.pk, verdict="confirm", passages=passages).status_code == 422
    )
