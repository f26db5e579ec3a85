"""The rubric and consistency pages."""

from tests.support.clients.pages import HTMX, html, question_url, run_queued_jobs, text_of
from tests.support.clients.panel import (
    add_item,
    assistant_in,
    column,
    group,
    line,
    mark,
    page,
    row_with,
    send,
)
from tests.support.samples.classes import (
    GROUPED_ANSWERS,
    SEASONS,
    SEASONS_ANSWERS,
    SEASONS_REFERENCE,
    class_csv,
)


def test_marks_follow_an_items_points_the_starting_point_and_its_deletion(teacher, course, load):
    quiz = load(class_csv(SEASONS, GROUPED_ANSWERS, SEASONS_REFERENCE))
    distance = add_item(teacher, quiz, "Distance", "0.5")
    mark(teacher, group(teacher, quiz, "closer"), distance)

    def form(selector, client=teacher):
        return page(client, quiz, "rubric").select_one(selector)

    def points():
        return set(column(teacher, quiz).values())

    assert "In 4 marks" in form(".item-uses").text
    stale = form(".item-fields", assistant := assistant_in(course))
    send(teacher, form(".item-fields"), points="-0.5", comment="Not the distance.")
    assert points() == {"0"}
    assert send(assistant, stale, points="1").status_code == 409
    send(teacher, form("form:has([name=starts_from_full])"), starts_from_full="on")
    assert points() == {"1.5"}
    assert column(teacher, quiz, "feedback")["fay"] == "Not the distance. (−0.5)"
    for bad in ({"name": "distance"}, {"name": " "}, {"points": "9"}, {"points": ""}):
        assert (
            send(teacher, form("#new-item"), **{"name": "x", "points": "1"} | bad).status_code
            == 422
        )
    send(teacher, form(".item-uses"), delete="true")
    assert (points(), form(".item-row")) == (set(), None)


def test_only_an_instructor_adds_promotes_and_removes_references(teacher, course, quiz):
    def references():
        return [row.span.text for row in page(teacher, quiz, "rubric").select(".reference-row")]

    def promote(text):
        groups = page(teacher, quiz)
        form = groups.select_one("[data-key=r]").parent
        return send(teacher, form, answers=row_with(groups, text)["data-answers"])

    assert (promote("Bananas").status_code, promote("Blank").status_code) == (200, 422)
    send(teacher, page(teacher, quiz, "rubric").find(id="new-reference"), text="The\r\ntilt")
    assert references() == [SEASONS_REFERENCE, "Bananas are yellow.", "The\ntilt"]
    send(teacher, page(teacher, quiz, "rubric").select(".reference-row")[2], remove="true")
    run_queued_jobs()
    assert references() == [SEASONS_REFERENCE, "Bananas are yellow."]
    assert "Likely correct" in line(teacher, quiz, "Bananas").text

    assistant = assistant_in(course)
    assert "Remove" not in page(assistant, quiz, "rubric").text
    for name in ("short-references", "short-scoring", "regroup"):
        assert assistant.post(question_url(name, quiz), headers=HTMX).status_code == 403


def test_near_twins_with_different_points_are_flagged_until_mended(teacher, course, load):
    typo = "the earth is closser to the sun in summer"
    quiz = load(class_csv(SEASONS, SEASONS_ANSWERS | {"ivy": typo}, SEASONS_REFERENCE))
    assistant, item = assistant_in(course), add_item(teacher, quiz, "The sun", "0.5")
    mark(teacher, line(teacher, quiz, "closer"), item, feedback="Not distance")
    mark(teacher, line(teacher, quiz, "nearest"), "full")
    assert "No inconsistent marks" in page(teacher, quiz, "flags").text
    update = html(mark(assistant, line(assistant, quiz, typo), "full"))
    assert "1 set of near-identical answers" in update.find(id="flag-notice").text
    assert [row.select_one("[data-title]").text for row in update.select(".line:has(.flag)")] == [
        SEASONS_ANSWERS["cy"],
        typo,
    ]

    first, second = page(teacher, quiz, "flags").select(".side-by-side > div")
    assert "0.5 / 2 read +0.5 The sun Not distance instructor" in text_of(first)
    assert "2 / 2 read Tia" in text_of(second)
    assert "ivy" not in str(second)
    assert "Different marks" in mark(teacher, second, "zero").text
    assert "Now consistent" in send(teacher, first.form, action="save").text
    feedback = column(teacher, quiz, "feedback")
    assert feedback["ivy"] == feedback["cy"] == "The sun (+0.5)\nNot distance"
    assert not page(teacher, quiz).select(".flag, #flag-notice p")
