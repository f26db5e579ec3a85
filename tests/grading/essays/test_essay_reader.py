import pytest

from essaygrade.analysis.models import Cluster, Sentence
from essaygrade.analysis.stored import sentences_of
from essaygrade.courses.api import set_role
from essaygrade.courses.models import Role, User
from essaygrade.grading.release.results import results_of
from tests.support.clients.essay_grader import Grader
from tests.support.clients.pages import client_for, html, question_url, submit, text_of
from tests.support.samples.classes import CARS_ESSAYS


def cells(page, answer):
    return [cell["class"][1] for cell in page.find(id=f"essay-{answer}").find_all("button")]


def test_the_reader_shows_what_is_missing_and_what_matches_nothing(grader, rubric):
    page = grader.open("essay", grader.answer("dee"))
    assert [text_of(one) for one in page.select(".toggle")] == [
        "1 Air Missing +3",
        "2 Shops ✓ Made +1.5",
    ]
    assert [one.text for one in page.select(".sentence.unmatched.singular")] == [
        "My uncle plays the trombone."
    ]


def test_an_original_point_stands_out_even_from_a_cluster(grader):
    grader.write("Greeting", "1")
    Sentence.objects.update(cluster=Cluster.objects.first())
    sentences_of.cache_clear()
    page = grader.open("essay", grader.answer("dee"))
    assert len(page.select(".sentence.unmatched")) > 1
    singular = page.select(".sentence.singular")
    assert [one.text for one in singular] == ["My uncle plays the trombone."]


def test_passages_can_be_shorter_or_longer_than_a_sentence_and_overlap(grader):
    air, greeting = grader.write("Air", "3"), grader.write("Greeting", "1")
    grader.confirm(air, "ben", "polluted by exhaust")
    page = grader.confirm(greeting, "ben", "Hello!\n\nThe air is polluted")
    pieces = page.select("#essay-text [data-at]")
    assert "".join(piece.text for piece in pieces).split() == CARS_ESSAYS["ben"].split()
    for piece in pieces:
        assert CARS_ESSAYS["ben"][int(piece["data-at"]) :].startswith(piece.text)
    marked = "".join(piece.text for piece in page.select("#essay-text .confirmed[data-at]"))
    assert " ".join(marked.split()) == "Hello! The air is polluted by exhaust"
    assert "4 / 5" in text_of(page.select_one("#essay-total"))


def test_comments_and_the_adjustment_are_kept_before_the_mark_and_go_out_with_it(grader, rubric):
    ben = grader.answer("ben")
    grader.post("comment", ben, passages=grader.passage("ben", "Hello!"), text="<b>Formal</b>?")
    grader.post("comment", ben, passages=grader.passage("ben", "lungs"), text="Which disease?")
    grader.post("remarks", ben, feedback="Vivid.", adjustment="+0,5")
    assert grader.totals() == {}
    page = grader.open("essay", ben)
    assert (page.select_one("#feedback").text, page.select_one("#adjustment")["value"]) == (
        "Vivid.",
        "+0.5",
    )
    first, second = page.select(".comment")
    submit(grader.client, first, text="Too informal.")
    submit(grader.client, second, delete="true")
    assert b"changed or deleted since" in submit(grader.client, first, text="Stale").content

    grader.post("mark-essays")
    result = next(one for one in results_of(grader.question.assessment) if one.student.key == "ben")
    assert (result.marks[0]["points"], result.marks[0]["feedback"]) == (
        "3.5",
        "Vivid.\nAdjustment: +0.5",
    )
    assert [one["text"] for one in result.marks[0]["comments"]] == ["Too informal.", "Air (+3)"]
    assert "“Hello!” Too informal." in grader.row("ben")["Q1 feedback"]

    grader.post("remarks", ben, feedback="Vivid.", adjustment="-5")
    assert grader.totals()["ben"] == "0"
    assert b"between" in grader.post("remarks", ben, adjustment="6").content


def test_an_essay_read_as_earning_nothing_gains_from_a_later_argument(grader, rubric):
    form = grader.open("essay", grader.answer("eli")).select_one("#mark")
    submit(grader.client, form, action="save")
    assert grader.totals() == {"eli": "0"}
    passages = grader.passage("eli", "Penguins")
    grader.post("name-sentence", grader.answer("eli"), passages=passages, name="Birds", points="2")
    assert grader.totals() == {"eli": "2"}
    grader.post("undo")
    assert grader.totals() == {"eli": "0"}
    assert "Birds" not in grader.open("question").select_one("#arguments").text


def test_a_cell_opens_its_evidence_and_a_decision_there_updates_its_row(grader):
    air, _ = grader.name("exhaust", "Air", "3"), grader.name("customers", "Shops", "1")
    ben = grader.answer("ben")
    matrix = grader.open("essays")
    assert cells(matrix, ben) == ["suggested", "absent"]
    evidence = html(grader.client.get(matrix.select_one(f"#essay-{ben} .cell")["hx-get"]))
    assert evidence.select_one(".passage.suggested").text.startswith("The air is polluted")
    updated = html(submit(grader.client, evidence.select_one(".verdict"), verdict="confirm"))
    assert cells(updated, ben) == ["confirmed", "absent"]
    assert text_of(updated.select_one("#filters")) == "All essays 6 No mark yet 6"
    assert students_confirmed(grader, air) == ["ben"]


def students_confirmed(grader, argument):
    return [link.text for link in grader.open("argument", argument).select("#confirmed .who")]


def test_accepted_suggestions_score_as_predictions_until_someone_reads_them(grader):
    air, shops = grader.name("exhaust", "Air", "3"), grader.name("customers", "Shops", "1")
    stale = grader.offers()[-1]
    grader.decide(shops, "dee", "confirm")
    grader.post("mark-essay", grader.answer("cy"), action="save", points="2")
    assert b"suggestions have changed" in submit(grader.client, stale).content

    offer = grader.offers()[-1]
    assert "Mark 3 essays unseen" in text_of(offer)
    submit(grader.client, offer)
    assert grader.totals() == {"ada": "4", "ben": "3", "cy": "2", "dee": "1"}
    assert grader.row("ada")["Q1 status"] == "accepted from a prediction, not read"
    assert grader.row("dee")["Q1 status"] == "by arguments, not read"
    assert cells(grader.open("essays", show="unseen"), grader.answer("ada")) == ["accepted"] * 2
    assert students_confirmed(grader, air) == []

    grader.post("mark-essay", grader.answer("ben"), action="save")
    assert students_confirmed(grader, air) == ["ben"]
    grader.decide(air, "ada", "reject")
    assert grader.totals()["ada"] == "1"
    grader.post("mark-essay", grader.answer("ada"), action="save", points="0")
    assert results_of(grader.question.assessment)[0].marks[0]["comments"] == []


def test_confirming_an_essays_suggestions_is_one_action(grader):
    grader.name("exhaust", "Air", "3"), grader.name("customers", "Shops", "1")
    ada = grader.answer("ada")
    form = grader.open("essay", ada).select_one("#confirm-suggested").parent
    assert "4 / 5" in text_of(html(submit(grader.client, form)).select_one("#essay-total"))
    grader.post("undo")
    assert "0 / 5" in text_of(grader.open("essay", ada).select_one("#essay-total"))


def test_two_graders_are_not_sent_to_the_same_essay(grader, course):
    assistant = User.objects.create(username="Assistant Ann")
    set_role(course, assistant, Role.ASSISTANT)
    colleague = Grader(client_for(assistant), grader.question)
    url = question_url("next-essay", grader.question)
    assert [one.client.get(url).url for one in (colleague, grader)] == [
        question_url("essay", grader.question, grader.answer(name)) for name in ("ada", "ben")
    ]
    assert "Assistant Ann may be reading" in grader.open("essay", grader.answer("ada")).text


def test_no_deduction_is_accepted_unseen_and_review_says_which_essays_were_read(grader):
    grader.post("mark-essay", grader.answer("cy"), action="save", adjustment="1")
    air, shops = grader.name("exhaust", "Air", "3"), grader.name("customers", "Shops", "-1")
    assert "Already read" in grader.line(air, "cy").text
    assert "Already read" not in grader.line(air, "ben").text
    submit(grader.client, grader.offers()[-1])
    assert grader.totals() == {"ben": "3", "cy": "1"}
    assert cells(grader.open("essays"), grader.answer("ada")) == ["suggested", "suggested"]
    grader.decide(shops, "ada", "confirm")
    submit(grader.client, grader.offers()[-1])
    assert grader.totals()["ada"] == "2"
    assert grader.row("ada")["Q1 status"] == "accepted from a prediction, not read"


@pytest.mark.parametrize(("lms_key", "points"), [("", "1"), ("7", "0")])
def test_with_an_lms_rubric_arguments_start_at_zero_and_other_points_are_warned_of(
    teacher, essay, lms_key, points
):
    essay.criteria.create(name="Style", points=2, lms_key=lms_key)
    reader = html(teacher.get(question_url("essay", essay, essay.answers.first().pk)))
    board = html(teacher.get(question_url("question", essay), follow=True))
    for page in (reader, board):
        boxes = page.select("input[name=points][required]")
        assert {one["value"] for one in boxes} == {points}
    assert bool(reader.select("#rubric-only")) == bool(lms_key)
