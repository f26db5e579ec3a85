import pytest

from tests.support.chromium import chromium
from tests.support.policy import take_violations, watch_all_of


@pytest.fixture(autouse=True)
def _within_the_content_policy():
    yield
    assert take_violations() == []


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield watch_all_of(browser)


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_context(viewport={"width": 1200, "height": 850}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []
