"""Looking over predictions and unseen marks, a sheet at a time."""

from decimal import Decimal

import pytest

from essaygrade.grading.decisions.marks import (
    accept_predictions,
    current_marks,
    mark_answers,
    marks_by_answer,
)
from essaygrade.grading.learning.predictions import predictions
from essaygrade.grading.short_answers.rubric_items import delete_item
from essaygrade.grading.team.splitting import split_by_share
from essaygrade.grading.web.differences import differences
from tests.support.clients.pages import HTMX, exported, html, question_url, text_of
from tests.support.clients.panel import (
    add_item,
    assistant_in,
    column,
    confirm_sheet,
    mark,
    page,
    send,
    unseen_offer,
)
from tests.support.samples.classes import sample_quiz

FULL_POINTS, NONE = Decimal(2), Decimal(0)


@pytest.fixture
def taught(teacher, load):
    """The sample's first question, read as far as the page asks."""
    question = load(sample_quiz())
    while card := page(teacher, question, "guided").select_one(".served"):
        mark(teacher, card, "full" if "tilt" in card.select_one(".served-text").text else "zero")
    return question


def lines_of(sheet):
    return sheet.select("[data-sheet-line]")


def words_of(line):
    return line.select_one(".student-text").text


def ids_of(line):
    return [int(pk) for pk in line.select_one("[name^=answers]")["value"].split(",")]


def offered(line):
    return Decimal(line.select_one("[checked]")["value"].partition(":")[0])


def test_every_wording_comes_once_by_mark_and_the_most_doubtful_first(teacher, taught):
    predicted, read = predictions(taught, taught.analysis), marks_by_answer(taught)
    assert 5 <= len(read) < 20
    sheet = page(teacher, taught, "look-over")
    order = [(-offered(one), predicted[ids_of(one)[0]].chance) for one in lines_of(sheet)]
    assert (len(order), order) == (20, sorted(order))
    assert len(marks_by_answer(taught)) == len(read), "a prediction is no mark"

    seen = []
    while lines_of(sheet):
        seen += [pk for line in lines_of(sheet) for pk in ids_of(line)]
        response = confirm_sheet(teacher, sheet)
        sheet = html(response)
    assert sorted([*seen, *read]) == sorted(taught.answers.values_list("pk", flat=True))
    assert response["HX-Redirect"] == question_url("grade", taught)
    assert all(one.was_shown for one in marks_by_answer(taught).values())
    assert set(column(teacher, taught, "status").values()) == {
        "read individually",
        "accepted from a prediction",
    }


def test_lines_are_corrected_taken_out_or_left_for_later_in_one_undoable_action(teacher, taught):
    before, sheet = marks_by_answer(taught), page(teacher, taught, "look-over")
    corrected, taken, kept, unseen = lines_of(sheet)[:4]
    changes = {words_of(corrected): "0", words_of(taken): "Take out"}
    following = html(confirm_sheet(teacher, sheet, changes, on_screen=3))
    confirm_sheet(teacher, sheet, changes, on_screen=3)

    new = {pk: (m.points, m.how) for pk, m in marks_by_answer(taught).items() if pk not in before}
    assert new == dict.fromkeys(ids_of(corrected), (NONE, "read")) | dict.fromkeys(
        ids_of(kept), (FULL_POINTS, "predicted")
    )
    assert not following.find(id=taken["id"])
    served = []
    while card := page(teacher, taught, "guided").select_one(".served"):
        served.append(card["id"])
        mark(teacher, card, "zero")
    assert taken["id"] in served

    for _ in range(len(served) + 1):
        teacher.post(question_url("undo", taught), headers=HTMX)
    assert marks_by_answer(taught).keys() == before.keys()
    teacher.post(question_url("redo", taught), headers=HTMX)
    assert marks_by_answer(taught).keys() == before.keys() | new.keys()
    assert confirm_sheet(teacher, sheet, on_screen=0).status_code == 422


def test_a_prediction_that_is_let_stand_teaches_nothing(teacher, taught):
    def chances():
        return predictions(taught, taught.analysis).estimate.chance.tolist()

    before, sheet = chances(), page(teacher, taught, "look-over")
    following = html(confirm_sheet(teacher, sheet, on_screen=5))
    assert chances() == before
    confirm_sheet(teacher, following, {words_of(lines_of(following)[0]): "0"}, on_screen=1)
    assert chances() != before


def test_two_graders_get_different_lines_and_neither_overwrites_the_other(
    teacher, instructor, course, taught
):
    assistant = assistant_in(course)
    theirs, ours = page(assistant, taught, "look-over"), page(teacher, taught, "look-over")
    assert lines_of(ours)
    assert not {one["id"] for one in lines_of(theirs)} & {one["id"] for one in lines_of(ours)}

    first = lines_of(theirs)[0]
    mark_answers(instructor, taught, ids_of(first), Decimal(1))
    refusal = confirm_sheet(assistant, theirs, {words_of(first): "0"})
    assert refusal.status_code == 409
    assert f"This is about the answer: “{words_of(first)[:70]}" in refusal.text
    assert confirm_sheet(assistant, theirs).status_code == 200
    assert marks_by_answer(taught)[ids_of(first)[0]].points == 1


def test_a_sheet_is_refused_once_its_points_mean_something_else(teacher, instructor, taught):
    item = add_item(teacher, taught, "Names the days", "1")
    some = taught.answers.filter(marks=None).first()
    mark_answers(instructor, taught, [some.pk], None, items=[item.pk])
    sheet = page(teacher, taught, "look-over")
    line = next(one for one in lines_of(sheet) if offered(one) != 1)
    before = column(teacher, taught).keys()
    send(teacher, page(teacher, taught, "rubric").select_one(".item-fields"), points="0.5")
    assert "rubric has changed" in confirm_sheet(teacher, sheet, {words_of(line): "1"}).text
    assert column(teacher, taught).keys() == before

    sheet = page(teacher, taught, "look-over")
    taught.assessment.questions.update(max_points=4)
    assert confirm_sheet(teacher, sheet).status_code == 409


def test_unseen_marks_come_to_the_sheet_and_keep_or_lose_their_mark(teacher, instructor, quiz):
    by_key = dict(quiz.answers.values_list("student__key", "pk"))
    accept_predictions(instructor, quiz, dict.fromkeys(by_key.values(), FULL_POINTS))
    sheet = page(teacher, quiz, "look-over")
    assert len(lines_of(sheet)) == 6, "a blank has nothing to see, and twins share a line"
    assert "Bananas" in words_of(lines_of(sheet)[0]) or "sun" in words_of(lines_of(sheet)[0])
    confirm_sheet(teacher, sheet, {"Bananas": "0", "closer": "Take out"})
    marks = marks_by_answer(quiz)
    assert by_key["cy"] not in marks and by_key["dee"] not in marks
    assert (marks[by_key["hal"]].points, marks[by_key["hal"]].how) == (0, "read")
    assert (marks[by_key["ada"]].points, marks[by_key["ada"]].was_shown) == (2, True)
    assert "closer" in page(teacher, quiz, "guided").select_one(".served").text


def test_a_line_shows_how_it_differs_from_a_marked_answer(teacher, instructor, quiz):
    by_key = dict(quiz.answers.values_list("student__key", "pk"))
    mark_answers(instructor, quiz, [by_key["cy"]], NONE)
    accept_predictions(instructor, quiz, {by_key["eli"]: NONE})
    line = page(teacher, quiz, "look-over").find(id=f"line-{by_key['eli']}")
    assert [text_of(one) for one in line.select("mark")] == ["nearer"]
    assert line["data-like"] == "The Earth is closer to the sun in summer."


@pytest.mark.parametrize(
    ("text", "other", "marked", "left_out"),
    [
        ("It is TILTED.", "it is tilted", [], ""),
        ("It does melt in heat", "It does not melt in heat", [], "not"),
        ("It is −8.5 °C", "It is 8.6 °C", ["−8.5"], ""),
        ("<b>bold</b>", "", [], ""),
    ],
)
def test_differences_keep_the_whole_text(text, other, marked, left_out):
    found = differences(text, other)
    assert "".join(piece for piece, _ in found.pieces) == text
    assert ([piece for piece, differs in found.pieces if differs], found.left_out) == (
        marked,
        left_out,
    )


def test_words_that_change_places_are_highlighted():
    found = differences("So in a cell the salt draws water", "So in a cell the water draws salt")
    assert any(differs for _piece, differs in found.pieces)


def test_an_unseen_mark_whose_item_was_deleted_can_be_confirmed(teacher, instructor, quiz):
    kept, gone = (add_item(teacher, quiz, name, "1") for name in ("Tilt", "Light"))
    ada = quiz.answers.get(student__key="ada").pk
    accept_predictions(instructor, quiz, {ada: FULL_POINTS}, {ada: [kept.pk, gone.pk]})
    delete_item(instructor, gone)
    assert confirm_sheet(teacher, page(teacher, quiz, "look-over")).status_code == 200
    assert (marks_by_answer(quiz)[ada].points, marks_by_answer(quiz)[ada].was_shown) == (1, True)


def test_a_line_that_was_taken_out_keeps_its_note_and_takes_no_prediction(
    teacher, instructor, course, quiz
):
    by_key = dict(quiz.answers.values_list("student__key", "pk"))
    mark_answers(instructor, quiz, [by_key["cy"]], NONE)
    earlier_offer = unseen_offer(teacher, quiz)
    mark_answers(instructor, quiz, [by_key["dee"]], None, "See me.")
    accept_predictions(instructor, quiz, {by_key["dee"]: NONE})
    confirm_sheet(teacher, page(teacher, quiz, "look-over"), {"closer": "Take out"})
    send(teacher, earlier_offer)
    kept = current_marks([by_key["dee"]])[by_key["dee"]]
    assert (kept.points, kept.feedback) == (None, "See me.")
    assert "closer" not in page(assistant_in(course), quiz, "look-over").main.text


def test_an_instructor_without_a_share_can_look_over_every_unseen_mark(
    teacher, instructor, course, quiz
):
    assistant_in(course)
    accept_predictions(instructor, quiz, {one.pk: NONE for one in quiz.answers.all()})
    split_by_share(quiz, {course.memberships.get(role="assistant").pk: 1})
    assert not lines_of(page(teacher, quiz, "look-over"))
    assert len(lines_of(page(teacher, quiz, "look-over", unseen=1))) == 6
    assert "without being seen" in exported(teacher, quiz.assessment)["hal"]["Note"]


def test_a_part_mark_brings_its_item_though_it_was_once_typed(teacher, instructor, quiz):
    item, ids = add_item(teacher, quiz, "Half", "1"), dict(quiz.answers.values_list("text", "pk"))
    first, second, third = (pk for text, pk in ids.items() if "near" in text or "Banan" in text)
    mark_answers(instructor, quiz, [first], None, items=[item.pk])
    mark_answers(instructor, quiz, [second], Decimal(1))
    accept_predictions(instructor, quiz, {third: NONE})
    confirm_sheet(teacher, page(teacher, quiz, "look-over"), {"Bananas": "1"})
    assert marks_by_answer(quiz)[third].items == [item.pk]


def test_an_undone_sheet_comes_back_with_its_corrections(teacher, taught):
    def changes(client):
        lines = page(client, taught, "look-over").select(".sheet-line.changed")
        return {words_of(one): one.select_one("[checked]").parent.text for one in lines}

    sheet = page(teacher, taught, "look-over")
    corrected, taken, _kept = map(words_of, lines_of(sheet)[:3])
    confirm_sheet(teacher, sheet, {corrected: "0", taken: "Take out"}, on_screen=3)
    teacher.post(question_url("undo", taught), headers=HTMX)
    assert changes(teacher) == {corrected: "0", taken: "Take out"}

    confirm_sheet(teacher, page(teacher, taught, "look-over"), {taken: "2"}, on_screen=3)
    assert marks_by_answer(taught)[ids_of(lines_of(sheet)[0])[0]].points == 0
    teacher.post(question_url("undo", taught), headers=HTMX)
    assert changes(teacher) == {corrected: "0"}


def test_a_stale_sheet_gives_no_prediction_to_a_line_taken_out_since(teacher, taught):
    stale, sheet = (page(teacher, taught, "look-over") for _ in range(2))
    taken, kept = lines_of(sheet)[:2]
    confirm_sheet(teacher, sheet, {words_of(taken): "Take out"}, on_screen=1)
    confirm_sheet(teacher, stale, on_screen=2)
    assert [ids_of(one)[0] in marks_by_answer(taught) for one in (taken, kept)] == [False, True]


def test_undo_names_the_answer_by_its_words_without_its_authors_name(teacher, instructor, quiz):
    student = quiz.assessment.course.students.create(key="late", name="Aino Virtanen")
    answer = quiz.answers.create(student=student, text="Tilt, says Virtanen")
    mark_answers(instructor, quiz, [answer.pk], NONE)
    teacher.post(question_url("undo", quiz), headers=HTMX)
    told = text_of(page(teacher, quiz, "rubric").select(".notice.success")[-1])
    assert told == "Undone: Mark an answer. This is about the answer: “Tilt, says ••••••••”"


@pytest.mark.parametrize(
    ("text", "other", "marked"),
    [
        (r"It is \(\frac{1}{2}\) kg", r"It is \(\frac{2}{1}\) kg", [r"\(\frac{1}{2}\)"]),
        (r"So \(\Delta x\)", r"So \(\delta x\)", [r"\(\Delta x\)"]),
        (r"So \(a + b\)", r"So \(a+b\)", []),
        ("It is x^(a+b)", "It is x^a+b", ["^(a+b)"]),
    ],
)
def test_a_formula_that_differs_is_highlighted_whole(text, other, marked):
    assert [piece for piece, differs in differences(text, other).pieces if differs] == marked
