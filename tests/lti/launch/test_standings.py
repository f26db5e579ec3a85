"""Who is an instructor where Moodle is slow to say, and how a grader stops being one."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from essaygrade.courses.models import Event, LogEntry, Membership
from lti.models import CourseLink, Standing
from tests.lti.launch.test_roles import role_of
from tests.support.clients.pages import HTMX, html
from tests.support.clients.school import School, page_text, run_lms_jobs
from tests.support.lms.moodle import FakeMoodle
from tests.support.lms.records import ROSTER


@pytest.fixture
def without_api(db):
    with FakeMoodle() as lms:
        yield School(lms, api=False)


def let_pass(**time):
    then = timezone.now() - timedelta(**time)
    Standing.objects.update(confirmed_at=then)
    CourseLink.objects.update(sync_asked_at=then)


def test_without_a_roster_the_web_services_tell_the_teachers_apart(moodle):
    moodle.lms.tool.scopes.remove(ROSTER)
    moodle.ours.people.all().delete()
    theo, tina = (
        moodle.lms.add_person(n, moodle.course, r) for n, r in [("Theo", "ta"), ("Tina", "teacher")]
    )
    client = moodle.launch(theo)
    moodle.launch(tina)
    assert (role_of(theo), role_of(tina)) == ("assistant", "instructor")
    assert client.get(moodle.url("delete-course")).status_code == 403

    moodle.course.roles[theo] = "student"
    moodle.launch(tina)
    assert role_of(theo) == "student"


def test_with_neither_a_teacher_is_an_assistant_until_the_administrator_appoints_them(without_api):
    school, lms = without_api, without_api.lms
    lms.tool.scopes.remove(ROSTER)
    tina = lms.add_person("Tina", school.course, "teacher")
    assert "ask essaygrade's administrator" in page_text(school.launch(tina).landing)
    assert role_of(tina) == "assistant"

    url = reverse("platform-instructors", args=[school.platform.pk])
    [button] = html(school.admin.get(url)).select("tbody button")
    school.admin.post(url, {button["name"]: button["value"]})
    school.launch(tina)
    assert role_of(tina) == "instructor"
    assert LogEntry.objects.filter(event=Event.MADE_INSTRUCTOR).first().actor.username == "admin"
    assert school.admin.get(school.url("course")).status_code == 404
    sure = Standing.objects.get(member__user__display_name=school.tess.name)
    assert school.admin.post(url, {"withdraw": sure.pk}).status_code == 404

    school.admin.post(url, {"withdraw": button["value"]})
    member = Membership.objects.get(user__display_name="Tina")
    assert (member.role, member.limits.get().reach) == ("assistant", "unknown")

    # An appointment does not outlive the role in Moodle.
    school.admin.post(url, {"appoint": button["value"]})
    for role in ("student", "ta"):
        school.course.roles[tina] = role
        school.launch(tina)
    assert role_of(tina) == "assistant"


def test_choosing_a_link_proves_a_teacher(without_api):
    school = without_api
    school.lms.tool.scopes.remove(ROSTER)
    tina = school.lms.add_person("Tina", school.course, "teacher")
    school.launch(tina, placement="link_selection")
    school.launch(tina)
    assert role_of(tina) == "instructor"


def test_a_demoted_or_suspended_grader_is_out_at_the_next_sync(moodle):
    lms = moodle.lms
    people = [lms.add_person(f"{r} {n}", moodle.course, r) for n in "ab" for r in ("teacher", "ta")]
    for person in people:
        moodle.launch(person)
    moodle.course.roles |= dict.fromkeys(people[:2], "student")
    lms.suspended_accounts.update(people[2:])
    moodle.launch(moodle.tess)
    assert list(map(role_of, people)) == ["student", "student", None, None]
    assert moodle.ours.people.get(subject=people[1].sub).role == "student"


def test_a_demoted_grader_is_out_within_minutes_of_grading_though_nobody_launches(school):
    theo = school.lms.add_person("Theo", school.course, "ta")
    client = school.launch(theo)
    school.course.roles[theo] = "student"
    let_pass(minutes=16)
    client.get(school.url("course"))
    run_lms_jobs()
    assert "Nothing to see here yet" in page_text(client.get(school.url("course")))


def test_a_role_that_moodle_cannot_confirm_lapses_even_if_another_course_renews_the_session(
    without_api,
):
    school, lms = without_api, without_api.lms
    dee, theo = (
        lms.add_person(name, school.course, role)
        for name, role in [("Dee", "teacher"), ("Theo", "ta")]
    )
    school.launch(dee)
    client, other = school.launch(theo), lms.add_course("Other")
    other.roles[theo] = "ta"
    school.course.roles |= {dee: "student", theo: "student"}
    let_pass(hours=13)
    school.launch(school.tess)
    assert role_of(dee) == "student"

    school.launch(theo, other, client)
    assert client.landing.status_code == 200
    assert client.get(school.url("course")).status_code == 403
    assert client.get(school.url("course"), headers=HTMX).status_code == 401
    assert "Nothing to see here yet" in school.seen_by(theo)
    assert not Standing.objects.filter(member__course=school.ours, member__role="student")
