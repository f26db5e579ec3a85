"""The policy as Chromium enforces it."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.lms_pages import PASSWORD, add_administrator, click, invite, shot
from tests.support.chromium import serious_violations
from tests.support.lms.moodle import FakeMoodle
from tests.support.platform import running_lms
from tests.support.policy import take_violations, violations
from tests.support.site import running, wait_for


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home = tmp_path_factory.mktemp("policy") / "home"
    add_administrator(home)
    with running(home, "serve") as (address, _):
        yield address


def reported(page, count):
    wait_for(lambda: page.wait_for_timeout(50) or len(violations) >= count, 20)
    return " ".join(take_violations())


def sign_in(page, site, username, password):
    page.goto(f"{site}sign-in")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    click(page, "Sign in")


def test_markup_that_got_into_a_page_would_not_run(page, site):
    page.goto(site)
    markup = '<button id="planted" style="color: red" onclick="document.title = 1">x</button>'
    page.evaluate("markup => document.body.insertAdjacentHTML('beforeend', markup)", markup)
    page.click("#planted")
    found = reported(page, 2)
    assert "inline event handler" in found and "inline style" in found
    assert page.title().startswith("Sign in")


def test_an_unregistered_site_cannot_frame_a_page(page, site):
    with running_lms() as stranger:
        page.goto(stranger.address)
        page.set_content(f'<iframe src="{site}nowhere"></iframe>')
        assert "frame-ancestors" in reported(page, 1)


def test_a_registration_in_an_lms_frame_tells_the_lms_to_close_it(page, site):
    with FakeMoodle() as lms, running_lms() as framing:
        link = f"{invite(page, site)}&{urlencode(lms.registration_params())}"
        page.goto(framing.address)
        page.set_content(f'<iframe src="{link}" width="900" height="600"></iframe>')
        page.evaluate("addEventListener('message', ({ data }) => (document.title = data.subject))")
        click(page.frame_locator("iframe"), "Finish")
        expect(page).to_have_title("org.imsglobal.lti.close")


def test_the_page_that_says_to_wait_is_accessible(page, site):
    for _ in range(6):
        sign_in(page, site, "nobody", "wrong")
    expect(page.locator("h1")).to_have_text("Too many failed sign-ins")
    shot(page, "limited")
    assert serious_violations(page) == []


@pytest.mark.parametrize("width", [360, 700, 1024])
def test_an_administrators_top_bar_fits(page, site, width):
    page.set_viewport_size({"width": width, "height": 500})
    sign_in(page, site, "root", PASSWORD)
    page.get_by_label("Title").fill("Environmental science, second term")
    click(page, "Create course")
    expect(page.get_by_role("button", name="Sign out")).to_be_in_viewport(ratio=1)
    shot(page, f"top-bar-{width}")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert serious_violations(page) == []
