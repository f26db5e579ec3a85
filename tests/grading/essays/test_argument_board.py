import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from essaygrade.grading.models import Argument, Claim
from tests.support.clients.essay_grader import Grader
from tests.support.clients.pages import html, run_queued_jobs, submit, text_of
from tests.support.clients.panel import send
from tests.support.samples import classes


def students(page, section):
    return sorted(link.text for link in page.select(f"#{section} .who"))


def test_an_argument_from_scratch_finds_its_matches_once_the_worker_has_read_it(grader):
    smog = grader.write("Smog", "2", description="Car exhaust pollutes the air.", stance="unwanted")
    waiting = grader.open("argument", smog)
    assert waiting.select_one("#review [hx-trigger]")
    assert not waiting.select(".line")
    run_queued_jobs()
    page = grader.open("argument", smog)
    assert students(page, "suggested") == ["ada", "ben", "cy"]
    assert text_of(page.select_one("#argument-head .worth")) == "−2"


def test_an_argument_from_a_reference_answers_sentence(teacher, load):
    reference = "Traffic makes the air dirty. Shops may lose customers."
    grader = Grader(
        teacher, load(classes.class_csv(classes.CARS, classes.CARS_ESSAYS, reference, 5), "essay")
    )
    submit(teacher, grader.open("question").select("#from-reference form")[1], name="Shops")
    grader.open("question")
    run_queued_jobs()
    page = grader.open("argument", Argument.objects.get().pk)
    assert students(page, "suggested") == ["ada", "cy", "dee"]
    assert [tag.text for tag in grader.open("question").select("#from-reference .tag")] == ["Shops"]


def test_editing_changes_only_what_was_edited_and_the_comment_reaches_students(grader, rubric):
    air, shops = rubric
    grader.post("mark-essays")
    grader.edit(air, name="Clean air", colour="7", comment="Name the pollutants.")
    grader.post("edit-argument", air, name="Clean air", points="2")
    assert grader.row("ben")["Q1 feedback"] == "Arguments: Clean air (2)\nName the pollutants."
    assert grader.open("question").select_one(".argument-link.colour-7").strong.text == "Clean air"

    grader.edit(shops, stance="unwanted")
    assert grader.totals()["ada"] == "0.5"
    grader.edit(shops, stance="neutral")
    assert grader.totals()["ada"] == "2"
    assert b"Make it unwanted" in grader.edit(shops, stance="wanted", points="-1").content


def test_any_n_of_these_counts_the_best_and_nesting_alone_changes_nothing(grader, rubric):
    grader.post("mark-essays")
    reasons = grader.write("Reasons", "0")
    for argument in rubric:
        grader.edit(argument, parent_id=reasons)
    assert grader.totals() == {"ada": "4.5", "ben": "3", "cy": "4.5", "dee": "1.5"}
    grader.edit(reasons, counts_at_most="1")
    assert grader.totals() == {"ada": "3", "ben": "3", "cy": "3", "dee": "1.5"}
    assert grader.row("ada")["Q1 feedback"] == "Arguments: Air (3)"
    assert "Shops ✓ Not counted" in text_of(grader.open("essay", grader.answer("ada")))

    other = grader.write("Other", "0")
    assert b"one level deep" in grader.edit(reasons, parent_id=other).content
    grader.post("delete-argument", reasons)
    assert grader.totals()["ada"] == "4.5"


def test_merging_counts_once_and_undo_parts_them_again(grader, rubric):
    air, shops = rubric
    grader.post("mark-essays")
    before = grader.totals()
    grader.post("merge-argument", shops, target=air)
    assert grader.totals() == {"ada": "3", "ben": "3", "cy": "3", "dee": "3"}
    assert grader.open("argument", air).select_one("#confirmed .chip").text == "6"
    grader.post("undo")
    assert grader.totals() == before
    assert grader.post("merge-argument", air, target=air).status_code == 422


def test_passages_move_to_another_argument_or_split_off_as_a_new_one(grader, rubric):
    air, shops = rubric
    grader.post("mark-essays")

    def ticked(argument, *whose):
        return [grader.line(argument, one).select_one("[name=ticked]")["value"] for one in whose]

    grader.post("move-passages", air, ticked=ticked(air, "ben"), target=shops)
    assert grader.totals()["ben"] == "1.5"
    assert students(grader.open("argument", air), "rejected") == ["ben"]

    assert b"Give it a name" in grader.post("move-passages", air, ticked=ticked(air, "cy")).content
    grader.post("move-passages", shops, ticked=ticked(shops, "cy", "dee"), name="Trade")
    trade = Argument.objects.get(name="Trade").pk
    assert students(grader.open("argument", trade), "confirmed") == ["cy", "dee"]
    assert students(grader.open("argument", shops), "confirmed") == ["ada", "ben"]
    assert grader.row("cy")["Q1 feedback"] == "Arguments: Air (3); Trade (1.5)"


def test_clustering_again_keeps_every_decision(grader, rubric):
    grader.post("mark-essays")
    before, first = grader.totals(), grader.question.analysis.pk
    grader.post("recluster", matching="terms", fineness="2")
    run_queued_jobs()
    grader.question.refresh_from_db()
    assert (grader.question.matching, grader.question.fineness) == ("terms", 2)
    assert grader.question.analysis.pk != first
    assert students(grader.open("argument", rubric[0]), "confirmed") == ["ada", "ben", "cy"]
    assert grader.totals() == before


@pytest.mark.parametrize("copies", [1, 15])
def test_queries_do_not_grow_with_the_class(teacher, load, copies):
    essays = {
        f"{name}{n}": text for n in range(copies) for name, text in classes.CARS_ESSAYS.items()
    }
    grader = Grader(teacher, load(classes.class_csv(classes.CARS, essays, max_points=5), "essay"))
    air, shops = grader.name("exhaust", "Air", "3"), grader.name("customers", "Shops", "1")
    grader.confirm(air, "ada0", "Exhaust")
    grader.post("mark-essays")
    grader.offers()
    # A sheet claims its essays, and only one of these classes has any to look over.
    Claim.objects.all().delete()
    ada = grader.answer("ada0")
    decision = {"passages": grader.passage("ada0", "Shops"), "verdict": "confirm"}

    def queries(request):
        with CaptureQueriesContext(connection) as captured:
            request()
        return len(captured)

    assert {
        "board": queries(lambda: grader.open("question")),
        "review": queries(lambda: grader.open("argument", shops)),
        "matrix": queries(lambda: grader.open("essays")),
        "reader": queries(lambda: grader.open("essay", ada)),
        "decision": queries(lambda: grader.post("decide", shops, **decision)),
    } == {"board": 27, "review": 29, "matrix": 29, "reader": 35, "decision": 38}


def test_no_less_likely_sentence_takes_the_place_of_a_rejected_one(grader, monkeypatch):
    def listed(page):
        return [one["data-subject"] for one in page.select("#unlikely .match")]

    monkeypatch.setattr("essaygrade.grading.essays.views.arguments._CANDIDATES_SHOWN", 6)
    air = grader.name("exhaust", "Air", "3")
    page = grader.open("argument", air, show="every")
    first, *rest = listed(page)
    page = html(send(grader.client, page.select_one("#unlikely .match").form, verdict="reject"))
    assert rest and set(listed(page)) <= set(rest)
    assert set(listed(grader.open("argument", air, show="every"))) - {first, *rest}
