"""Naming, confirming and reading, as Grade leads through them."""

from essaygrade.courses.api import set_role
from essaygrade.courses.models import Role, User
from essaygrade.grading.essays import worklist
from essaygrade.grading.models import Dismissal
from tests.support.clients.essay_grader import Grader
from tests.support.clients.pages import (
    client_for,
    html,
    question_url,
    run_queued_jobs,
    submit,
    text_of,
)


def leads_to(grader, response):
    """The page's address below the question's."""
    return response["HX-Redirect"].removeprefix(question_url("question", grader.question))


def confirm_as_listed(grader, argument):
    form = grader.open("argument", argument).select_one("[data-next]#confirm-shown").parent
    listed = {"listed-passages": form.input["value"]}
    return submit(grader.client, form, verdict="confirm", **listed)


def dismissed(grader):
    return [card.h3.text for card in grader.open("question").select("#dismissed .cluster")]


def test_naming_stays_on_the_board_and_says_how_many_essays_it_is_suggested_in(grader):
    assert grader.steps() == {"name": 2, "read": 6}
    reply = submit(grader.client, grader.cluster("exhaust").form, name="Air", points="3")
    assert "HX-Redirect" not in reply
    page = html(reply)
    assert text_of(page.select_one(".argument-link")) == "Air +3 Suggested in 3 essays"
    assert page.select_one(".cluster .tag").text == "Air"
    assert "1 common cluster is neither" in text_of(page.select_one("#naming-bar"))
    assert grader.steps() == {"name": 1, "confirm": 3, "read": 3, "look-over": 3}
    from_a_search = grader.post("name-cluster", name="Shops", points="1")
    assert leads_to(grader, from_a_search).startswith("arguments/")


def test_done_naming_is_stored_once_and_can_be_undone_and_redone(grader, instructor):
    for _ in range(2):
        assert leads_to(grader, grader.post("finish-naming")) == "grade"
    assert "name" not in Grader(client_for(instructor), grader.question).steps()
    for action, is_left in (("undo", True), ("redo", False), ("undo", True)):
        assert grader.post(action).status_code == 200
        assert ("name" in grader.steps()) == is_left


def test_a_dismissed_cluster_stays_so_through_a_new_analysis_until_it_is_brought_back(grader):
    form = grader.cluster("customers").select("form")[-1]
    for _ in range(2):
        assert "Bring back" in submit(grader.client, form, action="dismiss").text
    assert (Dismissal.objects.count(), grader.steps()["name"]) == (3, 1)
    grader.post("undo")
    assert dismissed(grader) == []
    grader.post("redo")
    grader.post("analyse")
    run_queued_jobs()
    assert ["customers" in title for title in dismissed(grader)] == [True]
    assert b"clustered again" in submit(grader.client, form, action="dismiss").content

    submit(grader.client, grader.cluster("customers").form, action="bring-back")
    assert (dismissed(grader), grader.steps()["name"]) == ([], 2)
    grader.post("undo")
    assert len(dismissed(grader)) == 1


def test_each_step_leads_on_to_the_next_and_every_page_offers_one_next_thing(grader):
    air, shops = grader.name("exhaust", "Air", "3"), grader.name("customers", "Shops", "1")
    eli, fay = grader.answer("eli"), grader.answer("fay")
    pages = [("question",), ("argument", air), ("essay", eli), ("essays",), ("look-over-essays",)]

    def offers():
        return {len(grader.open(*page).select("main .primary[data-next]")) for page in pages}

    assert offers() == {1}
    grader.post("finish-naming")
    assert leads_to(grader, confirm_as_listed(grader, air)) == f"arguments/{shops}"
    assert leads_to(grader, confirm_as_listed(grader, shops)) == "grade"
    assert grader.steps() == {"read": 2, "look-over": 4}
    assert grader.client.get(question_url("next-essay", grader.question)).url.endswith(f"/{eli}")
    assert (
        leads_to(grader, grader.post("mark-essay", eli, action="save", points="1"))
        == f"essays/{fay}"
    )
    assert leads_to(grader, grader.post("mark-essay", fay, action="save")) == "grade"
    assert leads_to(grader, grader.look_over(grader.sheet().values())) == "grade"
    assert grader.totals() == {
        "ada": "4",
        "ben": "3",
        "cy": "4",
        "dee": "1",
        "eli": "1",
        "fay": "0",
    }
    assert (grader.steps(), offers()) == ({}, {1})
    assert text_of(grader.open("essays").select_one("#filters")) == (
        "All essays 6 Looked over 4 Marked one by one 2"
    )


def test_a_grader_can_still_read_every_essay_in_turn(grader, rubric):
    first = grader.client.get(grader.open("essays").select_one("[data-key=n]")["href"], follow=True)
    saved = submit(grader.client, html(first).select_one("#mark"), action="save")
    assert grader.totals() == {"ada": "4.5"}
    assert leads_to(grader, saved) == f"essays/{grader.answer('ben')}?every"


def test_a_suggested_deduction_that_is_left_sends_its_essay_to_be_read(grader):
    air, shops = grader.name("exhaust", "Air", "3"), grader.name("customers", "Shops", "-1")
    grader.post("finish-naming")
    grader.confirm_shown(air)
    assert grader.steps() == {"confirm": 3, "read": 3, "look-over": 3}
    assert list(grader.sheet()) == ["ben"]
    assert leads_to(grader, grader.post("leave-argument", shops)) == "grade"
    assert grader.steps() == {"read": 5, "look-over": 1}
    grader.post("undo")
    assert grader.steps()["confirm"] == 3


def test_an_argument_is_not_done_before_its_sentences_have_been_looked_for(grader):
    smog = grader.write("Smog", "2", description="Car exhaust pollutes the air.")
    grader.post("finish-naming")
    assert "confirm" in grader.steps()
    page = grader.open("argument", smog)
    assert "being looked for" in page.select_one(".argument-link").text
    assert page.select_one("#leave") and not page.select("main [data-next]")


def test_what_a_reader_passed_over_is_not_offered_again_but_a_later_argument_is(grader):
    air = grader.name("exhaust", "Air", "3")
    grader.post("mark-essay", grader.answer("cy"), action="save", may_earn_nothing="")
    shops = grader.name("customers", "Shops", "1")

    def listed(argument, **query):
        return {
            one.text for one in grader.open("argument", argument, **query).select("#suggested .who")
        }

    assert "cy" in listed(air, show="every") - listed(air)
    assert "cy" in listed(shops)


def test_the_steps_keep_to_a_share_and_pass_over_what_a_colleague_has(grader, course, monkeypatch):
    air = grader.name("exhaust", "Air", "3")
    grader.post("finish-naming")
    assistant = User.objects.create(username="Ann")
    set_role(course, assistant, Role.ASSISTANT)
    colleague = Grader(client_for(assistant), grader.question)
    share = frozenset(map(grader.answer, ("ada", "eli")))
    monkeypatch.setattr(worklist, "share_of", lambda who, _: share if who == assistant else None)
    assert colleague.steps() == {"confirm": 1, "read": 1, "look-over": 1}
    assert [one.text for one in colleague.open("argument", air).select("#suggested .who")] == [
        "ada"
    ]
    colleague.client.get(question_url("next-essay", grader.question))
    assert grader.steps() == {"confirm": 3, "read": 2, "look-over": 3}


def test_comments_are_offered_commonest_first_and_picked_in_one_request(grader):
    for student, words, text in [
        ("ada", "Exhaust", "Source?"),
        ("ben", "lungs", "Source?"),
        ("ben", "Hello", "<b>Informal</b>"),
    ]:
        reply = grader.post(
            "comment", grader.answer(student), passages=grader.passage(student, words), text=text
        )
    assert [one["value"] for one in html(reply).select("#comment-picker button")] == [
        "Source?",
        "<b>Informal</b>",
    ]
    picker = grader.open("essay", grader.answer("cy")).select_one("#comment-picker")
    picked = {"passages": grader.passage("cy", "lung"), "text": picker.button["value"]}
    page = html(submit(grader.client, picker, **picked))
    assert page.select_one(".comment [name=text]")["value"] == "Source?"
    assert text_of(page.select_one("#comment-picker button")) == "Source?×3"
