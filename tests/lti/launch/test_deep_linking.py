import pytest
import requests

from essaygrade.answers.api import create_assessment
from essaygrade.courses.api import create_course
from essaygrade.courses.models import Membership
from lti.models import CourseLink
from tests.support.clients.pages import form_values, html, text_of
from tests.support.clients.school import page_text
from tests.support.lms.records import LINKING


def picker(school, person=None, **options):
    client = school.launch(person or school.tess, placement="link_selection", **options)
    return client, client.landing.redirect_chain and client.landing.redirect_chain[-1][0]


def make_link(school, label):
    client, url = picker(school)
    [button] = [one for one in html(client.landing).select("main button") if text_of(one) == label]
    response = client.post(url, {button["name"]: button["value"]} if button.get("name") else {})
    assert f"form-action 'self' {school.lms.url};" in response["Content-Security-Policy"]
    assert school.lms.url in response["Content-Security-Policy"].split("frame-ancestors")[1]
    form = html(response).select_one("main form")
    assert requests.post(form["action"], form_values(form), timeout=5).status_code == 200
    return school.lms.links[-1]


def opens(school, person, link, course=None):
    return school.launch(person, course, resource=link).landing.redirect_chain[-1][0]


def test_a_link_opens_its_assessment_and_brings_no_column(school):
    create_assessment(school.ours, "First")
    essay = create_assessment(school.ours, "<b>Essay</b>")
    link = make_link(school, "<b>Essay</b>")
    assert link.title == "<b>Essay</b>" and "lineItem" not in link.item
    assert CourseLink.objects.get().line_items_url
    for person in (school.tess, school.ada):
        assert opens(school, person, link) == f"{school.url('course')}#assessment-{essay.pk}"
    assert opens(school, school.tess, make_link(school, "The whole course")) == school.url("course")

    copy = school.lms.add_course("Copy")
    copy.roles.update(school.course.roles)
    copied = opens(school, school.tess, link, copy)
    assert copied == f"/courses/{CourseLink.objects.latest('pk').course_id}/"
    essay.delete()
    assert opens(school, school.ada, link) == school.url("course")


def test_only_the_instructor_who_was_asked_links_and_only_to_their_own_course(school):
    theo = school.lms.add_person("Theo", school.course, "ta")
    for person in (theo, school.ada):
        assert "only an instructor" in page_text(picker(school, person)[0].landing)

    client, url = picker(school)
    foreign = create_assessment(create_course("Other"), "Secret")
    assert client.post(url, {"assessment": foreign.pk}).status_code == 404
    assert client.post(f"{url}0").status_code == school.teacher.post(url).status_code == 403
    Membership.objects.filter(role="instructor").update(role="assistant")
    assert client.post(url).status_code == 403


@pytest.mark.parametrize("address", ["javascript:void(0)", "https://a.example; script-src *", 5])
def test_a_request_with_no_web_address_to_answer_is_refused(canvas, address):
    settings = {"deep_link_return_url": address, "accept_types": ["ltiResourceLink"]}
    settings["accept_presentation_document_targets"] = ["iframe"]
    client, _url = picker(canvas, claims={f"{LINKING}deep_linking_settings": settings})
    assert "where to send the link" in page_text(client.landing)
