"""The Finnish catalogue that ships. A message that it lacks appears in English, and is no fault."""

import ast
import gettext
import re
import shutil
from pathlib import Path

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import translation

import essaygrade
from tests.support.clients.pages import UploadPage, html
from tests.support.samples import classes

CATALOGUE = Path(essaygrade.__file__).parent / "locale/fi/LC_MESSAGES/django.po"
FINNISH = {"Accept-Language": "fi-FI, fi;q=0.9, en;q=0.8"}

_FIELD = re.compile(r'(?m)^(msg\S+) ((?:".*"\n?)+)')
_TAG = re.compile(r"</?[a-z][^>]*>")
_PLACEHOLDER = re.compile(r"%\(\w+\)[sd]|%[sd%]|\{\w*\}")


@pytest.fixture(autouse=True)
def back_to_english():
    yield
    translation.deactivate()


@pytest.fixture(scope="module")
def messages():
    """Each translated form's English and Finnish, under the key that a .mo file gives it."""
    found = {}
    for entry in CATALOGUE.read_text("utf-8").split("\n\n")[1:]:
        fields = {name: ast.literal_eval(f"({text})") for name, text in _FIELD.findall(entry)}
        if not fields or re.search(r"(?m)^#, fuzzy", entry):
            continue
        key = "\x04".join(fields[name] for name in ("msgctxt", "msgid") if name in fields)
        if "msgid_plural" in fields:
            found[key, 0] = fields["msgid"], fields["msgstr[0]"]
            found[key, 1] = fields["msgid_plural"], fields["msgstr[1]"]
        else:
            found[key] = fields["msgid"], fields["msgstr"]
    assert found["Sign in"] == ("Sign in", "Kirjaudu")
    return {key: texts for key, texts in found.items() if texts[1]}


def test_the_compiled_catalogue_is_up_to_date(messages):
    with CATALOGUE.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)._catalog
    del compiled[""]
    written = {key: finnish for key, (_, finnish) in messages.items()}
    assert compiled == written, "Run `make compile-messages LOCALE=fi`."


def test_placeholders_and_tags_agree_and_no_quote_can_end_an_attribute(messages):
    for english, finnish in messages.values():
        for kept in (_PLACEHOLDER, _TAG):
            assert sorted(kept.findall(finnish)) == sorted(kept.findall(english)), finnish
        assert '"' not in _TAG.sub("", finnish)


def test_a_browser_that_asks_for_finnish_gets_it_and_is_told_who_translated(client, db):
    page = html(client.get("/sign-in", headers=FINNISH))
    assert page.html["lang"] == "fi" and "Kirjaudu" in page.main.text
    assert "kielimalli" in page.footer.text

    page = html(client.get("/sign-in", headers={"Accept-Language": "sv, en;q=0.8"}))
    assert page.html["lang"] == "en" and "Sign in" in page.main.text
    assert "language model" not in page.footer.text


def test_a_course_is_in_finnish_but_its_export_is_not(teacher, course):
    table = classes.class_csv(classes.SEASONS, classes.SEASONS_ANSWERS)
    assert UploadPage(teacher, course, table).store()
    page = html(teacher.get(reverse("course", args=[course.pk]), headers=FINNISH))
    assert "vastausta arvioimatta" in page.text

    url = reverse("marks-csv", args=[course.pk, course.assessments.get().pk])
    assert teacher.get(url, headers=FINNISH).getvalue() == teacher.get(url).getvalue() != b""


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs GNU gettext")
def test_a_sites_own_wording_wins_and_ours_fills_the_rest(client, db, settings, tmp_path):
    home, *shipped = settings.LOCALE_PATHS
    assert shipped == [CATALOGUE.parents[2]] and home.name == "locale"
    own = tmp_path / "fi/LC_MESSAGES/django.po"
    own.parent.mkdir(parents=True)
    header = CATALOGUE.read_text("utf-8").partition("\n\n")[0]
    own.write_text(f'{header}\n\nmsgid "Sign in"\nmsgstr "Astu sisään"\n', "utf-8")
    call_command("translate", "fi", folder=tmp_path, compile=True)
    settings.LOCALE_PATHS = [tmp_path, *shipped]

    page = client.get("/sign-in", headers=FINNISH).text
    assert "Astu sisään" in page and "Siirry sisältöön" in page
