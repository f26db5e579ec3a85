"""Whose work the LMS lets an assistant see, as it is stored for the graders' pages."""

from datetime import timedelta

import pytest
from django.utils import timezone

from essaygrade.courses.models import Membership
from essaygrade.grading.api import set_limit
from essaygrade.grading.models import Limit, Reach
from lti.models import Standing, Submission
from tests.lti.launch.test_roles import role_of
from tests.support.clients.school import page_text, texts
from tests.support.lms import faults
from tests.support.lms.moodle_members import SEPARATE_GROUPS, VISIBLE_GROUPS


def sees(person, assessment=None):
    """The students' first names, or else the reach."""
    limits = Limit.objects.filter(grader__user__display_name=person.name)
    limit = limits.filter(assessment=assessment).first() or limits.get(assessment=None)
    names = {one.name.split()[0] for one in limit.people.filter(role="student")}
    return names if limit.reach == Reach.SOME else limit.reach


def pulled(school, title, assignment=None):
    assignment = assignment or school.lms.add_assignment(school.course, title)
    school.submit(assignment, school.ada, "Text")
    assessment = school.pull(title)
    assert texts(assessment)
    return assessment


def assistant(school):
    return school.lms.add_person("Theo", school.course, "ta")


def separate(moodle, title, **settings):
    assignment = moodle.lms.add_assignment(moodle.course, title, **settings)
    moodle.lms.group_settings[assignment].mode = SEPARATE_GROUPS
    return assignment


def test_moodles_groups_limit_an_assistant_in_the_course_and_in_each_activity(moodle):
    lms, course, theo = moodle.lms, moodle.course, assistant(moodle)
    red = lms.add_group(course, "Red & Co", theo, moodle.ada)
    blue = lms.add_group(course, "Blue", theo, moodle.ben)
    moodle.launch(theo)
    assert sees(theo) == "everyone"

    lab = separate(moodle, "Lab")
    lms.group_settings[lab].grouping = [blue]
    in_lab, in_essay = pulled(moodle, "Lab", lab), pulled(moodle, "Essay")
    assert [sees(theo, one) for one in (None, in_lab, in_essay)] == [
        "everyone",
        {"Ben"},
        "everyone",
    ]
    assert [one.groups for one in Submission.objects.all()] == [["Red & Co"]] * 2

    settings = lms.group_settings[course]
    settings.mode, settings.grouping = SEPARATE_GROUPS, [red]
    moodle.launch(theo)
    assert (sees(theo), sees(theo, in_essay)) == ({"Ada"}, "everyone")

    settings.is_forced = True
    lms.group_settings[lab].granted[theo] = ["moodle/site:accessallgroups"]
    moodle.launch(moodle.tess)
    assert (sees(theo, in_essay), sees(theo, in_lab)) == ({"Ada", "Ben"}, "everyone")

    red.people.remove(theo)
    moodle.launch(theo)
    assert sees(theo) == set()
    settings.mode = VISIBLE_GROUPS
    moodle.launch(theo)
    assert (sees(theo), sees(theo, in_essay)) == ("everyone", "everyone")


def test_an_allocated_marker_sees_their_own_students_within_their_groups(moodle):
    lms, theo = moodle.lms, assistant(moodle)
    lms.add_group(moodle.course, "Red", theo, moodle.ada, moodle.cy)
    assignment = lms.add_assignment(moodle.course, workflow=True, allocation=True)
    assignment.markers |= {moodle.ada: theo, moodle.ben: theo, moodle.cy: moodle.tess}
    moodle.launch(theo)
    essay = pulled(moodle, "Essay", assignment)
    assert sees(theo, essay) == {"Ada", "Ben"}

    lms.group_settings[assignment].mode = SEPARATE_GROUPS
    moodle.launch(theo)
    assert sees(theo, essay) == {"Ada"}
    lms.group_settings[moodle.course].granted[theo] = ["mod/assign:manageallocations"]
    moodle.launch(theo)
    assert sees(theo, essay) == {"Ada", "Cy"}


def test_a_teacher_who_becomes_an_assistant_is_limited_at_once(moodle):
    dee = moodle.lms.add_person("Dee", moodle.course, "teacher")
    moodle.launch(dee)
    moodle.lms.add_group(moodle.course, "Red", dee, moodle.ben)
    moodle.course.roles[dee] = "ta"
    lab = pulled(moodle, "Lab", separate(moodle, "Lab"))
    assert (role_of(dee), sees(dee, lab)) == ("assistant", {"Ben"})

    moodle.course.roles[dee] = "teacher"
    moodle.launch(dee)
    assert not Limit.objects.exists()


def test_when_moodle_fails_nothing_opens_and_the_pull_goes_on(moodle):
    lms, theo = moodle.lms, assistant(moodle)
    lms.add_group(moodle.course, "Red", theo, moodle.ben)
    moodle.launch(theo)
    lab = pulled(moodle, "Lab", separate(moodle, "Lab"))
    lms.functions -= {"core_course_get_courses_by_field", "core_enrol_get_enrolled_users"}
    essay = pulled(moodle, "Essay")
    assert [sees(theo, one) for one in (None, lab, essay)] == ["everyone", {"Ben"}, "unknown"]
    assert "core_enrol_get_enrolled_users" in moodle.check()["Roles and groups"][1]

    Standing.objects.update(limits_read_at=timezone.now() - timedelta(hours=13))
    moodle.launch(theo)
    assert (sees(theo), sees(theo, lab)) == ("unknown", {"Ben"})


def test_an_activity_that_moodle_will_not_explain_is_closed(moodle):
    lms, theo = moodle.lms, assistant(moodle)
    assignment = lms.add_assignment(moodle.course)
    essay = pulled(moodle, "Essay", assignment)
    moodle.launch(theo)
    assert sees(theo, essay) == "everyone"
    lms.group_settings[assignment].mode = SEPARATE_GROUPS
    lms.denied.add("moodle/course:managegroups")
    moodle.launch(theo)
    assert (sees(theo), sees(theo, essay)) == ("everyone", "unknown")


def test_people_whom_moodle_silently_leaves_out_are_neither_demoted_nor_unlimited(moodle):
    moodle.lms.denied.add("moodle/user:viewdetails")
    theo = assistant(moodle)
    moodle.launch(theo)
    moodle.launch(moodle.tess)
    assert (role_of(theo), sees(theo)) == ("assistant", "unknown")
    assert "moodle/user:viewdetails" in moodle.check()["Roles and groups"][1]


def test_what_an_instructor_allowed_stands_until_the_lms_can_say(moodle):
    lms, theo = moodle.lms, assistant(moodle)
    lms.group_settings[moodle.course].mode = SEPARATE_GROUPS
    lms.functions.remove("core_enrol_get_enrolled_users_with_capability")
    moodle.launch(theo)
    assert sees(theo) == "unknown"
    set_limit(Membership.objects.get(role="assistant"), None, Reach.ALLOWED)
    assert sees(theo, pulled(moodle, "Essay")) == "allowed"

    lms.functions.add("core_enrol_get_enrolled_users_with_capability")
    moodle.launch(theo)
    assert sees(theo) == set()


def test_canvas_limits_an_assistant_to_their_sections(canvas):
    lms, theo = canvas.lms, assistant(canvas)
    lms.put_in_section(canvas.course, "Monday, 9", theo, canvas.ada)
    canvas.launch(theo)
    assert sees(theo) == "everyone"

    lms.limited.add(theo)
    assert sees(theo, pulled(canvas, "Essay")) == {"Ada"}
    assert Submission.objects.get().groups == ["Monday, 9"]
    lms.put_in_section(canvas.course, "Friday", theo, canvas.cy)
    canvas.launch(theo)
    assert sees(theo) == {"Ada", "Cy"}


@pytest.mark.parametrize("role", ["ta", "teacher"])
def test_a_limit_in_canvass_launch_holds_though_the_roster_is_down(canvas, role):
    theo = canvas.lms.add_person("Theo", canvas.course, role)
    canvas.launch(theo)
    canvas.lms.limited.add(theo)
    canvas.lms.inject(faults.fail_before(), faults.matching("GET", "names_and_roles"))
    canvas.launch(theo)
    assert (role_of(theo), sees(theo)) == ("assistant", set())


def test_a_limited_canvas_teacher_is_an_instructor_only_while_that_is_the_whole_class(canvas):
    lms, dee = canvas.lms, canvas.lms.add_person("Dee", canvas.course, "teacher")
    lms.limited.add(dee)
    canvas.launch(dee)
    assert role_of(dee) == "instructor"

    lms.put_in_section(canvas.course, "Friday", canvas.cy)
    canvas.launch(canvas.tess)
    assert (role_of(dee), sees(dee)) == ("assistant", {"Ada", "Ben"})
    assert "limits you to your own sections" in page_text(canvas.launch(dee).landing)
    assert role_of(dee) == "assistant"


def test_a_canvas_key_without_the_section_fields_cannot_say(canvas):
    del canvas.lms.tool.custom["canvas_section_restricted"]
    theo = assistant(canvas)
    canvas.launch(theo)
    assert sees(theo) == "unknown"
    assert "$Canvas.course.sectionRestricted" in canvas.check()["Sections"][1]
