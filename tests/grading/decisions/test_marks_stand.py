"""Feedback, a new maximum and a repeated request leave a mark as the grader meant it."""

from decimal import Decimal

import pytest
from django.urls import reverse

from essaygrade.answers.records import QuestionRecord
from essaygrade.courses.models import Course, Role
from essaygrade.grading.decisions.marks import mark_answers, marks_by_answer
from essaygrade.grading.decisions.questions import change_question
from essaygrade.grading.decisions.redo import redo
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.models import PassageComment
from essaygrade.grading.short_answers.rubric_items import create_item, delete_item, update_item
from tests.support.clients.essay_grader import Grader
from tests.support.clients.pages import UploadPage, form_values, html, question_url, submit, text_of
from tests.support.clients.panel import add_item, column, group, line, mark, page, row_with, send
from tests.support.clients.tabs import Tab
from tests.support.samples import classes
from tests.support.samples.questions import add_grader, add_question


@pytest.fixture
def press(teacher, quiz):
    """On Hal's line. Returns his points and feedback."""

    def press(action, **typed):
        assert mark(teacher, line(teacher, quiz, "Bananas"), action, **typed).status_code == 200
        return column(teacher, quiz).get("hal"), column(teacher, quiz, "feedback").get("hal", "")

    return press


def set_maximum(teacher, question, most, **more):
    tab = Tab(teacher, "question-settings", question)
    return tab.submit("form.settings", max_points=most, **more)


def test_an_item_adds_to_the_mark_and_turning_it_off_brings_that_back(teacher, quiz, press):
    worth = {"Neat": "0", "Unit": "-0.5", "Tilt": "1"}
    neat, unit, tilt = (add_item(teacher, quiz, *one) for one in worth.items())
    for action, typed, given, with_items in (
        ("full", {}, "2", ["2", "1.5", "2"]),
        ("save", {"points": "0.75"}, "0.75", ["0.75", "0.25", "1.75"]),
        ("zero", {}, "0", ["0", "0", "1"]),
    ):
        press(action, **typed)
        for item, points in zip((neat, unit, tilt), with_items, strict=True):
            assert press(item)[0] == points and press(item) == (given, "")
    press(neat)
    assert press("save", points="1.5") == ("1.5", "Neat")
    assert press(neat) == ("1.5", "")


def test_typed_points_count_though_the_page_does_not_say_what_they_rest_on(press):
    press("save", points="0.5")
    assert press("save", points="0.5", feedback="Half", start="") == ("0.5", "Half")


def test_no_verdict_deletes_typed_feedback(teacher, quiz, press):
    tilt = add_item(teacher, quiz, "Tilt", "1")
    press(tilt, feedback="See me")
    press(tilt)
    assert [press(one) for one in ("full", "zero")] == [("2", "See me"), ("0", "See me")]
    press("clear")
    assert "See me" in line(teacher, quiz, "Bananas").text
    assert press("full") == ("2", "See me")


def test_a_comment_on_a_group_keeps_each_answers_mark_and_feedback(teacher, instructor, load):
    quiz = load(classes.class_csv(classes.SEASONS, classes.GROUPED_ANSWERS))
    note = add_item(teacher, quiz, "See chapter 3", "0")
    mark(teacher, group(teacher, quiz, "closer"), "full")
    twins = line(teacher, quiz, "closer")["data-answers"]
    mark(teacher, line(teacher, quiz, "closer"), points="1", feedback="Half", shown=twins)
    mark(teacher, group(teacher, quiz, "closer"), note)
    assert column(teacher, quiz) == {"cy": "1", "dee": "1", "eli": "2", "fay": "2"}
    mark(teacher, group(teacher, quiz, "closer"), "zero")
    assert column(teacher, quiz, "feedback") == {"cy": "Half", "dee": "Half"}


@pytest.mark.parametrize(
    ("scales", "expected"),
    [
        ("keep", {"eli": "1", "fay": "0.5", "hal": "5"}),
        ("scale", {"eli": "2.5", "fay": "1.25", "hal": "5"}),
    ],
)
def test_correct_stays_correct_at_a_new_maximum(teacher, quiz, press, scales, expected):
    press("full")
    assert "scales" not in form_values(Tab(teacher, "question-settings", quiz).page)
    mark(teacher, line(teacher, quiz, "nearer"), points="1")
    mark(teacher, line(teacher, quiz, "nearest"), add_item(teacher, quiz, "Half", "0.5"))
    before = column(teacher, quiz)
    assert "Choose whether to scale" in set_maximum(teacher, quiz, "5").text
    set_maximum(teacher, quiz, "5", scales=scales)
    assert column(teacher, quiz) == expected
    for route, points in (("undo", before), ("redo", expected)):
        teacher.post(question_url(route, quiz))
        assert column(teacher, quiz) == points


def test_scaling_reaches_a_mark_that_an_undo_brings_back_and_rounds_once(
    teacher, instructor, course, quiz
):
    bo, hal = add_grader(course, "bo"), quiz.answers.get(student__key="hal").pk
    mark_answers(instructor, quiz, [hal], Decimal("0.25"))
    mark_answers(bo, quiz, [hal], Decimal(2))
    set_maximum(teacher, quiz, "0.3", scales="scale")
    undo(bo, quiz)
    assert column(teacher, quiz) == {"hal": "0.04"}
    set_maximum(teacher, quiz, "20", scales="scale")
    assert column(teacher, quiz) == {"hal": "2.5"}


def test_a_page_with_the_old_maximum_gives_no_points(teacher, quiz):
    stale = row_with(page(teacher, quiz), "Bananas")
    set_maximum(teacher, quiz, "10")
    for typed in ({"points": "2"}, {"points": "2", "overrule": "999"}):
        refusal = mark(teacher, stale, **typed)
        assert (refusal.status_code, "Revision" in refusal) == (409, False)
    assert "now out of 10" in refusal.text and column(teacher, quiz) == {}


def test_undo_brings_back_no_undone_edit_and_redo_spares_a_colleague(instructor, course):
    question, bo = add_question(course, "short"), add_grader(course, "bo", Role.INSTRUCTOR)
    item, ada = create_item(instructor, question, "Axis", Decimal(1)), question.answers.first().pk
    for grader, points in ((instructor, 2), (bo, 3)):
        update_item(grader, item, "Axis", Decimal(points), "")
    undo(instructor, question), undo(bo, question)
    assert question.rubric_items.get().points == 1

    mark_answers(instructor, question, [ada], Decimal(1))
    undo(instructor, question)
    mark_answers(bo, question, [ada], Decimal(4))
    assert redo(instructor, question)[1] == 1
    assert marks_by_answer(question)[ada].points == 4


def test_an_essays_adjustment_counts_beside_typed_points(grader):
    ada = grader.answer("ada")
    grader.post("mark-essay", ada, action="save", points="4", adjustment="-1")
    assert (grader.totals(), grader.row("ada")["Q1 feedback"]) == ({"ada": "3"}, "Adjustment: −1")
    assert grader.open("essay", ada).select_one("#points")["value"] == "4"
    grader.post("remarks", ada, adjustment="0.5")
    assert grader.totals() == {"ada": "4.5"}


def test_points_typed_on_a_neutral_argument_count_or_are_refused(grader):
    refusal = grader.post("name-cluster", name="Air", points="2", stance="neutral")
    assert "has no points" in refusal.text
    air, arguments = grader.write("Air", "0", stance="neutral"), grader.question.arguments
    grader.edit(air, points="2")
    assert arguments.values_list("stance", "points").get() == ("wanted", 2)
    assert grader.edit(air, stance="neutral", points="3").status_code == 422
    grader.edit(air, stance="neutral")
    assert arguments.values_list("stance", "points").get() == ("neutral", 0)


def test_confirming_those_shown_takes_in_none_that_a_rejection_brought_forward(teacher, load):
    things = [
        "lungs",
        "health",
        "trees",
        "children",
        "cities",
        "birds",
        "lakes",
        "crops",
        "eyes",
        "walls",
        "rivers",
        "towns",
    ]
    essays = {one: f"Exhaust fumes pollute the air and harm our {one}." for one in things}
    question = load(classes.class_csv(classes.CARS, essays | {"x": "Shops."}), "essay")
    grader = Grader(teacher, question)
    air = grader.write("Air", "1", description="Exhaust fumes pollute the air")
    grader.offers()
    first = grader.open("argument", air)
    seen = [one["data-subject"] for one in first.select("#suggested .line")]
    after = html(send(teacher, first.select_one("#suggested .verdict"), verdict="confirm"))
    form = after.select_one("#confirm-shown").parent
    assert len(seen) == 10 and form_values(form)["passages"][0].split() == seen[1:]
    assert len(html(send(teacher, form, verdict="confirm")).select("#suggested .line")) == 2


def test_a_form_that_arrives_twice_creates_once(teacher, course, grader):
    def course_form():
        return form_values(html(teacher.get(reverse("courses"))).select("main form")[-1])

    form = course_form() | {"title": "Physics"}
    assert len({teacher.post(reverse("courses"), form).url for _ in range(2)}) == 1
    teacher.post(reverse("courses"), course_form() | {"title": "Physics"})
    assert Course.objects.filter(title="Physics").count() == 2

    upload = UploadPage(teacher, course, classes.class_csv("Why?", {"a": "So."}))
    form = form_values(upload.page) | {"action": "import"}
    assert all("HX-Redirect" in upload._post(form).response for _ in range(2))
    assert course.assessments.count() == 2

    comment = {"passages": grader.passage("ada", "Exhaust"), "text": "Source?"}
    assert [
        grader.post("comment", grader.answer("ada"), **comment).status_code for _ in range(2)
    ] == [200, 200]
    assert PassageComment.objects.count() == 1


@pytest.mark.parametrize("cell", ["", "3"])
def test_a_guessed_maximum_reaches_no_gradebook_until_it_is_confirmed(teacher, course, cell):
    rows = [["student", "answer", "points"], ["ada", "The tilt.", cell]]
    assert UploadPage(teacher, course, classes.as_csv(rows)).map("points", "points").store()
    question = course.assessments.get().questions.get()
    url = reverse("export", args=[question.assessment.course_id, question.assessment_id])
    refused = html(teacher.post(url, {"kind": "gradebook"}))
    assert "Confirm the questions' maximums first" in text_of(refused)
    assert f"out of {cell or 1}." in text_of(refused.select_one("#guessed"))
    submit(teacher, refused.select_one("#guessed"))
    assert "maximums" not in teacher.post(url, {"kind": "gradebook"}).text


def test_correct_is_remembered_where_the_items_gave_full_marks(teacher, quiz, press):
    press(add_item(teacher, quiz, "Tilt", "2"))
    assert press("full") == ("2", "Tilt (+2)")
    set_maximum(teacher, quiz, "5", scales="keep")
    assert column(teacher, quiz) == {"hal": "5"}
    assert press(add_item(teacher, quiz, "Unit", "-0.5"))[0] == "4.5"


def test_a_groups_item_leaves_a_late_answer_ungraded_and_comes_off_again(teacher, load):
    quiz = load(classes.class_csv(classes.SEASONS, classes.GROUPED_ANSWERS))
    mark(teacher, group(teacher, quiz, "closer"), "full")
    twins = line(teacher, quiz, "closer")["data-answers"]
    mark(teacher, line(teacher, quiz, "closer"), "clear", shown=twins)
    unit = add_item(teacher, quiz, "Unit", "-0.5")
    for points in ("1.5", "2"):
        mark(teacher, group(teacher, quiz, "closer"), unit)
        assert column(teacher, quiz) == {"eli": points, "fay": points}


def test_feedback_changes_no_mark_whose_item_was_deleted(teacher, instructor, quiz, press):
    press("full")
    press(add_item(teacher, quiz, "Unit", "-0.5"))
    press("save", points="1")
    delete_item(instructor, quiz.rubric_items.get())
    assert press("save", feedback="See me")[0] == "1.5"


@pytest.mark.parametrize("since", ["item", "maximum", "deletion"])
def test_undo_around_a_scaled_maximum_keeps_each_marks_share(instructor, course, since):
    bo, question = (
        add_grader(course, "bo", Role.INSTRUCTOR),
        add_question(course, "short", {"kim": "a"}),
    )
    answer = question.answers.get().pk

    def set_to(actor, most, scales):
        settings = QuestionRecord("q1", "Q1", question.text, question.kind, Decimal(most), ())
        change_question(actor, question, settings, scales=scales)
        question.refresh_from_db()

    def use(points):
        item = create_item(bo, question, f"Worth {points}", Decimal(points), "")
        mark_answers(bo, question, [answer], None, items=[item.pk])
        return item

    def standing():
        question.refresh_from_db()
        return marks_by_answer(question)[answer].points, question.max_points

    set_to(bo, 2, False)
    item = use(1)
    if since == "deletion":
        delete_item(bo, item)
    set_to(instructor, 10, True)
    if since == "item":
        use(3)
        undo(instructor, question)
        assert standing() == (Decimal("0.6"), 2)
        redo(instructor, question)
        assert standing() == (3, 10)
    elif since == "maximum":
        set_to(bo, 12, False)
        assert undo(instructor, question)[1] == 1 and standing() == (5, 12)
    else:
        undo(bo, question)
        assert standing() == (5, 10)
