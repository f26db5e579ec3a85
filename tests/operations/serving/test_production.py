"""Production mode, the proxy's headers and the content security policy."""

import re
import secrets
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from essaygrade.operations.serving.production import refuse_unsafe_settings
from essaygrade.operations.serving.proxies import MAX_REQUEST_BYTES, behind_proxies
from tests.support.site import COMMAND, environment, free_port, run, running

KEY, URL = secrets.token_hex(32), "https://localhost:8443"
SAFE = {"ESSAYGRADE_PRODUCTION": "1", "ESSAYGRADE_URL": URL, "ESSAYGRADE_SECRET_KEY": KEY}
SOURCES = "default-src 'self'; base-uri 'none'; object-src 'none'; form-action 'self'"


@pytest.fixture
def safe(settings, tmp_path, monkeypatch):
    monkeypatch.setenv("ESSAYGRADE_HOME", str(tmp_path))
    monkeypatch.setitem(settings.DATABASES["default"], "ENGINE", "django.db.backends.sqlite3")
    monkeypatch.setitem(settings.DATABASES["default"], "NAME", tmp_path / "db.sqlite3")
    settings.PRODUCTION, settings.SITE_URL, settings.GIVEN_SECRET_KEY = True, URL, KEY
    settings.SESSION_COOKIE_SECURE = settings.CSRF_COOKIE_SECURE = True
    settings.SECURE_SSL_REDIRECT, settings.SECURE_HSTS_SECONDS = True, 60
    refuse_unsafe_settings()
    return settings


def refusal(*command):
    with pytest.raises(CommandError) as refused:
        call_command(*command)
    assert refused.value.returncode == 2
    return str(refused.value)


@pytest.mark.parametrize("command", ["serve", "worker"])
@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        ("DEBUG", True, "Unset ESSAYGRADE_DEBUG"),
        ("GIVEN_SECRET_KEY", "", "openssl rand"),
        ("GIVEN_SECRET_KEY", "change-me", "openssl rand"),
        ("GIVEN_SECRET_KEY", "ab" * 40, "openssl rand"),
        ("SITE_URL", "", "Set ESSAYGRADE_URL"),
        ("SITE_URL", "http://grade.example.edu", "Set ESSAYGRADE_URL"),
        ("SITE_URL", "https://example.edu/grade", "no path"),
        ("SITE_URL", "https://", "Set ESSAYGRADE_URL"),
        ("PROXIES", -1, "Set ESSAYGRADE_PROXIES"),
        ("REDIS_URL", "redis://queue.invalid/0", "Set DATABASE_URL"),
        ("SESSION_COOKIE_SECURE", False, "SESSION_COOKIE_SECURE"),
    ],
)
def test_an_unsafe_setting_is_refused_with_its_fix(safe, command, name, value, fix):
    setattr(safe, name, value)
    [_, problem] = refusal(command).splitlines()
    assert fix in problem and KEY not in problem


def test_a_site_with_a_generated_key_is_told_to_keep_it(safe, tmp_path):
    safe.GIVEN_SECRET_KEY = ""
    (tmp_path / "secret-key").write_text(KEY)
    assert f"contents of {tmp_path}/secret-key" in refusal("serve")


def test_a_database_that_everyone_can_read_is_refused(safe, tmp_path):
    tmp_path.chmod(0o755)
    assert f"chmod o= {tmp_path}" in refusal("serve")


def test_production_has_no_demo_and_no_processes_without_workers(safe):
    assert "essaygrade serve" in refusal("demo")
    assert "Set REDIS_URL" in refusal("serve", "--processes", "2")
    assert "1 or more" in refusal("serve", "--processes", "0")


def started(home, *command, **env):
    return subprocess.run(command, env=environment(home, **env), capture_output=True, text=True)


def test_the_wsgi_entry_point_is_always_in_production_mode(tmp_path):
    result = started(tmp_path, sys.executable, "-c", "import essaygrade.wsgi")
    assert result.returncode and "Set ESSAYGRADE_URL" in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "env", "fix"),
    [
        ([], {"ESSAYGRADE_URL": "https://a.example", "ESSAYGRADE_PRODUCTION": "0"}, "SECRET_KEY"),
        (["--host", "0.0.0.0"], {}, "Set ESSAYGRADE_URL"),
    ],
)
def test_a_public_address_means_production_mode(tmp_path, options, env, fix):
    result = started(tmp_path, COMMAND, "serve", *options, **env)
    assert result.returncode == 2 and fix in result.stderr


def test_the_deployment_check_is_clean(tmp_path):
    result = started(tmp_path, COMMAND, "check", "--deploy", "--fail-level", "DEBUG", **SAFE)
    assert (result.returncode, result.stderr) == (0, "")


def test_one_process_on_sqlite_is_a_production_site(tmp_path):
    port = free_port()
    with running(tmp_path / "home", "serve", env=SAFE, port=port):
        site = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False)
        assert site.get("/sign-in").headers["Strict-Transport-Security"] == "max-age=31536000"
        plain = {"X-Forwarded-Proto": "http"}
        assert site.get("/sign-in", headers=plain).headers["Location"] == f"{URL}/sign-in"
        assert site.get("/healthz", headers=plain).json() == {"status": "ok"}
    without_settings = run(tmp_path / "home", "unlock")
    assert without_settings.returncode == 2 and "ESSAYGRADE_SECRET_KEY" in without_settings.stderr
    assert not (tmp_path / "home/secret-key").exists()


def seen_by_the_site(headers):
    def site(environ, start_response):
        start_response("200 OK", [])
        return [environ["REMOTE_ADDR"].encode()]

    transport = httpx.WSGITransport(behind_proxies(site), remote_addr="10.0.0.1")
    return httpx.Client(transport=transport).get("http://localhost/", headers=headers)


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "192.0.2.1", "10.0.0.1"),
        (1, "203.0.113.9, 192.0.2.1", "192.0.2.1"),
        (2, "203.0.113.9, 192.0.2.1, 10.0.0.2", "192.0.2.1"),
        (2, "192.0.2.1", "192.0.2.1"),
        (1, "192.0.2.1:5000", "192.0.2.1"),
        (1, "[2001:db8::1]:5000", "2001:db8::1"),
        (1, "2001:db8::1", "2001:db8::1"),
        (1, "unknown", "10.0.0.1"),
        (1, "", "10.0.0.1"),
    ],
)
def test_the_clients_address_is_the_one_that_our_proxy_saw(settings, proxies, forwarded, address):
    settings.PROXIES = proxies
    assert seen_by_the_site({"X-Forwarded-For": forwarded}).text == address


def test_an_oversized_request_is_refused_unread():
    assert seen_by_the_site({"Content-Length": str(MAX_REQUEST_BYTES + 1)}).status_code == 413


def test_error_pages_and_the_api_are_under_the_policy(teacher):
    replies = [teacher.get(path) for path in ("/", "/nowhere", "/status", "/api/schema/")]
    replies.append(Client(enforce_csrf_checks=True).post("/sign-in"))
    replies.append(teacher.get("/", headers={"Host": "other.example"}))
    assert [reply.status_code for reply in replies] == [200, 404, 403, 200, 403, 400]
    policies = {reply["Content-Security-Policy"] for reply in replies}
    assert policies == {f"{SOURCES}; frame-ancestors 'self'"}


def test_pages_before_a_launch_may_be_framed_but_keep_the_rest_of_the_policy(client, db):
    for path in ("/lti/login", "/lti/register", "/sign-in"):
        reply = client.get(path, headers={"Sec-Fetch-Dest": "iframe"})
        assert reply["Content-Security-Policy"] == SOURCES


def test_the_label_studio_image_is_the_tested_release():
    checkout = Path(__file__).parents[3]
    tested = re.search(r"LABEL_STUDIO_VERSION := (\S+)", (checkout / "Makefile").read_text())[1]
    assert f"label-studio=={tested}\n" in (checkout / "Dockerfile").read_text()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ESSAYGRADE_PROXIES", "one"),
        ("ESSAYGRADE_LMS_TIMEOUT", "2m"),
        ("ESSAYGRADE_SYNC_SECONDS", "0"),
        ("DATABASE_URL", "postgres//tess:secret@db"),
        ("REDIS_URL", "secret@queue"),
    ],
)
def test_a_mistyped_setting_is_named(tmp_path, name, value):
    env = environment(tmp_path, **{name: value})
    done = subprocess.run([COMMAND, "serve"], env=env, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith(f"{name} must be") and "secret" not in done.stderr
