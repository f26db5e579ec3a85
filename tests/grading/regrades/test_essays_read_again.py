"""An essay that a regrade or a second mark settles has been read, with all that follows."""

from decimal import Decimal

import pytest
from django.urls import reverse

from essaygrade.core.errors import Refused
from essaygrade.grading.decisions.marks import marks_by_answer
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.totals import standing_evidence
from essaygrade.grading.double_marking.marking import settle
from essaygrade.grading.essays.arguments import create_argument
from essaygrade.grading.essays.marks import accept_suggestions
from essaygrade.grading.regrades.corrections import Correction, correct
from essaygrade.grading.regrades.replies import marks_to_release


@pytest.fixture
def ids(instructor, essay):
    air = create_argument(instructor, essay, "Air", Decimal(3), comment="Well argued.")
    ids = dict(essay.answers.values_list("student__key", "pk"))
    passages = [Passage(ids[key], 0, 20) for key in ("ada", "cy", "dee")]
    accept_suggestions(instructor, essay, {air: passages})
    return ids


def regrade(grader, essay, answer_id, points):
    marks = marks_to_release(essay.assessment)
    correction = Correction(Decimal(points), [], "", [])
    correct(grader, essay.answers.get(pk=answer_id), marks[answer_id], correction, marks)


def test_accepted_passages_are_confirmed_with_the_mark_or_withdrawn(instructor, essay, ids):
    regrade(instructor, essay, ids["ada"], 4)
    settle(instructor, essay, ids["cy"], Decimal(3), "")
    settle(instructor, essay, ids["dee"], Decimal(0), "")
    evidence = dict(standing_evidence().values_list("answer", "is_accepted"))
    assert evidence == {ids["ada"]: False, ids["cy"]: False}
    assert marks_to_release(essay.assessment)[ids["dee"]]["comments"] == []
    assert [marks_by_answer(essay)[ids[key]].points for key in ("ada", "cy", "dee")] == [4, 3, 0]


def test_points_typed_beside_the_original_withdraw_accepted_passages(teacher, essay, ids):
    route = [essay.assessment.course_id, essay.pk, ids["dee"]]
    teacher.post(reverse("mark-original", args=route), {"action": "zero"})
    assert marks_to_release(essay.assessment)[ids["dee"]]["comments"] == []
    assert not standing_evidence().filter(answer=ids["dee"]).exists()


def test_points_are_not_typed_over_an_lms_rubric(instructor, essay, ids):
    essay.criteria.create(name="Style", points=2, lms_key="7")
    with pytest.raises(Refused, match="change its levels"):
        regrade(instructor, essay, ids["ada"], 4)
    with pytest.raises(Refused, match="change its levels"):
        settle(instructor, essay, ids["cy"], Decimal(1), "")
