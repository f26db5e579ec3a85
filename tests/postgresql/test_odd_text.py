"""Text that SQLite stores and PostgreSQL does not: NUL characters, and more than a column holds."""

import ast
import re
from pathlib import Path

import pytest
from django.conf import settings
from django.db import transaction
from django.test import Client

from essaygrade.courses.models import User
from essaygrade.jobs.api import enqueue
from essaygrade.jobs.kinds import KINDS, JobKind
from essaygrade.jobs.models import Job
from essaygrade.jobs.tasks import JobFailed, run_job
from tests.annotation import conftest as research
from tests.annotation import test_access as research_access
from tests.courses import test_access as access
from tests.support.clients.pages import HTMX, UploadPage, form_values
from tests.support.clients.school import School, texts
from tests.support.lms.canvas import FakeCanvas
from tests.support.lms.moodle import FakeMoodle
from tests.support.samples import classes

ids, research_ids = access.ids, research_access.ids
desk, project, server = research.desk, research.project, research.server

NUL, LONG = "a\0b", "x" * 300
TYPED = ("name", "text", "title", "username", "licence", "names")


def names_read_by_hand():
    """Those that a view takes from the request without a form."""
    root, reading = Path(settings.TEMPLATES[0]["DIRS"][0]).parent, r'(?:GET|POST)\.get\w*\((".*?")'
    files = (
        one for app in ("annotation", "essaygrade", "lti") for one in root.glob(f"{app}/**/*.py")
    )
    return {
        ast.literal_eval(name) for one in files for name in re.findall(reading, one.read_text())
    }


class Spoiler:
    """Stands in for a client, and makes each request again with odd text in its fields."""

    def __init__(self, client):
        self.client, self.failures, self.count = client, [], 0
        client.raise_request_exception = False
        self.others = names_read_by_hand() | {"q", "words", "iss", "client_id", "state", "code"}
        self.others |= {"feedback", "comment", "description", "tab", "invitation", "password"}

    def get(self, url, **options):
        self._try(self.client.get, url.partition("?")[0], dict.fromkeys(self.others, NUL), options)

    def post(self, url, form, **options):
        for odd in (NUL, LONG):
            beside = dict.fromkeys(self.others, odd)
            for values in (beside | form, form | dict.fromkeys(TYPED, odd)):
                self._try(self.client.post, url, values, options)
        self._try(self.client.post, url, dict.fromkeys({*self.others, *form}, NUL), options)

    def _try(self, send, url, values, options):
        with transaction.atomic():
            response = send(url, values, **options)
            transaction.set_rollback(True)
        self.count += 1
        if response.status_code >= 500:
            self.failures.append(f"{send.__name__} {url}: {response.exc_info[1]!r}"[:200])


def test_no_field_of_a_course_or_of_the_site_breaks_a_page(teacher, instructor, ids):
    User.objects.filter(pk=instructor.pk).update(is_staff=True)
    spoiler, stranger = Spoiler(teacher), Spoiler(Client())
    for route in access.ROUTES:
        access.attempts(spoiler, route, ids)
    for route in access.PUBLIC | access.PERSONAL - {"sign-out"} | {"lti/platforms/"}:
        form = {"title": "Biology", "username": "instructor", "login_hint": "1"}
        for one in (stranger, spoiler) if route not in access.PUBLIC else (stranger,):
            one.get(f"/{route}".replace("<token>", "a%00b"))
            one.post(f"/{route}", form | {"target_link_uri": "http://localhost/"}, headers=HTMX)
    assert spoiler.count > len(access.ROUTES) and not spoiler.failures + stranger.failures


def test_no_field_of_research_breaks_a_page(researcher, research_ids):
    User.objects.update(is_staff=True)
    spoiler = Spoiler(researcher)
    for route in research_access.PAGES + research_access.SETTINGS:
        research_access.attempts(spoiler, route, research_ids)
    assert spoiler.count > len(research_access.PAGES) and not spoiler.failures


@pytest.mark.parametrize("odd", [NUL, LONG], ids=["NUL", "long"])
def test_no_field_of_an_upload_breaks_it(teacher, course, odd):
    page = UploadPage(teacher, course, classes.class_csv(classes.SEASONS, classes.SEASONS_ANSWERS))
    values = form_values(page.page) | {"action": "import"}
    for name in values:
        with transaction.atomic():
            assert page._post(values | {name: odd}).response.status_code == 200, name
            transaction.set_rollback(True)
    page._post(values | {"title": odd})
    assert course.assessments.get().title == odd.replace("\0", "\ufffd")[:240]


@pytest.mark.parametrize("make", [FakeMoodle, FakeCanvas])
def test_a_class_is_pulled_and_released_with_nul_all_through_the_lms(db, make):
    with make() as lms:
        school = School(lms)
        school.tess.name, school.ada.name = "Tess\0", "Ada\0\ud800"
        school.launch(school.tess)
        assignment = lms.add_assignment(school.course, name="Essay")
        school.submit(assignment, school.ada, "One\0 two.")
        school.submit(assignment, school.ben, files={"a\0.txt": b"Three."})
        assessment = school.pull("Essay")
        assert texts(assessment) == {"Ada\ufffd\ufffd": "One two.", school.ben.name: "Three."}
        assignment.name = "Essay\0"
        for person in (school.ada, school.ben):
            school.mark(assessment, person, 1)
        assert list(school.release(assessment).states.values()).count("Released") == 2
        assert not Job.objects.filter(state="failed").exists()


def test_a_job_can_fail_with_nul_in_its_cause(course, monkeypatch):
    def fail(run):
        raise JobFailed("The LMS said \0.")

    monkeypatch.setitem(KINDS, "test", JobKind("tests.support.handler"))
    monkeypatch.setattr("tests.support.handler", fail, raising=False)
    run_job(enqueue(course, "test", 1).pk)
    assert Job.objects.get().error == "The LMS said \ufffd."
