from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from essaygrade.courses.models import Course, Membership
from lti.models import CourseLink
from tests.support.clients.pages import form_values, html
from tests.support.clients.school import page_text, texts
from tests.support.lms import faults
from tests.support.lms.records import LTI


def role_of(person):
    found = Membership.objects.filter(user__display_name=person.name).first()
    return found and found.role


def test_an_assistant_grades_but_neither_pulls_nor_releases(school):
    theo = school.lms.add_person("Theo Tutor", school.course, "ta")
    school.submit(school.lms.add_assignment(school.course), school.ada, "Text")
    assessment = school.pull("Essay")
    client = school.launch(theo)
    assert role_of(theo) == "assistant"
    assert "Essay" in page_text(client.landing)
    assert client.get(school.url("activities")).status_code == 403
    assert client.post(school.url("preview-release", assessment.pk)).status_code == 403

    # Moodle's roster goes on calling them a learner.
    school.launch(school.tess)
    assert role_of(theo) == "assistant"
    assert "Theo" not in school.teacher.get(school.url("match", assessment.pk)).text


def test_when_moodles_roster_is_down_only_a_known_instructor_is_one(moodle):
    theo = moodle.lms.add_person("Theo Tutor", moodle.course, "ta")
    moodle.lms.inject(faults.fail_before(), faults.matching("GET", "memberships"))
    moodle.lms.rest_enabled = False
    assert "you can grade but not manage" in page_text(moodle.launch(theo).landing)
    moodle.launch(moodle.tess)
    assert (role_of(theo), role_of(moodle.tess)) == ("assistant", "instructor")

    CourseLink.objects.update(roster_read_at=timezone.now() - timedelta(days=8))
    moodle.launch(moodle.tess)
    assert role_of(moodle.tess) == "assistant"


def test_the_roster_downgrades_and_revokes(school):
    lms, roles = school.lms, school.course.roles
    demoted, gone = (lms.add_person(name, school.course, "teacher") for name in ("Dee", "Gil"))
    clients = [school.launch(person) for person in (demoted, gone, school.ada)]
    roles[demoted], roles[school.ada] = "ta", "teacher"
    del roles[gone]
    school.launch(school.tess)
    assert [role_of(one) for one in (demoted, gone, school.ada)] == ["assistant", None, "student"]
    assert clients[1].get(school.url("course")).status_code == 404


def test_moodles_own_administrator_is_not_revoked_for_being_off_the_roster(moodle):
    root = moodle.lms.add_person("Root")
    moodle.launch(root, claims={f"{LTI}roles": ["Instructor"]})
    moodle.launch(moodle.tess)
    assert role_of(root) == "instructor"

    # Nor is a former teacher who now comes as a manager.
    del moodle.course.roles[moodle.tess]
    for person in (root, moodle.tess):
        moodle.launch(person, claims={f"{LTI}roles": ["Instructor"]})
    assert role_of(moodle.tess) == "instructor"


def test_every_page_of_the_roster_is_read(canvas):
    canvas.enrol(*(f"Student {number}" for number in range(130)))
    canvas.launch(canvas.tess)
    assert canvas.ours.people.filter(role="student").exclude(lms_id="").count() == 133


@pytest.mark.parametrize("role", ["designer", "observer"])
def test_canvass_other_roles_are_let_in_nowhere(canvas, role):
    person = canvas.lms.add_person("Other", canvas.course, role)
    assert canvas.launch(person).landing.status_code == 403


def test_a_copied_course_starts_empty(school):
    school.submit(school.lms.add_assignment(school.course), school.ada, "Text")
    assert texts(school.pull("Essay"))
    copy = school.lms.add_course(school.course.title)
    copy.roles.update(school.course.roles)
    same_link = {f"{LTI}resource_link": {"id": school.course.context_id}}
    assert "No questions yet" in page_text(
        school.launch(school.tess, copy, claims=same_link).landing
    )


@pytest.mark.parametrize("deployment", [None, "2:other"])
def test_a_second_course_in_another_tab_leaves_the_first_working(canvas, deployment):
    client = Client(enforce_csrf_checks=True, SERVER_NAME="localhost")
    canvas.lms.add_assignment(canvas.course)
    canvas.launch(canvas.tess, client=client)
    form = html(client.get(canvas.url("activities"))).select_one("main form")

    second = canvas.lms.add_course("Second")
    second.roles[canvas.tess] = "teacher"
    claims = {f"{LTI}deployment_id": deployment} if deployment else {}
    assert "Second" in page_text(canvas.launch(canvas.tess, second, client, claims=claims).landing)
    assert "Essay" in page_text(client.post(form["action"], form_values(form), follow=True))

    # Someone else at the same browser inherits neither.
    canvas.launch(canvas.ada, client=client)
    assert client.get(f"/courses/{Course.objects.get(title='Second').pk}/").status_code == 404
    assert client.get(canvas.url("activities")).status_code == 403


def test_a_menu_launch_leads_to_its_assignment(canvas):
    lms = canvas.lms
    lms.add_assignment(canvas.course, "Another")
    wanted = lms.add_assignment(canvas.course, "Wanted")

    def landing():
        return canvas.launch(canvas.tess, placement="assignment_menu", resource=wanted).landing

    assert "Another Assignment 10 Pull Wanted" in page_text(landing())
    lms.menus_name_assignment = True
    assert "Wanted Assignment 10 Pull Another" in page_text(landing())
    assessment = canvas.pull("Wanted")
    assert landing().redirect_chain[-1][0].endswith(f"#assessment-{assessment.pk}")
    assert CourseLink.objects.count() == 1


def test_a_framed_login_goes_on_only_if_a_cookie_comes_back(moodle):
    client, framed = Client(SERVER_NAME="localhost"), {"Sec-Fetch-Dest": "iframe"}
    probe = client.post("/lti/login", moodle.lms.login(moodle.tess, moodle.course), headers=framed)
    assert moodle.lms.launch_form(client.get(probe.url, headers=framed).url)

    client.cookies.clear()
    link = html(client.get(probe.url, headers=framed)).select_one("a[target=_blank]")
    assert moodle.lms.launch_form(client.get(link["href"]).url)
