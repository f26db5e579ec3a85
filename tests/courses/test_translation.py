"""Every page in a made-up language, whose catalogue is extracted from the source."""

import os
import shutil
import subprocess
import sys
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command
from django.template import Context, Template
from django.urls import reverse
from django.utils import translation

from essaygrade.answers.readers import read_document
from essaygrade.core.languages import offer_languages
from essaygrade.courses.api import set_role
from essaygrade.courses.models import Role, User
from tests.courses import test_access as access
from tests.support.clients.pages import UploadPage, form_values, html
from tests.support.clients.school import School, run_lms_jobs
from tests.support.lms.canvas import FakeCanvas
from tests.support.lms.moodle import FakeMoodle
from tests.support.samples import classes
from tests.support.samples.documents import as_png
from tests.support.translation import (
    LANGUAGE,
    Proofreader,
    faults_in,
    in_cyrillic,
    write_pseudo_catalogue,
)

ids = access.ids

NAMES = ["essaygrade", "Biology", "instructor", "class", "Fumes", "a.png"]
CLASSES = [classes.SEASONS, classes.SEASONS_REFERENCE, classes.CARS]
for answers in (classes.SEASONS_ANSWERS, classes.CARS_ESSAYS):
    CLASSES += [*answers, *answers.values()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home") / "locale"
    write_pseudo_catalogue(folder)
    return folder


@pytest.fixture
def offered(folder, settings):
    settings.LOCALE_PATHS = [folder]
    settings.LANGUAGES = offer_languages([folder])
    yield
    translation.deactivate()


@pytest.fixture
def by_default(offered, settings):
    """Jobs write in the site's language."""
    settings.LANGUAGE_CODE = LANGUAGE


def test_the_proofreader_finds_faults():
    page = '<p title="Undo">Сохранить: Bananas are, Save all</p><progress value="0,5"></progress>'
    assert faults_in(page, CLASSES) == {"Undo", "Save all", 'value="0,5"'}


def test_every_route_of_a_course_is_translated(by_default, instructor, ids):
    reader = Proofreader(instructor, [*NAMES, *CLASSES])
    for route in access.each_route_afresh():
        access.attempts(_AlsoWhole(reader), route, ids)
        if "question_id" in route:
            reader.get(access.url_of(route, ids | {"question_id": ids["quiz_id"]}), follow=True)
    assert reader.pages_read > len(access.ROUTES)
    reader.assert_no_faults()


class _AlsoWhole:
    """Asks for the whole page before its htmx fragment."""

    def __init__(self, client):
        self.client = client

    def get(self, url, **options):
        self.client.get(url, follow=True)
        return self.client.get(url, **options)

    def post(self, url, form, **options):
        # The name is the route, whose English words must not count as data.
        return self.client.post(url, form | {"name": in_cyrillic(form["name"])}, **options)


def test_accounts_errors_and_uploads_are_translated(by_default, instructor, course):
    headers = ["student", "question", "reference answer", "max points", "answer"]
    reader = Proofreader(None, [*NAMES, *CLASSES, *headers, "Submission", "txt"])
    reader.get("/sign-in/wrong", follow=True)
    reader.post("/sign-in", {"username": "ada", "password": "wrong"})
    reader.get("/lti/register"), reader.get("/lti/canvas/authorised"), reader.post("/lti/launch")
    reader.force_login(instructor)
    for url in ("/", "/password", "/nowhere", "/lti/platforms/"):
        reader.get(url)

    table = classes.class_csv(classes.SEASONS, classes.SEASONS_ANSWERS)
    assert UploadPage(reader, course, table, "ada.txt").store()
    UploadPage(reader, course, table + b"ada,,,,Bananas\r\n", "ada.txt")
    assert UploadPage(reader, course, {"ada.txt": b"Bananas", "ben.png": as_png()}).store()
    reader.assert_no_faults()

    set_role(course, instructor, Role.STUDENT)
    reader.get(reverse("course", args=[course.pk]))
    assert reader.get(reverse("upload", args=[course.pk])).status_code == 403
    reader.assert_no_faults()


@pytest.mark.parametrize("make", [FakeMoodle, FakeCanvas])
def test_an_lms_is_used_in_translation_and_sent_the_same(db, by_default, make):
    with make() as lms:
        school = School(lms)
        assignment = lms.add_assignment(school.course)
        for person in (school.ada, school.ben):
            school.submit(assignment, person, "Bananas")
        people = [school.tess, school.ada, school.ben, school.cy]
        data = [*NAMES, "Moodle", "Canvas", "Essay", "Submission", "Bananas", "admin"]
        data += [school.ours.title, school.platform.client_id, "Essay Grader", "Build"]
        data += ["Explain what happens to a cell in salt water"]
        data += [text for one in people for text in (one.name, one.email)]
        reader = Proofreader(school.ours.memberships.get().user, data)

        form = html(reader.get(school.url("activities"))).select_one("main form")
        reader.post(form["action"], form_values(form), follow=True)
        run_lms_jobs()
        assessment = school.ours.assessments.get()
        school.mark(assessment, school.ada, 7.5, "Bananas")
        reader.post(school.url("preview-release", assessment.pk), follow=True)
        run_lms_jobs()
        form = html(reader.get(school.url("release", assessment.pk))).select("main form")[-1]
        reader.post(form["action"], form_values(form), follow=True)
        run_lms_jobs()
        sent = assessment.releases.get().deliveries.get(state="delivered")
        assert sent.fields["Grade"] == "7.5"
        for name in ("release", "match", "export", "pull-again"):
            assert reader.get(school.url(name, assessment.pk)).status_code == 200
        reader.get(school.url("course"))
        reader.get(school.url("as-student", assessment.pk, sent.pk))

        reader.force_login(User.objects.get(is_staff=True))
        for route in access.FOR_ADMINISTRATORS:
            url = "/" + route.replace("<int:platform_id>", str(school.platform.pk))
            reader.get(url), reader.post(url, follow=True)
    reader.assert_no_faults()


def test_only_languages_with_our_catalogue_are_offered(offered, client, db):
    for asked, given in (("fi, ru;q=0.8", "ru"), ("fi", "en"), ("en-GB, ru;q=0.8", "en")):
        page = client.get("/sign-in", headers={"Accept-Language": asked})
        assert page["Content-Language"] == given
        assert ("Username" in page.text, "Sign in" in page.text) == (given == "en",) * 2


def test_numbers_keep_their_decimal_point(offered):
    template = Template('{{ id }} {{ share }} {{ points|floatformat:2 }} {{ id|floatformat:"0g" }}')
    with translation.override(LANGUAGE):
        shown = template.render(Context({"id": 12345, "share": 0.5, "points": Decimal("7.5")}))
    assert shown == "12345 0.5 7.50 12\N{NO-BREAK SPACE}345"


def test_a_title_stays_text_in_a_translated_sentence(offered, instructor, course):
    assessment = course.assessments.create(title='<i>"100%(count)s"</i>')
    url = reverse("delete-assessment", args=[course.pk, assessment.pk])
    page = html(Proofreader(instructor, []).get(url))
    assert assessment.title in page.h1.text and not page.select("i")


def test_a_document_read_before_has_its_problem_in_the_present_language(offered):
    assert read_document("a.png", as_png()).problem == "It is a picture."
    with translation.override(LANGUAGE):
        assert not faults_in(read_document("a.png", as_png()).problem, [])


def test_a_site_finds_the_catalogue_in_its_home_and_refuses_a_default_without_one(folder):
    def check(language):
        env = {"ESSAYGRADE_HOME": str(folder.parent), "ESSAYGRADE_LANGUAGE": language}
        command = [sys.executable, "-m", "django", "check", "--tag", "translation"]
        command += ["--settings", "essaygrade.settings"]
        return subprocess.run(command, env=os.environ | env, capture_output=True, text=True)

    assert check(LANGUAGE).returncode == 0
    assert "translation.E004" in check("sv").stderr


def test_extracting_again_keeps_the_translations(folder, tmp_path):
    again = shutil.copytree(folder, tmp_path / "locale") / LANGUAGE / "LC_MESSAGES/django.po"
    call_command("translate", LANGUAGE, folder=tmp_path / "locale")
    assert f'msgid "Sign in"\nmsgstr "{in_cyrillic("Sign in")}"' in again.read_text("utf-8")


def test_a_wrong_placeholder_or_language_code_is_refused(folder, tmp_path):
    catalogue = shutil.copytree(folder, tmp_path / "locale") / LANGUAGE / "LC_MESSAGES/django.po"
    with catalogue.open("a") as file:
        file.write('\n#, python-format\nmsgid "%(count)s cats"\nmsgstr "%(cats)s"\n')
    with pytest.raises(CommandError, match="format specification"):
        call_command("translate", LANGUAGE, folder=tmp_path / "locale", compile=True)
    with pytest.raises(CommandError, match="not a language code"):
        call_command("translate", "../fi", folder=tmp_path)
