from datetime import timedelta
from urllib.parse import urlencode

import jwt
import pytest
from django.apps import apps
from django.urls import reverse
from django.utils import timezone

from lti.lms.canvas.oauth import SCOPES
from lti.lms.moodle import client, members
from lti.models import CourseLink, Grant, Invitation, Platform
from lti.protocol import keys
from tests.support.clients.school import School, administrator, browser, invitation, page_text
from tests.support.lms import faults
from tests.support.lms.canvas import API_SCOPES, FakeCanvas
from tests.support.lms.moodle import FakeMoodle
from tests.support.lms.platform import Platform as PlainPlatform
from tests.support.lms.records import ROSTER
from tests.support.samples.classes import SAMPLE

DOCS = SAMPLE.parents[2] / "docs/administrators"


@pytest.fixture
def lms(db):
    with FakeMoodle() as lms:
        yield lms


def register(link, lms):
    return browser().get(f"{link}&{urlencode(lms.registration_params())}")


def failures(school):
    return {
        name: detail for name, (verdict, detail) in school.check().items() if verdict == "Fails"
    }


def test_an_invitation_works_once(lms):
    link = invitation(administrator())
    assert "for your LMS to open" in page_text(browser().get(link))
    assert "essaygrade is registered" in page_text(register(link, lms))
    assert "wrong, used or expired" in page_text(register(link, lms))
    assert (Platform.objects.count(), len(lms.tools)) == (1, 1)


def test_without_a_live_invitation_the_lms_is_not_even_called(lms):
    link = invitation(administrator())
    assert register(f"{link}x", lms).status_code == 400
    assert register("/lti/register?", lms).status_code == 400
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert register(link, lms).status_code == 400
    assert lms.log == []


def test_a_failed_registration_leaves_the_invitation(lms):
    link = invitation(administrator())
    lms.inject(faults.fail_before(), faults.matching("POST"), times=1)
    assert "error 500" in page_text(register(link, lms))
    assert register(link, lms).status_code == 200


def test_a_private_lms_needs_an_invitation_that_allows_it(lms):
    response = register(invitation(administrator(), private_network=False), lms)
    assert "private network" in page_text(response)
    assert lms.log == []


def test_an_lms_cannot_claim_anothers_issuer_or_registration(lms):
    with FakeMoodle(issuer=lms.url) as impostor:
        assert "another host" in page_text(register(invitation(administrator()), impostor))

    with FakeCanvas() as first, FakeCanvas() as second:
        register(invitation(administrator()), first)
        second.registration_reply = lambda tool: {"client_id": first.tool.client_id}
        assert "registered already" in page_text(register(invitation(administrator()), second))
        assert Platform.objects.get().keyset_url.startswith(first.url)


def test_schools_that_share_an_issuer_share_nothing_else(db):
    with FakeCanvas(separate_sso=True) as north, FakeCanvas(separate_sso=True) as south:
        schools = [School(north), School(south)]
        for school, name in zip(schools, ("North", "South"), strict=True):
            school.submit(school.lms.add_assignment(school.course, name), school.ada, name)
        for school, name in zip(schools, ("North", "South"), strict=True):
            assert school.pull(name).questions.get().answers.get().text == name
        assert schools[0].teacher.get(schools[1].url("course")).status_code == 404
        tokens = [{request.bearer for request in lms.log} - {None, ""} for lms in (north, south)]
        assert all(tokens) and not tokens[0] & tokens[1]


def test_canvas_takes_the_json_and_is_entered_by_hand(db):
    with FakeCanvas() as canvas:
        canvas.install(browser().get("/lti/canvas.json").json())
        typed = canvas.settings() | {"vendor": "canvas", "private_network": "on"}
        admin, url = administrator(), reverse("new-platform")
        assert "Give one, or accept" in page_text(admin.post(url, typed))
        typed |= {"deployment_ids": f"other, {canvas.tool.deployment_id}"}
        assert "without HTTPS" in page_text(admin.post(url, typed | {"private_network": ""}))
        assert admin.post(url, typed).status_code == 302
        assert "already exists" in page_text(admin.post(url, typed))

        course = canvas.add_course("Chemistry")
        teacher, client = canvas.add_person("Tess", course, "teacher"), browser()
        for placement in ("course_navigation", "assignment_menu", "quiz_menu"):
            login = client.post("/lti/login", canvas.login(teacher, course, placement))
            assert "Chemistry" in page_text(
                client.post(*canvas.launch_form(login.url), follow=True)
            )


def test_another_vendors_lms_gets_launches_and_the_roster(db):
    with PlainPlatform() as lms:
        school = School(lms, api=False)
        assert school.ours.people.count() == 4
        assert "Pull from" not in school.home()


def test_a_rotation_uses_a_key_that_was_already_published(moodle):
    def published():
        return browser().get("/lti/jwks").json()["keys"]

    def signer():
        return jwt.get_unverified_header(keys.sign({}))["kid"]

    before, first = published(), signer()
    assert all(set(key) == {"kty", "n", "e", "kid", "alg", "use"} for key in before)
    moodle.admin.post(reverse("rotate-keys"))
    assert signer() != first
    assert failures(moodle) == {}  # Moodle still has the set from before.
    moodle.admin.post(reverse("rotate-keys"))
    assert first not in [key["kid"] for key in published()]


def test_no_credential_is_stored_or_shown_in_the_clear(school):
    lms = school.lms
    secrets = ["PRIVATE KEY"]
    if school.is_moodle:
        secrets += [lms.token]
    else:
        secrets += [school.api_key.secret, lms.grants[0].access_token, lms.grants[0].refresh_token]
    stored = str([list(model._base_manager.values()) for model in apps.get_models()])
    shown = school.admin.get(reverse("platform", args=[school.platform.pk])).text
    assert not [secret for secret in secrets if secret in stored + shown]
    assert not [secret for secret in secrets for one in lms.log if secret in str(one.query)]


def test_a_changed_secret_key_is_named_and_can_be_recovered_from(moodle, settings):
    settings.SECRET_KEY = "another"
    moodle.admin = administrator()
    assert "secret key has changed" in failures(moodle)["Web-service token"]
    moodle.configure(api_secret=moodle.lms.token)
    moodle.admin.post(reverse("rotate-keys"))
    moodle.publish_keys()
    assert failures(moodle) == {}


def test_credentials_do_not_follow_the_address_to_another_host(canvas):
    canvas.configure(api_url=canvas.lms.file_store.url)
    assert not Platform.objects.get().has_api
    assert not Grant.objects.exists()


def test_the_check_passes_on_a_good_connection_and_writes_nothing(school):
    school.submit(school.lms.add_assignment(school.course), school.ada, "Text")
    others = {name: verdict for name, (verdict, _) in school.check().items() if verdict != "Works"}
    assert others == ({"The Moodle plugin": "Not tried"} if school.is_moodle else {})
    assert school.course.line_items == []


def test_the_check_names_moodles_missing_settings(moodle):
    lms = moodle.lms
    lms.functions.remove("mod_assign_save_grade")
    lms.downloads = lms.reaches_tool = False
    found = failures(moodle)
    assert found["Functions"] == "Add to the external service: mod_assign_save_grade."
    assert "Can download files" in found["File downloads"]
    assert "cURL allowed ports list" in found["LTI access token"]

    lms.reaches_tool, lms.tool.scopes = True, [ROSTER]
    moodle.launch(moodle.tess)
    moodle.configure(api_secret="wrong")
    found = failures(moodle)
    assert set(found) == {"Gradebook columns", "Web-service token"}
    assert "column management" in found["Gradebook columns"]


def test_the_check_names_canvass_missing_settings(canvas):
    lms = canvas.lms
    canvas.submit(lms.add_assignment(canvas.course), canvas.ada, "Text")
    canvas.api_key.allow_includes = False
    lms.installs[lms.tool].privacy = "anonymous"
    found = failures(canvas)
    assert "Allow Include Parameters" in found["Scopes and include parameters"]
    assert "privacy level" in found["Names and emails"]

    lms.tool.custom.clear()
    canvas.configure(api_secret="wrong")
    found = failures(canvas)
    assert "canvas_user_id" in found["Roster"]
    assert "ID and secret" in found["API key"]


def test_being_an_administrator_opens_no_course(moodle):
    assert moodle.admin.get(moodle.url("course")).status_code == 404


def test_only_an_unused_registration_can_be_removed(moodle):
    register(invitation(moodle.admin), moodle.lms)
    for platform in Platform.objects.all():
        moodle.admin.post(reverse("remove-platform", args=[platform.pk]))
    assert Platform.objects.get() == CourseLink.objects.get().platform


def test_the_set_up_pages_list_exactly_what_is_used():
    assert set(SCOPES) <= set(API_SCOPES)
    canvas, moodle = ((DOCS / name).read_text().split() for name in ("canvas.md", "moodle.md"))
    assert [word for word in canvas if word.startswith("url:")] == list(SCOPES)
    functions = [word for word in moodle if word.startswith(("core_", "mod_", "gradereport_"))]
    assert set(functions) == {*client.FUNCTIONS, *members.FUNCTIONS}
