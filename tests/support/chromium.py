"""Starting Chromium, and checking a page in it with axe-core."""

import os
import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.site import wait_for

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]


@contextmanager
def chromium():
    """Django refuses database calls while this is open."""
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "needs Chromium on PATH or in $CHROMIUM"
        )
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        browser.path = path
        yield browser


def serious_violations(page):
    found = Axe().run(page, options={"runOnly": _RULES, "resultTypes": ["violations"]})
    return [
        f"{violation['id']}: {violation['nodes'][0]['html'][:150]}"
        for violation in found.response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]


def look(page):
    """As long as a page wants a new answer to have been on the screen."""
    if page.locator("[data-subject]").count():
        page.wait_for_timeout(550)


def after_second_stage(page):
    """Without this, a test gets the first results or the refined ones by chance."""
    expect(page.locator("#second-stage .job, #sentence-reading .job")).to_have_count(
        0, timeout=180_000
    )
    page.reload()


def wait_until(page, condition):
    """Playwright calls a route's handler only while the test waits through it."""
    wait_for(lambda: page.wait_for_timeout(1) or condition(), seconds=20)


def intercept(page, pattern, handle, **options):
    """`page.route`, which on an open page can miss a request that is made right after it."""
    page.route(pattern, handle, **options)
    page.route("**/probe", lambda route: route.fulfill(status=204))
    wait_until(page, lambda: page.evaluate("async () => (await fetch('/probe')).status") == 204)


def hold(page, pattern, **options):
    """Keep these requests from the site. Returns a function that waits for the first."""
    held = []
    intercept(page, pattern, lambda route: held.append(route), **options)

    def first():
        wait_until(page, lambda: held)
        return held[0]

    return first
