import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")


# Per module, because Django refuses database calls while Playwright's event loop is running.
@pytest.fixture(scope="module")
def browser():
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


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_context(viewport={"width": 1200, "height": 850}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []
