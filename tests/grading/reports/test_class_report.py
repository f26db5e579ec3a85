from decimal import Decimal

import pytest

from essaygrade.grading.decisions import marks
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.essays import arguments
from essaygrade.grading.essays import marks as essay_marks
from essaygrade.grading.models import FULL
from essaygrade.grading.reports.histogram import Histogram
from essaygrade.grading.short_answers import moves, rubric_items
from tests.support.clients.pages import html, question_url, text_of
from tests.support.queries import queries_for
from tests.support.samples.classes import SEASONS, SEASONS_ANSWERS, class_csv


def rows(page, selector):
    found = page.select(f"{selector} tbody tr")
    return [[text_of(cell) for cell in row.select("th, td:not(.bar)")] for row in found]


def test_a_short_answer_report_counts_marks_items_and_mistakes(teacher, instructor, quiz):
    url = question_url("report", quiz)
    assert "Nothing is marked yet" in teacher.get(url).text
    pk = dict(quiz.answers.values_list("student__key", "pk"))
    tilt = rubric_items.create_item(instructor, quiz, "Tilt", Decimal(2))
    distance = rubric_items.create_item(instructor, quiz, "Distance", Decimal(0))
    marks.mark_answers(instructor, quiz, [pk["ada"]], Decimal(1))
    marks.mark_answers(instructor, quiz, [pk["ada"]], None, items=[tilt.pk])
    near = [pk["cy"], pk["dee"], pk["eli"]]
    moves.place_answers(instructor, quiz, near, pk["cy"])
    few = queries_for(teacher, url)
    marks.mark_group(instructor, quiz, near, near, None, items=[distance.pk])
    marks.mark_answers(instructor, quiz, [pk["gus"]], Decimal(0))
    marks.accept_predictions(instructor, quiz, {pk["hal"]: Decimal("0.5")})

    page = html(teacher.get(url))
    assert text_of(page.select_one(".figures")) == "Mean 0.42 / 2 Median 0 / 2 Marked 6 Ungraded 2"
    assert dict(rows(page, "#distribution")) == {
        "0": "4",
        "0.5": "1",
        "1": "0",
        "1.5": "0",
        "2": "1",
    }
    assert [bar["height"] for bar in page.select(".histogram rect")] == ["180.0", "45.0", "45.0"]
    assert dict(rows(page, "#ways")) == {
        "Read individually": "2 33%",
        "Applied to a group": "3 50%",
        "Accepted from a prediction": "1 17%",
        "Imported": "0 0%",
    }
    assert rows(page, "#items") == [
        ["Tilt +2 Leaves out 1 mark that does not say whether the answer has it.", "1 of 5 20%"],
        ["Distance +0", "3 of 6 50%"],
    ]
    assert rows(page, "#costly") == [["Distance +0", "3 of 6 50%"]]
    assert rows(page, "#mistakes") == [
        [f"{SEASONS_ANSWERS['cy']} {SEASONS_ANSWERS['eli']}", "3 50%"]
    ]
    # Two hide the names in the answers that it now quotes, and eight are for the unseen marks.
    # One is spared, since the grader's last action now shows that the question is set up.
    assert queries_for(teacher, url) == few + 10 - 1


def test_a_misconception_is_one_wrong_thing_that_several_students_said(teacher, instructor, load):
    mixed = ["The sun is a star.", "Bananas are yellow.", "Clouds block it.", "Days get longer."]
    silent = ["I don't know", "I don't know", "i dont know.", "?", "?", "En tiedä", "En tiedä"]
    texts = [*mixed, *silent, "The wind stops.", "The wind stops."]
    question = load(class_csv(SEASONS, dict(enumerate(texts))))
    answers = list(question.answers.values_list("pk", flat=True))
    moves.place_answers(instructor, question, answers[:4], answers[0])
    marks.mark_answers(instructor, question, answers, Decimal(0))
    page = html(teacher.get(question_url("report", question)))
    assert rows(page, "#mistakes") == [["The wind stops.", "2 15%"]]


def test_an_essay_report_tells_decisions_from_suggestions(teacher, instructor, essay):
    answers = {one.student.key: one for one in essay.answers.all()}

    def passage(student, words):
        start = answers[student].text.index(words)
        return Passage(answers[student].pk, start, start + len(words))

    def create(name, points, *confirmed, **details):
        return arguments.create_argument(
            instructor, essay, name, Decimal(points), confirmed=confirmed, **details
        )

    effects = create("Effects", 0, stance="wanted", counts_at_most=1)
    create("Off topic", -1, passage("dee", "My uncle"), passage("dee", "the trombone"))
    air = create("Air", 3, passage("ada", "Exhaust fumes"), parent_id=effects.pk)
    create("Shops", 2, passage("ada", "Shops would"), parent_id=effects.pk)
    essay_marks.mark_essay(instructor, essay, answers["dee"].pk, None)
    url = question_url("report", essay)
    essay_marks.accept_suggestions(instructor, essay, {air: [passage("ben", "The air")]})
    few = queries_for(teacher, url)
    essay_marks.mark_essay(instructor, essay, answers["eli"].pk, Decimal(1))

    page = html(teacher.get(url))
    counts = rows(page, "#arguments")
    assert [row[:3] for row in counts] == [
        ["Effects or any below", "2 33%", "1"],
        ["Effects: Air", "2 33%", "1"],
        ["Effects: Shops", "1 17%", "0"],
        ["Off topic Unwanted", "1 17%", "0"],
    ]
    assert [row[3] for row in counts[1:3]] == ["1", "2"]
    assert rows(page, "#unwanted") == [["Off topic −1", "1 17%"]]
    # Ben has the one effect that counts, and Eli's points were typed.
    assert dict(rows(page, "#missed")) == dict.fromkeys(
        ["Effects +0", "Air +3", "Shops +2"], "1 33%"
    )
    assert queries_for(teacher, url) == few


@pytest.mark.parametrize(
    ("points", "most", "columns", "counted"),
    [
        ("0 20", "20", 21, {"0": 1, "20": 1}),
        ("0.25", "1", 5, {"0.25": 1}),
        ("9.99 10 100", "100", 10, {"0 to under 10": 1, "10 to under 20": 1, "90 to 100": 1}),
        ("22 0.5", "22", 5, {"0 to under 5": 1, "20 to 22": 1}),
        ("0.01", "0.01", 1, {"0 to 0.01": 1}),
    ],
)
def test_every_mark_falls_in_one_column(points, most, columns, counted):
    chart = Histogram([Decimal(one) for one in points.split()], Decimal(most))
    assert len(chart.columns) == columns
    assert {column.label: column.count for column in chart.columns if column.count} == counted


def test_marks_given_as_points_count_for_the_items_that_they_need(teacher, instructor, quiz):
    pk = dict(quiz.answers.values_list("student__key", "pk"))
    for name in ("Tilt", "Energy"):
        rubric_items.create_item(instructor, quiz, name, Decimal(1))

    def energy():
        return rows(html(teacher.get(question_url("report", quiz))), "#items")[1]

    marks.mark_answers(instructor, quiz, [pk["eli"]], Decimal(1))
    assert energy()[1] == "Not known"
    marks.mark_answers(instructor, quiz, [pk["ada"], pk["ben"]], FULL)
    marks.mark_answers(instructor, quiz, [pk["hal"]], Decimal(0))
    told, figure = energy()
    assert figure == "2 of 3 67%"
    assert "Includes 2 marks, given as points" in told and "Leaves out 1 mark" in told
