"""Criteria beside an essay's arguments, through the pages."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from essaygrade.core.errors import Refused
from essaygrade.courses.api import set_role
from essaygrade.courses.models import Role, User
from essaygrade.grading.api import QuestionForm, change_question, merge_questions
from essaygrade.grading.audit.drawing import draw_next, record_reading
from essaygrade.grading.checking.pool import scoring_digests
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.ratings import essays_lacking_levels
from essaygrade.grading.essays.marks import accept_suggestions, mark_by_arguments, mark_essay
from essaygrade.grading.release.results import results_of
from tests.support.clients.criteria import CriteriaPage, rate
from tests.support.clients.essay_grader import Grader
from tests.support.clients.pages import client_for, html, question_url, submit, text_of
from tests.support.samples import classes
from tests.support.samples.lookalikes import in_reply, name, prose

STYLE = {"Weak": "0", "Fair": "0,5", "Strong": "1"}


@pytest.fixture
def page(teacher, essay):
    return lambda: CriteriaPage(teacher, essay)


@pytest.fixture
def ben(essay):
    return essay.answers.get(student__key="ben")


def save(grader, student, **form):
    form |= {"action": "save", "may_earn_nothing": ""}
    return grader.post("mark-essay", grader.answer(student), **form)


def test_a_mark_is_arguments_plus_levels_and_follows_every_change(
    instructor, teacher, essay, grader, rubric, page, ben
):
    page().add("Style", STYLE), page().add("Sources", "1")
    rate(teacher, ben, "Style", "Fair", remark="Vary <b>it</b>.")
    assert "First rate this essay on: Sources" in save(grader, "ben").text
    assert "between 0 and 1" in rate(teacher, ben, "Sources", 2).text
    rate(teacher, ben, "Sources", 0.25)
    assert grader.totals() == {}, "Rating is not yet marking"
    save(grader, "ben")
    assert grader.totals() == {"ben": "3.75"}
    lines = "Style: Fair (0.5/1). Vary <b>it</b>.\nSources: 0.25/1"
    assert lines in "".join(grader.row("ben").values())
    assert [m["feedback"] for one in results_of(essay.assessment) for m in one.marks] == [lines]
    assert "Style Fair Vary <b>it</b>." in text_of(grader.open("history", ben.pk))

    rate(teacher, ben, "Style", "Strong"), rate(teacher, ben, "Style", "Strong")
    assert grader.totals() == {"ben": "4.25"}
    grader.post("undo")
    assert grader.totals() == {"ben": "3.75"}, "A double click is one action"
    grader.post("redo")
    page().change("Strong", points="3")
    assert grader.totals() == {"ben": "5"}, "The cap"
    grader.post("undo")

    doubled = replace(QuestionForm.for_stored(essay).record, max_points=Decimal(10))
    change_question(instructor, essay, doubled, scales=True)
    assert grader.totals() == {"ben": "8.5"}
    grader.post("undo")
    assert grader.totals() == {"ben": "4.25"}


@pytest.mark.parametrize(
    ("named", "change"), [("Fair", {"remove": "on"}), ("Sources", {"points": "0.5"})]
)
def test_a_rating_that_the_criterion_no_longer_allows_leaves_no_total(
    teacher, grader, page, ben, named, change
):
    page().add("Style", STYLE), page().add("Sources", "2")
    rate(teacher, ben, "Style", "Fair"), rate(teacher, ben, "Sources", 1), save(grader, "ben")
    page().change(named, **change)
    assert grader.totals() == {} and "1 marked essay is now ungraded" in text_of(page().page)
    grader.post("undo")
    assert grader.totals() == {"ben": "1.5"}


def test_no_way_of_marking_counts_a_missing_level_as_zero(
    instructor, teacher, essay, grader, rubric, page, ben
):
    save(grader, "ben"), save(grader, "eli", points="2"), save(grader, "fay")
    digests = scoring_digests(essay.assessment)
    page().add("Style", STYLE)
    mark_by_arguments(instructor, essay)
    accept_suggestions(instructor, essay, {essay.arguments.last(): [Passage(ben.pk, 0, 8)]})
    assert grader.totals() == {"eli": "2", "fay": "0"}
    assert scoring_digests(essay.assessment) != digests
    assert essays_lacking_levels(essay) == [
        grader.answer(one) for one in ("ada", "ben", "cy", "dee")
    ]

    dee = essay.answers.get(student__key="dee")
    rate(teacher, ben, "Style", "Weak"), rate(teacher, dee, "Style", "Strong")
    assert grader.totals() == {"ben": "3", "dee": "2.5", "eli": "2", "fay": "0"}
    assert ben.marks.last().how == "read"

    draw = draw_next(instructor, essay.assessment)
    page().add("Sources", "1")
    with pytest.raises(Refused, match="First rate this essay on: Sources"):
        record_reading(instructor, draw, None, [rubric[1]])
    grader.post("undo")
    read = record_reading(instructor, draw, None, [rubric[1]])
    assert (read.given, read.is_wrong, grader.totals()["dee"]) == (Decimal("2.5"), False, "2.5")


def test_two_graders_do_not_overwrite_each_other_unasked(course, teacher, essay, grader, page, ben):
    user = User.objects.create(username="tutor")
    set_role(course, user, Role.ASSISTANT)
    tutor = client_for(user)
    page().add("Sources", "1"), page().add("Style", STYLE)
    stale = {"seen": essay.actions.last().pk, "tab": "a"}
    rate(tutor, ben, "Style", "Weak")
    refused = rate(teacher, ben, "Style", "Strong", **stale)
    assert refused.status_code == 409 and "gave this essay “Weak” for “Style”" in refused.text
    assert rate(teacher, ben, "Style", "Weak", **stale).status_code == 200
    Grader(tutor, essay).post("undo")
    assert (
        text_of(grader.open("essay", ben.pk).select_one(".levels [aria-pressed=true]"))
        == "1 Weak +0"
    )

    rate(tutor, ben, "Style", "Fair")
    grader.post("undo"), grader.post("undo")
    [style] = essay.criteria.filter(name="Style", is_deleted=False)
    assert len(style.live_levels) == 3, "Undo leaves a criterion whole once a colleague uses it"

    old = page()
    page().change("Fair", points="0.75")
    assert old.change("Weak", stale, name="Poor").status_code == 409


@pytest.mark.parametrize(
    ("name", "scale", "reason"),
    [
        ("style", "1", "already a criterion named"),
        ("Tone", "", "either levels or a maximum"),
        ("Tone", "0", "must be above zero"),
        ("Tone", "6", "more than this question's maximum"),
        ("Tone", {"Fine": "lots"}, "is not a number"),
        ("Tone", {"Fine": ""}, "its points, even if 0"),
        ("Tone", {"Fine": "1", "fine": "2"}, "two levels named"),
        ("", {"Fine": "1"}, "a name of up to"),
    ],
)
def test_a_mistake_is_explained_and_stores_nothing(teacher, course, name, scale, reason):
    question = course.assessments.create().questions.create(kind="essay", max_points=5)
    page = CriteriaPage(teacher, question)
    page.add("Style", STYLE)
    assert reason in page.add(name, scale).text
    assert [one.name for one in question.criteria.all()] == ["Style"]


def test_criteria_travel_in_the_rubric_file_and_a_file_without_them_opens(
    teacher, load, grader, page
):
    page().add("Style", STYLE), page().add("Sources", "2")
    document = json.loads(
        teacher.get(grader.open("copy-rubric").select_one("[href$='.json']")["href"]).text
    )
    other = Grader(
        teacher, load(classes.class_csv("Why?", classes.CARS_ESSAYS, max_points=10), "essay")
    )

    def preview(content):
        file = SimpleUploadedFile("rubric.json", json.dumps(content).encode())
        url = other.open("copy-rubric").select_one("[hx-post$='/file']")["hx-post"]
        return html(teacher.post(url, {"file": file}))

    assert "have a fault at" in text_of(
        preview(document | {"criteria": [{"name": 1, "points": "x"}]})
    )
    assert preview({k: v for k, v in document.items() if k != "criteria"}).form
    submit(teacher, preview(document).form)
    style, sources = other.question.criteria.all()
    assert ([one.points for one in style.live_levels], sources.points) == ([0, 1, 2], 4)


def test_merged_questions_keep_their_ratings_or_are_refused(
    instructor, teacher, essay, grader, page
):
    assessment = essay.assessment
    other = assessment.questions.create(key="b", label="Q2", kind="essay", max_points=10)
    essay.answers.filter(student__key="ben").update(question=other)
    ben = other.answers.get()
    CriteriaPage(teacher, other).add("Style", {"Weak": "0", "Fair": "1", "Strong": "2"})
    CriteriaPage(teacher, other).add("Sources", "4")
    rate(teacher, ben, "Style", "Fair"), rate(teacher, ben, "Sources", 3)
    mark_essay(instructor, other, ben.pk, None, may_earn_nothing=True)
    page().add("Style", STYLE)
    with pytest.raises(Refused, match="different criteria"):
        merge_questions(instructor, essay, other)
    page().add("Sources", "2")
    merge_questions(instructor, essay, other)
    assert grader.totals() == {"ben": "2"}
    assert essay.criteria.filter(is_deleted=False).count() == 2


def test_what_people_type_stays_text(teacher, essay, grader, page, ben):
    page().add(name("criterion"), {name("level"): "1"})
    page().change(name("level"), description=prose("description"))
    rate(teacher, ben, name("criterion"), name("level"), remark=prose("remark"))
    save(grader, "ben")
    pages = {
        ("criteria",): "description",
        ("essay", ben.pk): "remark",
        ("history", ben.pk): "remark",
    }
    for (route, *rest), role in pages.items():
        assert in_reply(teacher.get(question_url(route, essay, *rest))) >= {
            "criterion",
            "level",
            role,
        }
