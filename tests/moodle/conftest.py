import pytest

from tests.moodle.moodle import Moodle
from tests.moodle.school import RealSchool


@pytest.fixture
def moodle():
    return Moodle()


@pytest.fixture
def _reachable(live_server, transactional_db, settings):
    """Moodle calls the site, for its keys and to connect."""
    settings.SITE_URL = live_server.url


@pytest.fixture
def with_plugin(moodle, _reachable):
    return RealSchool(moodle, plugin=True)


@pytest.fixture
def without_plugin(moodle, _reachable):
    """Connected by hand. That token lacks the plugin's functions, even once it is installed."""
    return RealSchool(moodle, plugin=False)


@pytest.fixture(params=["without_plugin", "with_plugin"])
def school(request, _reachable):
    return request.getfixturevalue(request.param)
