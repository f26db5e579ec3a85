"""The manual as the site serves it, and the pages' links into it."""

from pkgutil import resolve_name
from urllib.parse import urldefrag, urljoin

import pytest
from django.conf import settings
from django.urls import reverse

from essaygrade.courses.api import set_role
from essaygrade.courses.models import Role, User
from essaygrade.manual.topics import TOPICS
from tests.support.clients.pages import client_for, html, question_url

PAGES = sorted(str(one.relative_to(settings.MANUAL)) for one in settings.MANUAL.rglob("*.md"))


def followed(client, address):
    """The heading that a link leads to, or the picture."""
    path, heading = urldefrag(address)
    reply = client.get(path)
    assert reply.status_code == 200, address
    if path.endswith(".png"):
        return reply.content.startswith(b"\x89PNG")
    page = html(reply).article
    return (page.find(id=heading) if heading else page.h1).text


@pytest.mark.parametrize("name", PAGES)
def test_every_link_in_a_page_leads_somewhere_without_signing_in(db, client, name):
    address = reverse("help", args=[name])
    page = html(client.get(address)).article
    assert not page.select("[style]"), "The content security policy would stop it."
    for link in page.select("a, img"):
        if "://" not in (target := link.get("href") or link["src"]):
            assert followed(client, urljoin(address, target))


def test_every_topic_joins_a_view_to_a_heading(db, client):
    for view, topic in TOPICS.items():
        assert resolve_name(view) and followed(client, f"/help/{topic}")


def test_a_page_links_to_its_own_help(teacher, course, quiz, essay):
    def help_of(address):
        return urldefrag(html(teacher.get(address)).select_one("a.help")["href"]).url

    assert help_of(reverse("course", args=[course.pk])) == "/help/index.md"
    assert help_of(reverse("upload", args=[course.pk])) == "/help/teachers/uploading.md"
    assert help_of(question_url("question", quiz)) == "/help/teachers/short-answers.md"
    assert help_of(question_url("question", essay)) == "/help/teachers/essays.md"
    assert help_of(question_url("question-settings", essay)) == "/help/teachers/grading.md"


def test_a_students_page_does_not_offer_the_graders_manual(course):
    set_role(course, student := User.objects.create(username="student"), Role.STUDENT)
    page = html(client_for(student).get(reverse("course", args=[course.pk])))
    assert page.select_one(".brand") and not page.select("a.help")


@pytest.mark.parametrize("name", ["../README.md", "teachers", "none.md", "%00.md"])
def test_nothing_but_the_manual_is_served(db, client, name):
    assert client.get(f"/help/{name}").status_code == 404


def test_the_manual_stays_short():
    words = sum(len((settings.MANUAL / name).read_text("utf-8").split()) for name in PAGES)
    assert words <= 18_000
