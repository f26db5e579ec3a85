"""The tool in a cross-site frame, in a browser that blocks third-party cookies."""

import json
import socket
import ssl
import threading
from contextlib import contextmanager, suppress

import pytest
import trustme
from playwright.sync_api import expect

from tests.browser.lms_pages import click, shot
from tests.support.lms.moodle import FakeMoodle
from tests.support.policy import watch
from tests.support.samples.classes import SAMPLE
from tests.support.site import free_port, run, running


def _pump(source, sink):
    with suppress(OSError), sink:
        while chunk := source.recv(65536):
            sink.sendall(chunk)


@contextmanager
def https_proxy(port):
    """As in production, TLS ends before the site. Yields the proxy's port."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("localhost").configure_cert(context)

    def relay(plain):
        with suppress(OSError):
            outer = context.wrap_socket(plain, server_side=True)
            inner = socket.create_connection(("127.0.0.1", port))
            threading.Thread(target=_pump, args=[inner, outer], daemon=True).start()
            _pump(outer, inner)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=relay, args=[listener.accept()[0]], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]


@pytest.fixture
def blocking(browser, tmp_path):
    """A browser with "Block third-party cookies" chosen in its settings."""
    (tmp_path / "profile/Default").mkdir(parents=True)
    settings = {"profile": {"cookie_controls_mode": 1}}
    (tmp_path / "profile/Default/Preferences").write_text(json.dumps(settings))
    with browser.browser_type.launch_persistent_context(
        tmp_path / "profile",
        executable_path=browser.path,
        ignore_https_errors=True,
        # The whole frame, since a click just after scrolling can miss a cross-site one.
        viewport={"width": 1200, "height": 1000},
    ) as context:
        yield watch(context)


APPOINT = """
from lti.models import Standing
from lti.roster.standings import appoint
for one in Standing.objects.all():
    appoint(one.member.user, one, is_appointed=True)
"""


@contextmanager
def moodle_with(site, home):
    """The LMS is on 127.0.0.1 and the tool on localhost, which are two sites to a browser."""
    with FakeMoodle() as lms:
        lms.add_tool(f"{site}/lti/login", f"{site}/lti/launch", f"{site}/lti/jwks")
        settings = {name: value for name, value in lms.settings().items() if name != "token_url"}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
        assert run(home, "addplatform", *flags).returncode == 0
        courses = [lms.add_course("Biology"), lms.add_course("History")]
        teacher = lms.add_person("Tess", courses[0], "teacher")
        courses[1].roles[teacher] = "teacher"
        yield [lms.course_page(teacher, course) for course in courses]


def wait_until_loaded(tool):
    tool.locator("html").evaluate(
        "() => document.readyState === 'complete' || new Promise(go => onload = () => go())"
    )


def click_when_loaded(tool, name):
    """Chromium can lose a click on another site's frame that has not been painted yet."""
    tool.owner.page.bring_to_front()
    wait_until_loaded(tool)
    tool.owner.page.wait_for_timeout(300)
    click(tool, name)


def test_two_courses_work_in_two_frames_on_partitioned_cookies(blocking, tmp_path):
    home, port = tmp_path / "home", free_port()
    with https_proxy(port) as public:
        site = f"https://localhost:{public}"
        with (
            running(home, "serve", env={"ESSAYGRADE_URL": site}, port=port),
            moodle_with(site, home) as pages,
        ):
            tools = []
            for address, title in zip(pages, ("Biology", "History"), strict=True):
                page = blocking.new_page()
                page.goto(address)
                tools.append(page.frame_locator("iframe"))
                expect(tools[-1].locator("h1")).to_have_text(title)
            # With neither roster nor token, a Moodle's teacher is an assistant until appointed.
            assert run(home, "shell", "-c", APPOINT).returncode == 0
            for tool in tools:
                tool.locator("body").evaluate("() => location.reload()")
                expect(tool.get_by_role("link", name="Upload answers").first).to_be_visible()
            # The setting is in force: the same frame cannot keep an ordinary cookie.
            ordinary = "document.cookie = 'plain=1; Secure; SameSite=None', document.cookie"
            assert "plain" not in tools[0].locator("body").evaluate(f"() => ({ordinary})")

            click_when_loaded(tools[0], "Upload answers")
            expect(tools[0].locator("#file")).to_be_attached()
            wait_until_loaded(tools[0])
            tools[0].locator("#file").set_input_files(SAMPLE / "finnish-essay.csv")
            click(tools[0], "Import")
            expect(tools[0].locator("main")).to_contain_text("added 12 answers")
            expect(tools[0].locator("h1")).to_have_text("Biology")

            click_when_loaded(tools[0], "Sign out")
            expect(tools[0].locator("h1")).to_have_text("You are signed out")
            click_when_loaded(tools[1], "Upload answers")
            expect(tools[1].locator("h1")).to_have_text("You are signed out")


def test_where_the_frame_keeps_no_cookie_one_click_opens_a_tab(blocking, tmp_path):
    home = tmp_path / "home"
    with running(home, "serve") as (address, _):
        site = address.rstrip("/").replace("127.0.0.1", "localhost")
        with moodle_with(site, home) as pages:
            page = blocking.new_page()
            page.goto(pages[0])
            expect(page.frame_locator("iframe").locator("h1")).to_contain_text("a tab of its own")
            shot(page, "new-tab")
            with blocking.expect_page() as opened:
                click(page.frame_locator("iframe"), "Open essaygrade in a new tab")
            expect(opened.value.locator("h1")).to_have_text("Biology")
