"""What annotators can do to a task, and what each comes to here."""

import pytest

from annotation.models import Annotation
from annotation.workflow.sending import Options, change_options
from tests.support.clients.pages import html, text_of
from tests.support.samples.research import AIR, SHOPS, dataset_url, essay_with, gold_of

FIRST, SECOND = "😀👩‍🔬 Exhaust fumes pollute the air.", "Shops would lose their customers."
THIRD = "Hyvää yötä, wrote [name], [number]."


@pytest.fixture
def one(project):
    change_options(project, Options(annotators_per_essay=1))
    return essay_with(project, "Exhaust")


@pytest.fixture
def reported(teacher, project):
    def reported():
        page = html(teacher.get(dataset_url("annotation", project.dataset)))
        return " ".join(map(text_of, page.select("#reports tbody tr")))

    return reported


def drawn(essay, first, last, *labels):
    """From the start of one phrase to the end of another."""
    start, end = essay.text.index(first), essay.text.index(last) + len(last)
    value = {"start": start, "end": end, "text": "wrong\\n", "taxonomy": [[one] for one in labels]}
    return {"id": "Xy7", "value": value}


def test_labels_return_to_their_sentences(desk, one, reported):
    desk.submit(1, one)["result"].reverse()
    desk.sync()
    assert gold_of(desk.project) == {FIRST: {AIR}, SECOND: {SHOPS}, THIRD: set()}
    assert reported() == ""


def test_none_is_no_label_and_case_is_no_new_label(desk, one):
    ticks = {FIRST: ["(none)"], SECOND: ["(none)", "Cost", " cost "], THIRD: ["COST"]}
    desk.submit(1, one, ticks.get)
    desk.sync()
    assert gold_of(desk.project) == {FIRST: set(), SECOND: {"Cost"}, THIRD: {"Cost"}}


def test_a_label_invented_inside_another_is_nested(desk, one):
    result = desk.submit(1, one)["result"]
    result[0]["value"]["taxonomy"] = [["Health", "For"], ["Money", "For"]]
    desk.sync()
    assert gold_of(desk.project)[FIRST] == {"Health / For", "Money / For"}
    assert desk.project.labels.get(name="Money / For").parent.name == "Money"


def test_a_skip_brings_no_labels_and_takes_none_back(desk, one, reported):
    desk.submit(1, one, was_cancelled=True)
    desk.sync()
    assert (gold_of(desk.project), desk.project.labels.count()) == ({}, 0)
    assert f"{one.code} ann@lab.test The annotator skipped" in reported()
    desk.submit(1, one)
    desk.submit(1, one, was_cancelled=True)
    desk.sync()
    assert gold_of(desk.project)[FIRST] == {AIR}


def test_of_two_submissions_the_latest_counts(desk, one, reported):
    desk.submit(1, one, lambda _: ["Late"], updated_at="2026-02-01T00:00:00Z")
    desk.submit(1, one, lambda _: ["Early"], updated_at="2026-01-01T00:00:00Z")
    desk.sync()
    assert gold_of(desk.project)[FIRST] == {"Late"}
    assert "more than once" in reported()


@pytest.mark.parametrize(
    ("first", "last", "labelled"),
    [
        ("fumes", "pollute", {FIRST}),
        ("Exhaust", "air.\n\nSh", {FIRST}),
        ("Exhaust", "customers", {FIRST, SECOND}),
    ],
)
def test_a_drawn_region_labels_the_sentences_that_it_means(
    desk, one, reported, first, last, labelled
):
    desk.submit(1, one, lambda _: [])["result"].append(drawn(one, first, last, "Drawn"))
    desk.sync()
    assert {text for text, gold in gold_of(desk.project).items() if gold == {"Drawn"}} == labelled
    assert "drawn by hand" in reported()


def test_a_deleted_region_is_unknown_until_it_is_redrawn(desk, one, reported):
    result = desk.submit(1, one)["result"]
    del result[1]
    desk.sync()
    assert gold_of(desk.project)[SECOND] is None
    assert "region was deleted" in reported()
    result.append(drawn(one, "Shops", "customers.", SHOPS))
    desk.sync()
    assert (gold_of(desk.project)[SECOND], reported()) == ({SHOPS}, "")


def test_a_region_across_half_of_two_sentences_needs_decisions(desk, one, reported):
    desk.submit(1, one)["result"].append(drawn(one, "pollute", "Shops would lose", "Straddling"))
    desk.sync()
    assert gold_of(desk.project) == {FIRST: None, SECOND: None, THIRD: set()}
    assert "fits no sentence" in reported()
    assert "Straddling" in reported()


def test_a_sentences_region_moved_to_another_labels_neither(desk, one):
    result = desk.submit(1, one)["result"]
    result[0]["value"] |= {edge: result[2]["value"][edge] for edge in ("start", "end")}
    desk.sync()
    assert gold_of(desk.project) == {FIRST: None, SECOND: {SHOPS}, THIRD: None}


@pytest.mark.parametrize("edges", [(500, 900), (9, 2), (-4, 3), ("0", None)])
def test_impossible_offsets_are_reported(desk, one, reported, edges):
    value = {"start": edges[0], "end": edges[1], "taxonomy": [["Lost"]]}
    desk.submit(1, one)["result"] += [{"id": "z", "value": value}, {"type": "relation"}, None]
    desk.sync()
    assert gold_of(desk.project)[FIRST] == {AIR}
    assert "Lost" in reported()


def test_an_edited_text_is_matched_by_sentence_id_alone(desk, one, reported):
    result = desk.submit(1, one)["result"]
    desk.tasks[one.code]["data"]["text"] = "x" * 40 + one.text
    for region in result:
        region["value"]["start"] += 40
        region["value"]["end"] += 40
    result.append(drawn(one, "Hyvää", "wrote", "Shifted"))
    desk.sync()
    assert gold_of(desk.project) == {FIRST: {AIR}, SECOND: {SHOPS}, THIRD: set()}
    assert "text was edited" in reported()
    assert "Shifted" in reported()


def test_a_deleted_annotation_stops_counting_and_can_count_again(desk, one, teacher, reported):
    desk.submit(1, one)
    desk.sync()
    desk.tasks[one.code]["annotations"].clear()
    desk.sync()
    assert gold_of(desk.project) == {}
    assert "no longer counts" in reported()
    teacher.post(dataset_url("count-again", desk.project.dataset, Annotation.objects.get().pk))
    desk.sync()
    assert gold_of(desk.project)[FIRST] == {AIR}


def test_a_deleted_task_or_account_keeps_its_annotations(desk, one, reported):
    annotation = desk.submit(1, one)
    desk.sync()
    annotation["completed_by"] = None
    desk.sync()
    desk.tasks[one.code] = {"id": 10**6, "data": {"text": "Somebody else's task."}}
    desk.sync()
    assert Annotation.objects.get().annotator == "ann@lab.test"
    assert gold_of(desk.project)[FIRST] == {AIR}
    assert "task was deleted" in reported()
    assert "did not come from here" in reported()
