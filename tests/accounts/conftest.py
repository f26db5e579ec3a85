import re

import pytest
from django.test import Client

from essaygrade.accounts.mail import watch_letters
from essaygrade.courses.api import create_local_user
from essaygrade.jobs.models import Job, State
from essaygrade.jobs.tasks import run_job
from tests.support.clients.pages import client_for, form_values, html
from tests.support.smtp import mail_server

PASSWORD, NEW = "correct horse battery", "a quite different one"
SITE = "https://grade.example.edu"


@pytest.fixture
def root(db):
    return create_local_user("root", PASSWORD, "Rosa Root", is_administrator=True)


@pytest.fixture
def admin(root):
    """The administrator's browser."""
    return client_for(root)


@pytest.fixture
def tess(db):
    user = create_local_user("tess", PASSWORD, "Tess Teacher")
    user.email = "tess@example.edu"
    user.save()
    return user


@pytest.fixture
def smtp(settings, db):
    with mail_server() as server:
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        settings.SITE_URL, settings.DEFAULT_FROM_EMAIL = SITE, "essaygrade@grade.example.edu"
        yield server


def delivered(smtp):
    """Do the worker's round, and take what has arrived."""
    watch_letters()
    for job in Job.objects.filter(kind="mail", state=State.QUEUED):
        run_job(job.pk)
    assert not Job.objects.filter(kind="mail", state=State.FAILED)
    messages, smtp.messages = smtp.messages, []
    return messages


def link_in(message):
    return re.search(rf"(?m)^{SITE}(/link/\S+)", message.get_content())[1]


def press(client, url, selector, **changes):
    """Submit a page's form."""
    form = html(client.get(url)).select_one(selector)
    return client.post(form.get("action", url), form_values(form) | changes, follow=True)


def shown_link(reply):
    return re.search("/link/.*", html(reply).select_one("#link")["value"])[0]


def choose(link, password=NEW, client=None):
    form = {"new_password1": password, "new_password2": password}
    return (client or Client()).post(link, form, follow=True)


def signs_in(username, password):
    return (
        Client().post("/sign-in", {"username": username, "password": password}).status_code == 302
    )


def is_signed_in(client):
    return not client.get("/", follow=True).request["PATH_INFO"].startswith("/sign-in")
