"""The plugin's ZIP, and connecting with it. tests/moodle runs its PHP."""

import io
import re
import zipfile

from django.urls import reverse

from essaygrade.core.encryption import decrypt
from lti.connecting.moodle_plugin import SOURCE
from lti.lms.moodle import client, members, plugin
from lti.models import Invitation, Platform
from tests.support.clients.pages import html
from tests.support.clients.school import administrator, browser, invitation
from tests.support.lms.moodle import FakeMoodle
from tests.support.lms.records import TOOL_CONFIGURATION


def post(**form):
    return browser().post(reverse("lti-register-moodle"), form).json()


def new_invitation(**options):
    return invitation(administrator(), **options).partition("invitation=")[2]


def connect(lms, secret, **changes):
    return post(invitation=secret, statement=lms.plugin_statement(secret, lms.tool, **changes))


def test_the_zip_is_a_plugin_that_allows_all_that_is_called(db):
    admin = administrator()
    link = html(admin.get(reverse("platforms"))).select_one("#moodle-steps a")["href"]
    archive = zipfile.ZipFile(io.BytesIO(admin.get(link).content))
    assert {"essaygrade/version.php", "essaygrade/LICENSE"} <= set(archive.namelist())

    def quoted(name):
        return set(re.findall(r"'(\S+)'", archive.read(f"essaygrade/{name}").decode()))

    assert {*client.FUNCTIONS, *members.FUNCTIONS, *plugin.FUNCTIONS} <= quoted("db/services.php")
    assert {*client.CAPABILITIES, *members.CAPABILITIES} <= quoted("classes/account.php")
    code = "".join(file.read_text() for file in SOURCE.rglob("*.php"))
    used = re.findall(r"(?:get_string|moodle_exception)\('(\w+)', 'local_essaygrade'", code)
    assert set(used) <= quoted("lang/en/local_essaygrade.php")


def test_an_invitation_connects_a_new_moodle_once(db):
    secret = new_invitation()
    assert "wrong, used or expired" in post(invitation=f"{secret}x")["error"]
    offered = post(invitation=secret)["registration"]
    messages = offered[TOOL_CONFIGURATION]["messages"]
    assert {"type": "LtiDeepLinkingRequest", "target_link_uri": offered["redirect_uris"][0]} in (
        messages
    )
    with FakeMoodle() as lms:
        lms.add_tool(offered["initiate_login_uri"], offered["redirect_uris"][0], None)
        assert "private network" in connect(lms, new_invitation(private_network=False))["error"]
        assert "connected" in connect(lms, secret)
        assert "wrong, used or expired" in connect(lms, secret)["error"]
    platform = Platform.objects.get()
    assert (platform.api_url, decrypt(platform.encrypted_api_secret)) == (lms.url, lms.token)
    assert platform.deployments.get().key == str(lms.tool.deployment_id)


def test_a_registered_moodle_keeps_its_platform_and_only_it_can_change_the_token(moodle):
    lms, secret = moodle.lms, new_invitation()
    Platform.objects.update(vendor="", token_url="", api_url="", encrypted_api_secret="")
    before = list(Platform.objects.values())
    for changes, refusal in [
        ({"key": "another school's"}, "not signed by the Moodle"),
        ({"invitation": "0" * 64}, "another invitation"),
        ({"exp": 1}, "has expired"),
        ({"token": None}, "not as expected"),
    ]:
        statement = lms.plugin_statement(secret, lms.tool, **changes)
        assert refusal in post(invitation=secret, statement=statement)["error"]
    assert "could not be read" in post(invitation=secret, statement="x")["error"]
    assert (list(Platform.objects.values()), Invitation.objects.count()) == (before, 1)
    assert connect(lms, secret) == {"connected": {"id": moodle.platform.pk}}
    lms.install_plugin()
    assert {verdict for verdict, _ in moodle.check().values()} == {"Works"}
