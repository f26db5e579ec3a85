import time
from datetime import timedelta

import jwt
import pytest
from django.test import Client
from django.utils import timezone

from essaygrade.core.errors import Refused
from essaygrade.courses.models import Course, Membership, User
from lti.models import PendingLaunch, Platform
from lti.protocol.oidc import CLAIM
from lti.protocol.platforms import register_platform
from tests.support.clients.pages import UploadPage, question_url
from tests.support.platform import ASSISTANT, INSTRUCTOR, LEARNER, Lms, private_key, running_lms
from tests.support.samples import classes

STAFF = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"


@pytest.fixture
def lms(db):
    with running_lms() as lms:
        register_platform(**lms.settings())
        yield lms


def launch_form(client, lms, user="7", **options):
    return lms.answer(client.get(lms.login_url(user)).url, **options)


def launch(client, lms, **options):
    return client.post("/lti/launch", launch_form(client, lms, **options), follow=True)


def assert_refused(client, form, reason):
    response = client.post("/lti/launch", form)
    assert response.status_code == 403
    assert reason in response.content.decode()
    assert client.get("/").status_code == 302


def resigned(form, key, algorithm="RS256", drop=None):
    claims = jwt.decode(form["id_token"], options={"verify_signature": False})
    claims.pop(drop, None)
    kid = jwt.get_unverified_header(form["id_token"])["kid"]
    return form | {"id_token": jwt.encode(claims, key, algorithm, {"kid": kid})}


def test_an_instructor_lands_on_the_courses_questions(client, lms):
    launch(client, lms)
    course = Course.objects.get(title="Course bio101")
    assert UploadPage(client, course, classes.class_csv("Why?", {"ada": "So."})).store()

    response = launch(Client(enforce_csrf_checks=True), lms)
    assert response.request["PATH_INFO"] == f"/courses/{course.pk}/"
    assert "Why?" in response.content.decode()
    assert (User.objects.count(), Course.objects.count()) == (1, 1)


def test_a_student_never_reaches_a_grader_page_even_in_the_instructors_browser(client, lms):
    launch(client, lms)
    course = Course.objects.get()
    assert UploadPage(client, course, classes.class_csv("Why?", {"ada": "So."})).store()

    page = launch(client, lms, user="8", roles=[LEARNER, STAFF]).content.decode()
    assert "Nothing to see here yet" in page
    question = course.assessments.get().questions.get()
    assert client.get(question_url("question", question)).status_code == 403


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        ([INSTRUCTOR, ASSISTANT], "assistant"),
        (["Instructor"], "instructor"),
        ([LEARNER], "student"),
        ([STAFF], None),
        ([], None),
    ],
)
def test_each_launch_sets_the_role_anew(client, lms, roles, role):
    launch(client, lms)
    response = launch(Client(), lms, roles=roles)
    assert response.status_code == (200 if role else 403)
    assert [one.role for one in Membership.objects.all()] == ([role] if role else [])


def test_identity_and_course_belong_to_one_client_and_deployment(client, lms):
    for client_id, deployment_id in (("tool-1", "1"), ("tool-1", "2"), ("tool-2", "1")):
        other = Lms(address=lms.address, client_id=client_id, deployment_id=deployment_id)
        register_platform(**other.settings())
        launch(client, other)
    assert (User.objects.count(), Course.objects.count()) == (3, 3)


def test_an_lms_account_cannot_create_courses(client, lms):
    launch(client, lms)
    assert client.post("/", {"title": "Mine"}).status_code == 403


def test_only_the_launching_lms_may_frame_the_pages(client, lms):
    assert client.get("/sign-in")["Content-Security-Policy"].endswith("; frame-ancestors 'self'")
    presentation = {f"{CLAIM}launch_presentation": {"return_url": "https://school.example/a;b"}}
    policy = launch(client, lms, **presentation)["Content-Security-Policy"]
    assert policy.endswith(f"; frame-ancestors 'self' {lms.address} https://school.example")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"lifetime": -30}, "Signature has expired"),
        ({"aud": "other", "azp": "other"}, "not registered here"),
        ({"aud": "other"}, "another client"),
        ({"aud": ["tool-1", "other"], "azp": "other"}, "not registered here"),
        ({"aud": ["tool-1", "other"], "azp": None}, "another client"),
        ({"iss": "https://elsewhere.example"}, "not registered here"),
        ({f"{CLAIM}deployment_id": "9"}, "deployment 9 is not registered"),
        ({f"{CLAIM}version": "1.1"}, "Incorrect version"),
        ({"course": None}, "does not come from a course"),
        ({"nbf": time.time() + 3600}, "not yet valid"),
    ],
)
def test_a_launch_with_a_bad_claim_is_refused(client, lms, options, reason):
    assert_refused(client, launch_form(client, lms, **options), reason)
    assert not User.objects.exists()


def test_a_launch_for_another_registered_client_is_refused(client, lms):
    register_platform(**lms.settings() | {"client_id": "tool-2"})
    form = launch_form(client, lms, aud="tool-2", azp="tool-2")
    assert_refused(client, form, "answers another login")


def test_a_replay_is_refused(client, lms):
    form = launch_form(client, lms)
    assert client.post("/lti/launch", form).status_code == 302
    del client.cookies["essaygrade_session"]
    assert_refused(client, form, "used already")
    fresh_state = launch_form(client, lms)["state"]
    assert_refused(client, form | {"state": fresh_state}, "answers another login")


def test_a_launch_started_in_another_browser_is_refused(client, lms):
    assert_refused(client, launch_form(Client(), lms), "did not start it")


def test_a_stale_login_is_refused(client, lms):
    form = launch_form(client, lms)
    PendingLaunch.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert_refused(client, form, "has expired")


def test_a_wrong_signature_is_refused(client, lms):
    form = launch_form(client, lms)
    assert_refused(client, resigned(form, private_key("forger")), "Signature verification failed")
    assert_refused(client, resigned(form, None, "none"), "Unable to find public key")
    assert_refused(client, resigned(form, "s" * 32, "HS256"), "Unable to find public key")
    assert_refused(client, resigned(form, private_key("lms"), drop="exp"), "exp")


@pytest.mark.parametrize("token", ["", "a.b", "a.b.c", "W10.W10.c"])
def test_a_malformed_token_is_refused(client, lms, token):
    assert_refused(client, launch_form(client, lms) | {"id_token": token}, "refused")


def test_missing_keys_are_named_as_the_cause(client, lms):
    Platform.objects.update(keyset_url=f"{lms.address}/missing")
    assert_refused(client, launch_form(client, lms), "public keys could not be fetched")


@pytest.mark.parametrize("query", [{}, {"iss": "https://elsewhere.example", "login_hint": "1"}])
def test_a_login_from_an_unknown_platform_is_refused(client, lms, query):
    assert client.post("/lti/login", query).status_code == 400


def test_a_bad_registration_stores_nothing(lms):
    with pytest.raises(Refused, match="keyset_url"):
        register_platform(**lms.settings() | {"client_id": "new", "keyset_url": "keys"})
    assert Platform.objects.count() == 1
