"""The Compose services behind Caddy, on PostgreSQL and Redis, with the models in folders."""

import re
import socket
import subprocess
import sys
from contextlib import ExitStack

import psycopg
import pytest
from playwright.sync_api import expect

from tests.browser.lms_pages import PASSWORD, SLOW, click, shot
from tests.browser.test_cookies import APPOINT, click_when_loaded, wait_until_loaded
from tests.support.chromium import chromium
from tests.support.compose import DEPLOY, Compose
from tests.support.lms.moodle import FakeMoodle
from tests.support.policy import take_violations, watch_all_of
from tests.support.samples.classes import SAMPLE
from tests.support.services import Redis, postgresql
from tests.support.site import free_port

pytestmark = pytest.mark.services


def save_models_as_documented(folder):
    guide = (DEPLOY.parent / "docs/administrators/deploying.md").read_text()
    program = re.search(r"python - <<'END'\n(.*?)\nEND", guide, re.DOTALL)[1]
    subprocess.run([sys.executable, "-c", program], cwd=folder, check=True, capture_output=True)
    return {
        "ESSAYGRADE_ENCODER": str(folder / "models/encoder"),
        "ESSAYGRADE_CROSS_ENCODER": str(folder / "models/cross-encoder"),
    }


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    with ExitStack() as stack:
        database = f"{stack.enter_context(postgresql())}/postgres"
        redis = Redis(folder)
        redis.start()
        stack.callback(redis.kill)
        models = save_models_as_documented(folder)
        site = Compose(folder, stack, database, redis.url, **models)
        # Whatever a process asks of the internet arrives here, and gets no answer.
        site.internet = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        proxy = f"http://127.0.0.1:{site.internet.getsockname()[1]}"
        offline = {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": "127.0.0.1"}

        # All at once on an empty database, which each of the web servers sets out to migrate.
        site.database, other = database, f"127.0.0.1:{free_port()}"
        wsgi = ["gunicorn", "essaygrade.wsgi", "--preload", "--bind", other]
        site.processes = [site.start_proxy(), site.start("web", [sys.executable, "-m", *wsgi])]
        site.processes += [
            site.start(one, **offline) for one in ("web", "lms-worker", "model-worker")
        ]
        site.wait_until_up("/healthz", *site.processes)
        site.wait_until_up(f"http://{other}/healthz", *site.processes)
        adding = site.exec("web", "essaygrade", "adduser", "root", "--admin", stdin=PASSWORD)
        assert adding.returncode == 0, adding.stderr
        yield site
    for process in site.processes:
        assert "Traceback" not in process.log.read_text(), process.log.read_text()
        assert process.returncode == 0


def test_the_health_check_and_the_deployment_check_pass(site):
    assert site.exec("web", *site.services["web"]["healthcheck"]["test"][1:]).returncode == 0
    check = site.exec("web", "essaygrade", "check", "--deploy", "--fail-level", "WARNING")
    assert (check.returncode, check.stderr) == (0, "")
    page = site.client().get("/sign-in", headers={"X-Forwarded-Proto": "http"})
    assert (page.status_code, page.headers["Strict-Transport-Security"]) == (
        200,
        "max-age=31536000",
    )


def test_a_teacher_launches_uploads_and_gets_predictions_with_no_internet(site):
    with FakeMoodle() as lms, chromium() as browser:
        lms.add_tool(*(f"{site.url}/lti/{name}" for name in ("login", "launch", "jwks")))
        settings = {name: value for name, value in lms.settings().items() if name != "token_url"}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
        assert site.exec("web", "essaygrade", "addplatform", *flags).returncode == 0
        course = lms.add_course("Biology")
        size = {"width": 1200, "height": 1000}
        page = watch_all_of(browser).new_page(ignore_https_errors=True, viewport=size)
        page.goto(lms.course_page(lms.add_person("Tess", course, "teacher"), course))
        tool = page.frame_locator("iframe")
        expect(tool.locator("h1")).to_have_text("Biology")
        # With neither roster nor token, a Moodle's teacher is an assistant until appointed.
        assert site.exec("web", "essaygrade", "shell", "-c", APPOINT).returncode == 0
        tool.locator("body").evaluate("() => location.reload()")
        expect(tool.get_by_role("link", name="Upload answers")).to_be_visible()
        click_when_loaded(tool, "Upload answers")
        expect(tool.locator("#file")).to_be_attached()
        wait_until_loaded(tool)
        tool.locator("#file").set_input_files(SAMPLE / "quiz.csv")
        click(tool, "Import")
        expect(tool.locator("main")).to_contain_text("added 120 answers")
        expect(tool.locator("#assessments")).not_to_contain_text("analysing", timeout=SLOW)
        tool.locator("#assessments tbody a").first.click()
        expect(tool.locator("main")).to_contain_text("Likely correct", timeout=SLOW)
        shot(page, "deployed")

        page.goto(f"{site.url}/sign-in")
        page.get_by_label("Username").fill("root")
        page.get_by_label("Password").fill(PASSWORD)
        click(page, "Sign in")
        click(page, "Administration")
        click(page, "Status")
        expect(page.locator("#workers tbody tr")).to_have_count(2)
        expect(page.locator("#workers")).to_contain_text("models/encoder on")
    assert take_violations() == []
    site.internet.setblocking(False)
    with pytest.raises(BlockingIOError):
        site.internet.accept()


def test_sign_in_is_limited_by_the_real_address_whatever_the_client_claims(site):
    def attempt(address, password, claimed="192.0.2.1"):
        client = site.client(address)
        client.get("/sign-in")
        headers = {"X-CSRFToken": client.cookies["essaygrade_csrf"], "Origin": site.url}
        form = {"username": "root", "password": password}
        return client.post("/sign-in", data=form, headers=headers | {"X-Forwarded-For": claimed})

    tried = [attempt("127.0.0.2", "wrong", f"192.0.2.{one}").status_code for one in range(6)]
    assert tried == [200] * 5 + [429]
    assert attempt("127.0.0.3", PASSWORD).status_code == 302
    assert site.exec("web", "essaygrade", "unlock", "root").returncode == 0
    assert attempt("127.0.0.2", PASSWORD).status_code == 302


def test_no_request_fails_on_a_connection_that_the_database_has_dropped(site):
    client = site.client()
    assert {client.get("/healthz").status_code for _ in range(20)} == {200}
    with psycopg.connect(site.database) as connection:
        dropped = connection.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            """WHERE query LIKE 'SELECT % FROM "courses_course" LIMIT 1'"""
        ).fetchall()
    assert dropped
    assert {client.get("/healthz").status_code for _ in range(20)} == {200}
