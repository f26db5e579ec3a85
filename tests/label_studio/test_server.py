"""Starting a server, and connecting to one."""

import socket
from pathlib import Path

import pytest
import requests

from annotation.label_studio.connection import label_studio
from annotation.models import Server
from essaygrade.courses.models import User
from tests.support import site
from tests.support.clients.pages import client_for
from tests.support.label_studio import PASSWORD, PROGRAM

pytestmark = pytest.mark.label_studio


def test_it_listens_on_loopback_only(studio):
    port = int(studio.url.rpartition(":")[2])
    tables = [path for path in map(Path, ("/proc/net/tcp", "/proc/net/tcp6")) if path.exists()]
    if not tables:
        pytest.skip("needs Linux's list of sockets")
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{port:04X}")]
    assert listening == [f"0100007F:{port:04X}"]


def test_sign_up_needs_the_invitation(studio, ann):
    assert ann.call("GET", "current-user/whoami")["email"] == ann.email
    assert studio.sign_up("stranger", f"{studio.url}/user/signup/") is None


def test_it_reports_to_nobody(studio, ann):
    browser = requests.Session()
    browser.get(f"{studio.url}/user/login/")
    form = {"email": ann.email, "password": PASSWORD}
    page = browser.post(
        f"{studio.url}/user/login/", form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    ).text
    assert ann.email in page
    assert "sentry.io" not in page
    assert "collect_analytics: false" in page
    assert "switched off" in browser.get(f"{studio.url}/heidi-tips/").text
    package = browser.get(f"{studio.url}/api/version/").json()["label-studio-os-package"]
    assert package["latest_version_from_pypi"] is None


def test_a_busy_port_is_refused_instead_of_passed_over(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = site.run(
            tmp_path, "labelstudio", "start", PROGRAM, "--port", str(taken.getsockname()[1])
        )
    assert (done.returncode, "Cannot listen" in done.stderr) == (2, True)


@pytest.fixture
def connecting(db, studio):
    administrator = client_for(User.objects.create(username="administrator", is_staff=True))

    def connecting(**form):
        form = {"url": f"{studio.url}/projects/?page=1", "private_network": "on"} | form
        return administrator.post("/research/settings/", form, follow=True).text

    return connecting


def test_either_kind_of_token_connects(studio, connecting):
    account = studio.sign_up("admin")
    for token in (account.token, account.call("POST", "token/")["token"]):
        assert f"Connected to {studio.url} as {account.email}" in connecting(token=token)
        assert token not in Server.objects.get().token
        with label_studio() as client:
            assert account.email in client.emails().values()
            assert client.invitation() == studio.invitation


def test_a_connection_that_does_not_work_is_not_kept(studio, connecting):
    assert "refused the token" in connecting(token="wrong")
    assert "does not use HTTPS" in connecting(token=studio.owner.token, private_network="")
    assert "Check the address" in connecting(token=studio.owner.token, url=f"{studio.url}/nowhere")
    assert not Server.objects.exists()


def test_the_command_connects_too(studio, tmp_path):
    arguments = ["labelstudio", "connect", studio.url, "--private-network"]
    assert studio.owner.email in site.run(tmp_path, *arguments, stdin=studio.owner.token).stdout
