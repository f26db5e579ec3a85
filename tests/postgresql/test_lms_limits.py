"""What an LMS can cause on PostgreSQL alone."""

import pytest

from tests.support.clients.school import School, page_text
from tests.support.lms.moodle import FakeMoodle

CONTEXT = "https://purl.imsglobal.org/spec/lti/claim/context"


@pytest.mark.parametrize("claims", [{"sub": "x" * 256}, {CONTEXT: {"id": "x" * 256}}])
def test_a_launch_with_too_long_an_identifier_is_refused(db, claims):
    with FakeMoodle() as lms:
        school = School(lms)
        landing = school.launch(school.tess, claims=claims).landing
    assert (landing.status_code, "longer than LTI allows" in page_text(landing)) == (403, True)
