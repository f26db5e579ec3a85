"""Who a real Moodle's teachers are here, whose work they see, and where a link takes them."""

import json
import re
from urllib.parse import urlsplit

from django.conf import settings
from django.test import Client

from essaygrade.courses.models import Membership
from lti.models import Platform
from tests.moodle.moodle import needs_moodle
from tests.moodle.samples import NOTHING
from tests.support.clients.pages import form_values, html, question_url, run_queued_jobs, text_of
from tests.support.clients.school import answers_of, page_text

pytestmark = needs_moodle

SEPARATE_GROUPS = 1


def role_of(person):
    return Membership.objects.get(user__display_name=person.name).role


def test_without_a_roster_only_an_editing_teacher_is_an_instructor(school, moodle):
    moodle.do("turn_roster_off", client=school.platform.client_id)
    [tina], [tim] = (
        school.enrol("Tina Tan", role="editingteacher"),
        school.enrol("Tim Tutor", role="teacher"),
    )
    tinas, tims = school.launch(tina), school.launch(tim)
    assert (role_of(tina), role_of(tim)) == ("instructor", "assistant")
    assert tinas.get(school.url("delete-course")).status_code == 200
    assert tims.get(school.url("delete-course")).status_code == 403


def test_without_a_roster_or_a_token_a_teacher_gets_the_lesser_role(without_plugin, moodle):
    school = without_plugin
    moodle.do("turn_roster_off", client=school.platform.client_id)
    Platform.objects.update(encrypted_api_secret="")
    [tina] = school.enrol("Tina Tan", role="editingteacher")
    client = school.launch(tina)
    assert role_of(tina) == "assistant"
    assert client.get(school.url("delete-course")).status_code == 403


def test_a_demoted_teacher_loses_the_role_in_a_session_that_is_open(with_plugin):
    school = with_plugin
    school.add_assignment(school.ada)
    essays = question_url("essays", school.pull("Essay").questions.get())
    run_queued_jobs()
    [tina] = school.enrol("Tina Tan", role="editingteacher")
    client = school.launch(tina)

    def allowed_as(role):
        school.do("set_role", users=[tina], role=role)
        school.launch(school.tess)
        urls = school.url("delete-course"), essays
        return [client.get(url).status_code == 200 for url in urls]

    assert allowed_as("editingteacher") == [True, True]
    assert allowed_as("teacher") == [False, True]
    assert allowed_as("student") == [False, False]
    assert NOTHING in page_text(client.get(school.url("course")))


def test_an_assistant_in_a_separate_group_sees_only_its_work(school, moodle):
    school.do("group", name="Red", members=[school.theo, school.ada])
    school.do("group", name="Blue", members=[school.jose])
    essay = school.add_assignment(school.ada, school.jose, school.mei, groupmode=SEPARATE_GROUPS)
    assessment = school.pull("Essay")
    run_queued_jobs()
    question, students = assessment.questions.get(), (school.ada, school.jose, school.mei)

    def named(page):
        return [one for one in students if one.name in text_of(page)]

    in_moodle = moodle.page(school.theo, f"/mod/assign/view.php?id={essay.cmid}&action=grading")
    assert named(in_moodle) == [school.ada]
    for client, seen in ((school.launch(school.theo), students[:1]), (school.teacher, students)):
        client.post(f"/courses/{school.ours.pk}/names", {"names": "show"})
        page = html(client.get(question_url("essays", question), follow=True))
        assert named(page) == [*seen]
        for student in students:
            answer = answers_of(assessment).get(student__people__subject=student.sub)
            page = client.get(question_url("essay", question, answer.pk))
            assert (page.status_code == 200) == (student in seen)


def test_a_deep_link_opens_its_assessment_and_brings_no_column(with_plugin, moodle):
    school = with_plugin
    school.add_assignment(school.ada)
    assessment = school.pull("Essay")
    [(tool,)] = moodle.rows("SELECT id FROM {lti_types}")
    select = f"/mod/lti/contentitem.php?id={tool}&course={school.id}"
    client = Client(HTTP_HOST=urlsplit(settings.SITE_URL).netloc)
    login = client.post("/lti/login", form_values(moodle.page(school.tess, select).form))
    picker = client.post(*moodle.launch_form(login.url), follow=True).redirect_chain[-1][0]
    form = html(client.post(picker, {"assessment": assessment.pk})).select_one("main form")
    reply = moodle.session(school.tess).post(form["action"], form_values(form)).text
    # What Moodle's script then fills the activity's form with.
    filled = json.loads(re.search(r"contentitem_return.*?\.init\((\{.*?\})\);", reply)[1])
    assert filled["name"] == "Essay" and not filled.get("instructorchoiceacceptgrades")

    custom = filled["instructorcustomparameters"]
    school.course.tool = school.do("add_tool", client=school.platform.client_id, custom=custom)
    for person in (school.tess, school.ada):
        landed = school.launch(person).landing.redirect_chain[-1][0]
        assert landed == f"{school.url('course')}#assessment-{assessment.pk}"
