"""A real Moodle makes our total of the rubric or marking guide that a release fills in."""

from tests.moodle.moodle import needs_moodle
from tests.support.clients.criteria import grade_by_rubric

pytestmark = needs_moodle

REMARK = "Signpost <b>more</b> & sooner.\nIt's “close”."


def released(school, name, criteria, chosen, **options):
    essay = school.add_assignment(school.ada, name=name)
    school.lms.do("marking_form", cmid=essay.cmid, criteria=criteria, options=options)
    assessment = school.pull(name)
    grade_by_rubric(school, assessment, school.ada, chosen)
    page = school.preview(assessment)
    assert page.steps == [] and page.send().state(school.ada) == "Released", page.text
    assert school.preview(assessment).state(school.ada) == "Already released"
    assert "Signpost <b>more</b> & sooner." in school.feedback(school.ada, essay)
    return school.grades(school.ada)[name]


def test_both_ways_of_summing_a_rubric_with_the_plugin(with_plugin):
    scale = {"Weak": 1, "Fair": 2, "Strong": 4}
    form = {"Structure": scale, "Style": scale}, {"Structure": ("Fair", REMARK), "Style": "Strong"}
    assert released(with_plugin, "Locked", *form, lockzeropoints=1) == "15.00"
    unlocked = {"lockzeropoints": 0, "alwaysshowdefinition": 0}
    assert released(with_plugin, "Unlocked", *form, **unlocked) == "13.33"


def test_a_guide_and_a_rubric_that_a_teacher_has_filled_in_without_the_plugin(without_plugin):
    school = without_plugin
    chosen = {"Ideas": (7.25, REMARK), "Style": 0}
    assert released(school, "Guide", {"Ideas": 10, "Style": 5}, chosen) == "9.67"

    essay = school.add_assignment(school.ada)
    school.lms.do("rubric", cmid=essay.cmid, teacher=school.tess, student=school.ada)
    assessment = school.pull("Essay")
    grade_by_rubric(school, assessment, school.ada, {"Mechanism": "Partial", "Clarity": "Complete"})
    page = school.preview(assessment)
    assert "Needs your decision" in page.row(school.ada)
    assert "Mechanism: Complete (2) → Partial (1)" in page.row(school.ada)
    assert page.send(overwrite=[school.ada]).state(school.ada) == "Released"
    assert school.grades(school.ada)["Essay"] == "15.00"
