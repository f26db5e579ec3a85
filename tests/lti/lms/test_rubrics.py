"""An LMS's rubric: pulled as criteria, and filled in on release."""

from decimal import Decimal

import pytest

from essaygrade.answers.models import Question
from essaygrade.grading.release.changes import never_released
from tests.support.clients.criteria import CriteriaPage, grade_by_rubric
from tests.support.clients.pages import HTMX, question_url
from tests.support.clients.regrades import RequestPage
from tests.support.clients.school import answers_of
from tests.support.clients.students import StudentsPage, show_names
from tests.support.lms.canvas.rubrics import Rubric
from tests.support.lms.moodle_grading import MANAGE, Form

CHOSEN = {"Structure": ("Fair", "Signpost <more> & sooner."), "Style": "Strong"}


def levels(start=0):
    scale = {"Weak": start, "Fair": start + 1, "Strong": start + 3}
    return {"Structure": dict(scale), "Style": dict(scale)}


def pulled(school, rubric=None, **settings):
    """Out of 20 in Moodle, which scales a rubric, and of 6 in Canvas, which does not."""
    if not school.is_moodle:
        settings = {"points": 6} | settings
    rubric = rubric or (Form if school.is_moodle else Rubric)(levels())
    essay = school.lms.add_assignment(school.course, rubric=rubric, **settings)
    for person in (school.ada, school.ben):
        school.submit(essay, person, f"Water leaves, says {person.name}.")
    return essay, school.pull("Essay")


def grade_in(school, essay, person):
    value = essay.gradebook[person].value if school.is_moodle else essay[person].score
    return value if value is None else round(value, 2)


def writes(school, essay):
    return essay.writes.total() if school.is_moodle else essay.rubric.writes


def statuses(school, ours):
    show_names(school.teacher, school.ours)
    rows = StudentsPage(school.teacher, ours).rows
    return {name: next(c for c in cells if c[:1].isalpha()) for name, cells in rows.items()}


def criteria_page(school):
    return CriteriaPage(school.teacher, Question.objects.get())


def test_a_rubric_is_pulled_filled_in_once_and_corrected(school):
    essay, ours = pulled(school)
    assert "brought in as criteria" in school.home()
    grade_by_rubric(school, ours, school.ada, CHOSEN)
    school.mark(ours, school.ben, 0)
    page = school.preview(ours)
    assert page.steps == [] and "Rubric: Style: Strong (3)" in page.row(school.ada)
    assert set(page.send().states.values()) == {"Released"}
    assert grade_in(school, essay, school.ada) == (13.33 if school.is_moodle else 4)
    assert grade_in(school, essay, school.ben) == 0
    filled = essay.filled_in(school.ada) if school.is_moodle else essay.rubric.shown(school.ada)
    assert [(one[0], one[-1]) for one in filled.values()] == [CHOSEN["Structure"], ("Strong", "")]
    assert "Style: Strong (3/3)" in school.seen_by(school.ada)

    assert set(school.release(ours).states.values()) == {"Already released"}
    assert writes(school, essay) == 2
    grade_by_rubric(school, ours, school.ada, {"Structure": "Strong", "Style": "Fair"})
    assert school.release(ours).state(school.ada) == "Released", "The same total, by other levels"
    assert writes(school, essay) == 3


def test_levels_with_three_decimals_add_up_as_in_the_lms(canvas):
    eighths = {name: {"Fair": 1.125, "Strong": 3} for name in ("Structure", "Style")}
    essay, ours = pulled(canvas, Rubric(eighths))
    grade_by_rubric(canvas, ours, canvas.ada, {"Structure": "Fair", "Style": "Fair"})
    assert canvas.release(ours).state(canvas.ada) == "Released"
    assert grade_in(canvas, essay, canvas.ada) == 2.25


def test_canvas_takes_a_zero_that_the_lowest_levels_would_exceed(canvas):
    essay, ours = pulled(canvas, Rubric(levels(start=1)), points=8)
    canvas.mark(ours, canvas.ben, 0)
    assert canvas.release(ours).state(canvas.ben) == "Released"
    assert (grade_in(canvas, essay, canvas.ben), writes(canvas, essay)) == (0, 0)


def test_a_total_that_the_rubric_cannot_express_is_held(school):
    essay, ours = pulled(school)
    grade_by_rubric(school, ours, school.ada, CHOSEN, adjustment=Decimal(1))
    school.mark(ours, school.ben, 3)
    assert [one[:9] for one in statuses(school, ours).values()] == ["Held back"] * 2
    page = school.preview(ours)
    assert "clear the essay's adjustment" in page.row(school.ada)
    assert set(page.states.values()) == {"Held back"}
    assert "no place for arguments, an adjustment" in page.row(school.ada)
    assert "needs one of its own levels for “Structure”" in page.row(school.ben)
    grade_by_rubric(school, ours, school.ada, CHOSEN, adjustment=Decimal(0))
    assert statuses(school, ours)[school.ada.name] == "Ready"


def test_a_zero_below_moodles_lowest_levels_is_released_once_it_is_overridden(moodle):
    moodle.lms.install_plugin()
    (essay, ours), cy = pulled(moodle, Form(levels(start=1), True)), moodle.cy
    show_names(moodle.teacher, moodle.ours)
    page = StudentsPage(moodle.teacher, ours, show="missing").give_zero(cy)
    assert "cannot send it" in page.text and "next release" not in page.text
    assert "Override their grade with 0" in page.rows[cy.name][1]
    cell = essay.gradebook[cy]
    cell.overridden, cell.value = True, 1
    assert "Override their grade with 0" in moodle.preview(ours).row(cy)
    cell.value = 0
    preview = moodle.preview(ours)
    cell.overridden, cell.value = False, None
    assert "no longer overridden" in preview.send().send(overwrite=[cy]).row(cy)
    cell.overridden, cell.value = True, 0
    assert moodle.release(ours).state(cy) == "Released" and not writes(moodle, essay)
    assert moodle.preview(ours).state(cy) == "Already released"
    assert "Nothing was handed in" in moodle.seen_by(cy)
    assert never_released(ours) == 2, "The two essays, which are not graded"


def test_a_regrade_leads_to_the_levels_and_keeps_the_mark(moodle):
    _essay, ours = pulled(moodle)
    grade_by_rubric(moodle, ours, moodle.ada, CHOSEN)
    moodle.release(ours)
    answer = answers_of(ours).get(student__people__subject=moodle.ada.sub)
    sent = answer.student.deliveries.get()
    answer.regrade_requests.create(person=sent.person, contested=sent.marks[0], reason="Why?")
    page = RequestPage(moodle.teacher, answer)
    assert not page.page.select("#points") and "as an adjustment" not in page.text
    assert page.page.select_one("#levels")["href"] == question_url(
        "essay", answer.question, answer.pk
    )
    page.press("keep", reply="It stands.")
    assert RequestPage(moodle.teacher, answer).state == "Replied"


def test_a_rubric_that_someone_filled_in_needs_a_decision_even_with_the_same_grade(school):
    essay, ours = pulled(school)
    (
        grade_by_rubric(school, ours, school.ada, CHOSEN),
        grade_by_rubric(school, ours, school.ben, CHOSEN),
    )

    def by_hand(person):
        if school.is_moodle:
            essay.grade(person, {"Structure": ("Strong", ""), "Style": ("Fair", "")})
        else:
            essay.rubric.fill_by_hand(essay, person, {"Structure": 3, "Style": 1})

    by_hand(school.ada)
    page = school.preview(ours)
    by_hand(school.ben)
    page = page.send()
    assert set(page.states.values()) == {"Needs your decision"}
    assert page.send(overwrite=[school.ada]).state(school.ada) == "Released"


def test_a_rubric_that_has_changed_holds_everyone_until_it_is_taken_into_use(school):
    essay, ours = pulled(school)
    grade_by_rubric(school, ours, school.ada, CHOSEN)
    page = school.preview(ours)
    essay.rubric.criteria["Structure"]["Fair"] = 2
    assert "no longer the one" in page.send().row(school.ada) and not writes(school, essay)
    school.teacher.post(school.url("pull-again", ours.pk))
    page = school.preview(ours)
    assert "Choose on the question" in school.home()
    assert "Held back" in page.row(school.ada) and "no longer the one" in page.row(school.ada)
    criteria_page(school).use_pulled()
    assert not criteria_page(school).page.select("#pulled")
    school.release(ours)
    assert grade_in(school, essay, school.ada) == (16.67 if school.is_moodle else 5)


@pytest.mark.parametrize(("lock_zero", "grade"), [(True, 15), (False, 13.33)])
def test_moodles_two_ways_of_summing_are_told_apart_by_the_plugin(moodle, lock_zero, grade):
    moodle.lms.install_plugin()
    essay, ours = pulled(moodle, Form(levels(start=1), lock_zero))
    grade_by_rubric(moodle, ours, moodle.ada, CHOSEN)
    assert moodle.release(ours).state(moodle.ada) == "Released"
    assert grade_in(moodle, essay, moodle.ada) == grade


@pytest.mark.parametrize("lack", ["plugin", "function", "capability"])
def test_a_moodle_that_lacks_something_keeps_its_column(moodle, lack):
    named = {"function": "core_grading_get_gradingform_instances", "capability": MANAGE}
    named = named.get(lack, "only essaygrade's plugin")
    moodle.lms.functions.discard(named), moodle.lms.denied.add(named)
    essay, ours = pulled(moodle, Form(levels(start=int(lack == "plugin"))))
    grade_by_rubric(moodle, ours, moodle.ada, CHOSEN)
    page = moodle.release(ours)
    assert named in page.text and page.state(moodle.ada) == "Released"
    assert not essay.writes and moodle.course.line_items
    assert lack == "plugin" or named in str(moodle.check())


def test_grades_move_from_the_column_into_the_rubric_and_count_once(moodle):
    moodle.lms.denied.add(MANAGE)
    essay, ours = pulled(moodle, Form(levels(), is_previewed=False))
    moodle.mark(ours, moodle.ada, 10)
    moodle.release(ours)
    [item] = moodle.course.line_items

    moodle.lms.denied.clear()
    moodle.teacher.post(moodle.url("pull-again", ours.pk))
    assert moodle.preview(ours).state(moodle.ada) == "Already released", "A pull changes no mark"
    criteria_page(moodle).use_pulled()
    question = Question.objects.get()
    assert (question.max_points, question.answers.first().marks.last().points) == (6, 3)
    moodle.teacher.post(question_url("undo", question), headers=HTMX)
    assert moodle.preview(ours).state(moodle.ada) == "Already released"
    moodle.teacher.post(question_url("redo", question), headers=HTMX)
    assert not criteria_page(moodle).page.select("#pulled")

    grade_by_rubric(moodle, ours, moodle.ada, CHOSEN)
    page = moodle.preview(ours)
    assert "deletes that column" in page.steps[-1]
    page.send()
    assert (grade_in(moodle, essay, moodle.ada), moodle.course.line_items) == (13.33, [])


def test_a_marking_guide_takes_typed_points_which_outlast_a_new_criterion(moodle):
    essay, ours = pulled(moodle, Form({"Ideas": 10, "Style": 5}), workflow=True)
    grade_by_rubric(moodle, ours, moodle.ada, {"Ideas": (7.5, "Bold."), "Style": 0})
    essay.rubric.criteria["Sources"] = 15
    moodle.teacher.post(moodle.url("pull-again", ours.pk))
    moodle.preview(ours)
    criteria_page(moodle).use_pulled()
    assert "Not graded yet" in moodle.preview(ours).row(moodle.ada)
    grade_by_rubric(moodle, ours, moodle.ada, {"Sources": 15})
    assert moodle.release(ours, "released").state(moodle.ada) == "Released"
    assert essay.filled_in(moodle.ada) == {
        "Ideas": (7.5, "Bold."),
        "Style": (0, ""),
        "Sources": (15, ""),
    }
    assert grade_in(moodle, essay, moodle.ada) == 15


def test_canvass_ranges_are_typed_and_an_unscored_criterion_adds_nothing(canvas):
    rubric = Rubric(levels(), ranges=("Structure",), unscored=("Style",))
    essay, ours = pulled(canvas, rubric, points=3)
    grade_by_rubric(canvas, ours, canvas.ada, {"Structure": 2.5, "Style": "Fair"})
    assert canvas.release(ours).state(canvas.ada) == "Released"
    assert rubric.shown(canvas.ada) == {"Structure": ("Strong", 2.5, ""), "Style": ("Fair", 1, "")}
    assert essay[canvas.ada].score == 2.5


def test_a_canvas_rubric_that_is_not_used_for_grading_leaves_the_total_to_us(canvas):
    rubric = Rubric(levels(), use_for_grading=False, free_form=True)
    essay, ours = pulled(canvas, rubric, points=12)
    chosen = {"Structure": (2, "Clear."), "Style": 1}
    grade_by_rubric(canvas, ours, canvas.ada, chosen, adjustment=Decimal(1))
    canvas.mark(ours, canvas.ben, 3)
    assert set(statuses(canvas, ours).values()) == {"Ready"}
    assert set(canvas.release(ours).states.values()) == {"Released"}
    assert [essay[one].score for one in (canvas.ada, canvas.ben)] == [8, 6]
    assert rubric.shown(canvas.ada)["Structure"][1:] == (2, "Clear.")
    assert canvas.ben not in rubric.assessments


def test_a_canvas_groups_rubric_does_not_grade_an_excused_member_unasked(canvas):
    essay, ours = pulled(canvas, groups=[[canvas.ada, canvas.ben]])
    grade_by_rubric(canvas, ours, canvas.ada, CHOSEN)
    essay.excuse(canvas.ben)
    page = canvas.preview(ours)
    assert set(page.states.values()) == {"Needs your decision"} and "is excused" in page.text
    essay[canvas.ben].excused = False
    assert set(canvas.release(ours).states.values()) == {"Released"}
    assert (essay.rubric.writes, essay[canvas.ben].score) == (1, 4)
