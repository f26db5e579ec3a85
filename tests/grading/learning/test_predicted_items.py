from decimal import Decimal
from itertools import product

import pytest

from essaygrade.analysis.api import current_analysis
from essaygrade.grading.decisions.marks import mark_answers, marks_by_answer
from essaygrade.grading.decisions.questions import change_options
from essaygrade.grading.decisions.rubric import live_items
from essaygrade.grading.decisions.totals import item_points
from essaygrade.grading.learning.predictions import predictions, reading_order
from essaygrade.grading.short_answers.rubric_items import create_item
from tests.support.clients.pages import HTMX, html, question_url, run_queued_jobs, text_of
from tests.support.clients.panel import add_item, column, page, send, unseen_offer
from tests.support.samples.classes import class_csv

ROOTS, LEAVES = "Roots absorb water from the soil.", "Leaves capture sunlight for photosynthesis."
ENDINGS = [
    "",
    " I think.",
    " We saw that.",
    " That is all.",
    " It is so.",
    " Yes.",
    " OK.",
    " Done.",
]
PARTS = {
    "both": f"{ROOTS} {LEAVES}",
    "roots": ROOTS,
    "leaves": LEAVES,
    "neither": "Plants look pretty during spring.",
}


@pytest.fixture
def plants(load):
    answers = {
        f"{kind} {number}": text + ending
        for (kind, text), (number, ending) in product(PARTS.items(), enumerate(ENDINGS))
    }
    answers |= {f"{kind} copy": text for kind, text in PARTS.items()}
    answers |= {"denial": "Roots do not absorb water from the soil.", "blank": ""}
    return load(class_csv("How does a plant feed?", answers, PARTS["both"], max_points=3))


@pytest.fixture
def items(teacher, plants):
    return {
        "roots": add_item(teacher, plants, ROOTS, "1"),
        "leaves": add_item(teacher, plants, LEAVES, "2"),
    }


def pk_of(question, student):
    return question.answers.get(student__key=student).pk


def predicted(question, student):
    return predictions(question, current_analysis(question))[pk_of(question, student)]


def outlook(client, question, student):
    shown = page(client, question, "predicted-items", answers=pk_of(question, student))
    return [text_of(row) for row in shown.select("li")]


def teach(instructor, question, items, count):
    for kind, number in product(PARTS, range(count)):
        used = [item.pk for name, item in items.items() if kind in (name, "both")]
        pk = pk_of(question, f"{kind} {number}")
        mark_answers(instructor, question, [pk], None if used else Decimal(0), items=used)


def test_wordings_give_first_chances_with_their_sentences(teacher, plants, items):
    roots, leaves = outlook(teacher, plants, "both 1")
    assert roots.endswith(f"earned by: {ROOTS}") and leaves.endswith(f"earned by: {LEAVES}")
    assert "contradicted by: Roots do not" in outlook(teacher, plants, "denial")[0]
    assert " by:" not in outlook(teacher, plants, "roots 1")[1]
    assert outlook(teacher, plants, "blank") == []
    served = page(teacher, plants, "guided", answer=pk_of(plants, "both 1")).select_one(".served")
    assert [text_of(row) for row in served.select("li")] == [roots, leaves]

    assert [predicted(plants, f"{kind} 1").points for kind in PARTS] == [3, 1, 2, 0]
    chip = page(teacher, plants).select_one(f"#line-{pk_of(plants, 'leaves 0')} .predicted")
    assert "2 / 3" in chip.text
    assert not any(predicted(plants, f"{kind} 1").is_confident for kind in ("roots", "leaves"))


def test_a_reworded_item_is_read_again_and_undo_brings_the_old_reading_back(teacher, plants, items):
    before = outlook(teacher, plants, "neither 0")
    form = page(teacher, plants, "rubric").select_one(".item-fields")
    assert html(send(teacher, form, name=PARTS["neither"])).select_one("#second-stage progress")
    assert len(outlook(teacher, plants, "neither 0")) == 1
    run_queued_jobs()
    assert "earned by: Plants look pretty" in outlook(teacher, plants, "neither 0")[0]
    teacher.post(question_url("undo", plants), headers=HTMX)
    assert outlook(teacher, plants, "neither 0") == before


def test_accepting_gives_the_predicted_items(teacher, instructor, plants, items):
    teach(instructor, plants, items, 6)
    analysis = current_analysis(plants)
    first = next(reading_order(analysis, predictions(plants, analysis)))
    unmarked = set(plants.answers.values_list("pk", flat=True)) - marks_by_answer(plants).keys()
    assert first == min(unmarked, key=lambda pk: predictions(plants, analysis)[pk].chance)

    send(teacher, unseen_offer(teacher, plants))
    accepted = {
        (mark.answer.student.key.split()[0], mark.points, *mark.items)
        for mark in marks_by_answer(plants).values()
        if mark.how == "predicted"
    }
    roots, leaves = (item.pk for item in items.values())
    right = {("both", 3, roots, leaves), ("roots", 1, roots), ("leaves", 2, leaves)}
    assert right <= accepted <= right | {("neither", 0), ("denial", 0)}


def test_predicted_sums_follow_the_sites_rule_for_totals(teacher, instructor, plants):
    change_options(instructor, plants, starts_from_full=True)
    fault = add_item(teacher, plants, PARTS["neither"], "-3")
    add_item(teacher, plants, "Misspelt", "-0.5")
    for number in range(3):
        mark_answers(
            instructor, plants, [pk_of(plants, f"neither {number}")], None, items=[fault.pk]
        )
        mark_answers(instructor, plants, [pk_of(plants, f"both {number}")], Decimal(3))
    assert predicted(plants, "neither 5").points == item_points(plants, [fault]) == 0
    assert predicted(plants, "both 5").points == 3
    assert predicted(plants, "blank").points == 0


def test_a_mark_does_not_teach_an_item_that_was_made_after_it(instructor, plants):
    roots, both = create_item(instructor, plants, ROOTS, Decimal(1)), pk_of(plants, "both 0")
    mark_answers(instructor, plants, [both], None, items=[roots.pk])
    create_item(instructor, plants, LEAVES, Decimal(2))
    run_queued_jobs()

    def has_leaves():
        return predictions(plants, current_analysis(plants)).of_items(both)[1][1].is_likely

    assert has_leaves()
    mark_answers(instructor, plants, [both], None, "Seen again", items=[roots.pk])
    assert not has_leaves()


def test_a_reference_is_split_into_items_in_one_action(teacher, plants):
    link = page(teacher, plants, "rubric").find("a", string="Split into items")
    form = html(teacher.get(link["href"])).select_one("#split")
    assert [one.text for one in form.select("textarea")] == [ROOTS, LEAVES, "", ""]
    assert [one["value"] for one in form.select(".points")] == ["1.5", "1.5", "", ""]
    assert "They must add up to 3" in send(teacher, form, points=["1", "1"]).text
    for wrong in ({"points": ["3", ""]}, {"points": ["x", "3"]}, {"name": [ROOTS, ROOTS]}):
        assert send(teacher, form, **wrong).status_code == 422
    assert not live_items(plants).exists()

    assert "HX-Redirect" in send(teacher, form, name=["Water", LEAVES], points=["1", "2"])
    assert list(live_items(plants).values_list("name", "points")) == [("Water", 1), (LEAVES, 2)]
    run_queued_jobs()
    assert "earned by" in outlook(teacher, plants, "leaves 0")[1]
    teacher.post(question_url("undo", plants), headers=HTMX)
    assert (live_items(plants).exists(), column(teacher, plants)) == (False, {})
