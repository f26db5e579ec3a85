import pytest

from tests.support.clients.school import School
from tests.support.lms.canvas import FakeCanvas
from tests.support.lms.moodle import FakeMoodle


@pytest.fixture(autouse=True)
def _short_timeout(settings):
    settings.LMS_TIMEOUT = 1


@pytest.fixture
def moodle(db):
    with FakeMoodle() as lms:
        yield School(lms)


@pytest.fixture
def canvas(db):
    with FakeCanvas(separate_sso=True) as lms:
        yield School(lms)


@pytest.fixture(params=["moodle", "canvas"])
def school(request, db):
    return request.getfixturevalue(request.param)
