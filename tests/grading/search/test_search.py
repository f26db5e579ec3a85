from decimal import Decimal

import pytest
from bs4 import BeautifulSoup

from essaygrade.analysis.models import Analysis
from essaygrade.analysis.stored import sentences_of
from essaygrade.answers.models import Matching, Question
from essaygrade.grading.decisions import marks
from essaygrade.grading.models import Argument
from essaygrade.grading.search import matches, views
from tests.support.clients.pages import HTMX, html, question_url, run_queued_jobs, submit, text_of
from tests.support.queries import queries_for
from tests.support.samples import classes

AIR = "Exhaust pollutes the air and harms lungs."


@pytest.fixture
def visit(teacher):
    def visit(name, question, *route, **query):
        """As a browser does: if the page polls, the worker runs and the poll brings the rest."""
        page = html(teacher.get(question_url(name, question, *route), query))
        if poll := page.select_one("#found [hx-get]"):
            assert teacher.get(poll["hx-get"], headers=HTMX).status_code == 204
            run_queued_jobs()
            page = html(teacher.get(poll["hx-get"], headers=HTMX))
            assert not page.select("#found [hx-get]")
        return page

    return visit


def texts(page: BeautifulSoup, selector):
    return [text_of(one) for one in page.select(selector)]


def answer_of(question, student):
    return question.current_answers().get(student__key=student)


def resubmit(question, student):
    old = answer_of(question, student)
    question.answers.filter(pk=old.pk).update(is_current=False)
    question.answers.create(student=old.student, version=2, text="Something new.")


def test_exact_hits_are_shown_while_the_query_is_being_encoded(teacher, essay):
    url = question_url("search", essay)
    waiting = html(teacher.get(url, {"q": "the <Shop>"}))
    assert sorted(texts(waiting, ".hit mark")) == ["Shops", "Shops", "shops"]
    assert waiting.select_one("#q")["value"] == "the <Shop>"


def test_essays_are_searched_by_meaning_and_the_search_becomes_an_argument(teacher, essay, visit):
    url = question_url("search", essay)
    page = visit("search", essay, q="stores get fewer buyers")
    assert set(texts(page, ".found")[:3]) == {
        "Shops would lose their customers.",
        "Small shops will lose customers.",
        "Shops are going to lose many customers.",
    }
    assert "Penguins" not in page.text and not page.select(".hit mark")
    assert all(name.startswith("Student ") for name in texts(page, ".hit a"))
    assert len(visit("search", essay, q="trombone", exact=1).select(".hit")) == 1
    one = queries_for(teacher, url, q="trombone", exact=1)
    assert queries_for(teacher, url, q="stores get fewer buyers") == one
    assert submit(teacher, page.select_one("#make-argument"), points="2").status_code == 200
    made = Argument.objects.get()
    assert (made.name, made.description) == ("Stores get fewer buyers", "stores get fewer buyers")


def test_an_exact_search_finds_inflections_and_links_to_the_sentence(essay, visit):
    hit = visit("search", essay, q="polluting lung", exact=1).select(".hit")
    ben = answer_of(essay, "ben")
    assert len(hit) == 3
    assert f"{question_url('essay', essay, ben.pk)}?sentence={ben.pk}-10-{len(ben.text)}" in [
        one.a["href"] for one in hit
    ]


def test_a_question_matched_by_terms_is_searched_by_words_alone(teacher, essay):
    url = question_url("search", essay)
    resubmit(essay, "ada")
    Question.objects.update(matching=Matching.TERMS)
    page = html(teacher.get(url, {"q": "small shop"}))
    assert texts(page, ".found") == [
        "Small shops will lose customers.",
        "Shops are going to lose many customers.",
    ]
    assert not page.select("#found [hx-get]")
    assert "Nothing found" in teacher.get(url, {"q": "stores"}).text
    assert "at most 500" in teacher.get(url, {"q": "x" * 501}).text


@pytest.mark.parametrize(("cosine", "is_found"), [(0.23, False), (0.27, True)])
def test_what_is_related_starts_at_a_likeness(essay, visit, monkeypatch, cosine, is_found):
    stored = sentences_of(Analysis.objects.get())
    monkeypatch.setattr(matches, "encoded", lambda *_: {"quokka": cosine * stored.vectors[0]})
    assert (stored.text(0) in texts(visit("search", essay, q="quokka"), ".found")) == is_found


def test_short_answers_are_found_once_each_with_their_marks(teacher, instructor, quiz, visit):
    marks.mark_answers(instructor, quiz, [answer_of(quiz, "cy").pk], Decimal(0))
    page = visit("search", quiz, q="closer to the sun")
    assert texts(page, ".hit")[0] == (
        "The Earth is closer to the sun in summer. All your words 0 / 2 × 1 1 ungraded 2 answers"
    )
    assert "In summer the Earth is nearer to the sun." in texts(page, ".found")[1:3]
    assert "Bananas" not in page.text

    # An exact hit stays however little the model makes of it, and when the model fails.
    assert "Bananas are yellow." in texts(visit("search", quiz, q="are"), ".found")
    Analysis.objects.update(encoder_revision="another")
    page = visit("search", quiz, q="banana")
    assert "The language model has changed" in text_of(page.select_one("#found [role=alert]"))
    assert texts(page, ".hit mark") == ["Bananas"]
    assert teacher.get(question_url("rank", quiz), {"reference": 0}).status_code == 404


@pytest.fixture
def question(instructor, load):
    """Essays with a reference answer. Only dee's has a mark."""
    reference = f"{AIR} Shops lose customers. Buses should be free of charge."
    question = load(classes.class_csv(classes.CARS, classes.CARS_ESSAYS, reference, 5), "essay")
    marks.mark_answers(instructor, question, [answer_of(question, "dee").pk], Decimal(2))
    return question


@pytest.fixture
def pk(question):
    return {name: answer_of(question, name).pk for name in classes.CARS_ESSAYS}


def order(page, pk):
    students = {f"ranked-{one}": name for name, one in pk.items()}
    return [students[row["id"]] for row in page.select(".ranking tbody tr")]


def test_essays_are_ranked_and_compared_with_a_reference(question, pk, visit):
    offered = [link["href"] for link in visit("search", question).select(".line a")]
    url = question_url("rank", question)
    assert offered == [f"{url}?reference=0", f"{url}?essay={pk['dee']}"]

    page = visit("rank", question, reference=0)
    ranked = order(page, pk)
    assert (set(ranked[:2]), set(ranked[2:4]), ranked[4:]) == (
        {"ada", "cy"},
        {"ben", "dee"},
        ["eli"],
    )
    assert "1 of 3 sentences matched" in text_of(page.select_one(f"#ranked-{pk['dee']}"))
    assert text_of(page.select_one(f"#ranked-{pk['dee']} .mark")) == "2 / 5"
    assert "1 essay is left out" in text_of(page)
    assert all(name.startswith("Student ") for name in texts(page, ".ranking tbody th"))

    page = visit("compare", question, pk["dee"], reference=0)
    assert texts(page, ".aligned tbody tr") == [
        f"1 {AIR} Not found",
        "2 Shops lose customers. Very similar 1 Shops are going to lose many customers.",
        "3 Buses should be free of charge. Not found",
        "Only here 2 My uncle plays the trombone.",
    ]
    place = ranked.index("dee")
    assert [page.select_one(f"[rel={rel}]")["href"] for rel in ("prev", "next")] == [
        question_url("compare", question, pk[ranked[place + step]]) + "?reference=0"
        for step in (-1, 1)
    ]


def test_essays_are_ranked_against_one_of_them(teacher, question, pk, visit, monkeypatch):
    url = question_url("rank", question)
    whole = queries_for(teacher, url, essay=pk["ada"])
    monkeypatch.setattr(views, "_PAGE_SIZE", 1)
    assert queries_for(teacher, url, essay=pk["ada"]) == whole
    assert order(visit("rank", question, essay=pk["ada"]), pk) == ["cy"]
    assert order(visit("rank", question, essay=pk["ada"], page=4), pk) == ["eli"]
    resubmit(question, "cy")
    assert order(visit("rank", question, essay=pk["ada"]), pk)[0] in ("ben", "dee")


def test_what_is_blank_missing_or_replaced_is_not_compared(teacher, question, pk, visit):
    url = question_url("rank", question)
    assert "cy" in order(visit("rank", question, reference=0), pk)
    resubmit(question, "cy")
    assert "Nothing to compare" in visit("rank", question, essay=pk["fay"]).text
    for wrong in ({"reference": 1}, {"reference": -1}, {"essay": "x"}, {"essay": 10**9}):
        assert teacher.get(url, wrong).status_code == 404
    replaced = teacher.get(question_url("compare", question, pk["cy"]), {"reference": 0})
    assert replaced.status_code == 404
