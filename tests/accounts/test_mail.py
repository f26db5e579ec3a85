"""Mail, through a real server."""

import time
from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from essaygrade.accounts import passwords
from essaygrade.accounts.models import Link
from essaygrade.core.mail_server import mail_server
from essaygrade.courses.api import create_course
from essaygrade.courses.models import ConnectionPause, Course, Letter, Role, User
from essaygrade.courses.notices import tell
from essaygrade.jobs.kinds import Queue
from essaygrade.jobs.models import Job
from essaygrade.privacy.retention import set_retention, watch_retention
from tests.accounts.conftest import (
    NEW,
    PASSWORD,
    SITE,
    choose,
    delivered,
    is_signed_in,
    link_in,
    press,
    signs_in,
)
from tests.support.clients.pages import client_for, html, run_queued_jobs, text_of
from tests.support.clients.privacy import command, confirmed
from tests.support.scanning import tables_holding


def note():
    return "A regrade request", "Someone has asked."


def forget(typed, **options):
    return Client(**options).post("/forgot-password", {"username": typed}, follow=True)


def status(admin):
    return text_of(html(admin.get("/status")).select_one("#mail"))


def test_without_a_server_nothing_is_kept_or_offered(admin, tess):
    tell([tess], note, "/")
    assert "Ask the site's administrator" in text_of(html(forget("tess")))
    assert not html(client_for(tess).get("/password")).select("#email")
    assert "No mail server is set" in status(admin)
    assert not Letter.objects.exists() and not Link.objects.exists()


def test_each_is_told_once_at_their_own_or_the_rosters_address(smtp, tess, instructor, course):
    lee, odd = (User.objects.create(username=f"lti:{n}", is_local=False) for n in "12")
    course.people.create(subject="1", user=lee, email="lee@example.edu")
    course.people.create(subject="2", user=odd, email="a@example.edu\r\nBcc: b@example.edu")
    gone = User.objects.create(username="gone", email="gone@example.edu", is_active=False)
    with transaction.atomic():
        tell([tess], note, "/undone")
        transaction.set_rollback(True)
    subject = "Ä\r\nBcc: c@example.edu"
    tell([tess, tess, lee, odd, gone, instructor], lambda: (subject, "<b>Text</b>"), "/courses/1/")
    messages = delivered(smtp)
    assert [one.recipients for one in messages] == [["tess@example.edu"], ["lee@example.edu"]]
    assert messages[0]["Subject"] == "Ä Bcc: c@example.edu"
    assert messages[0].get_content().split() == ["<b>Text</b>", f"{SITE}/courses/1/"]
    assert messages[0].get_content_type() == "text/plain"
    assert delivered(smtp) == []
    assert set(Letter.objects.values_list("address", "user", "text")) == {("", None, "")}


def test_a_silent_server_delays_nobody_and_the_mail_goes_later(smtp, tess, admin, settings):
    smtp.is_silent, began = True, time.monotonic()
    assert forget("tess").status_code == 200
    tell([tess], note, "/")
    assert time.monotonic() - began < settings.EMAIL_TIMEOUT / 2
    settings.EMAIL_TIMEOUT = 0.2
    assert delivered(smtp) == []
    assert Job.objects.get().queue == Queue.MAIL
    assert "timed out" in status(admin) and "2 messages are waiting" in status(admin)
    smtp.is_silent, settings.EMAIL_TIMEOUT = False, 15
    assert delivered(smtp) == []
    Letter.objects.update(due_at=timezone.now())
    assert len(delivered(smtp)) == 2
    assert "accepted the last message" in status(admin)


def test_a_refused_address_holds_up_no_other_and_is_not_shown(smtp, admin, tess, caplog):
    smtp.refusals = {"busy@example.edu": 450, "gone@example.edu": 550}
    others = [User.objects.create(username=one, email=one) for one in smtp.refusals]
    tell([others[0], tess, others[1]], note, "/")
    assert [one["To"] for one in delivered(smtp)] == ["tess@example.edu"]
    shown = status(admin)
    assert "code 550" in shown and "1 message is waiting" in shown and "1 recent message" in shown
    assert "gone@" not in shown + caplog.text
    Letter.objects.update(expires_at=timezone.now())
    assert delivered(smtp) == [] and "2 recent messages" in status(admin)


def test_nothing_goes_while_the_connections_are_paused(smtp, admin, tess):
    ConnectionPause.objects.create()
    tell([tess], note, "/")
    assert "paused" in admin.post("/status/mail", {"address": "a@example.edu"}, follow=True).text
    assert delivered(smtp) == []
    press(admin, "/status", "#paused")
    assert len(delivered(smtp)) == 1


@pytest.mark.parametrize("throughout", [False, True], ids=["smtp", "smtps"])
def test_the_test_message_goes_only_over_trusted_tls(
    smtp, admin, settings, tmp_path, monkeypatch, throughout
):
    def tried():
        press(admin, "/status", "#test-mail", address="root@example.edu")
        assert "Sending" in status(admin)
        return delivered(smtp)

    monkeypatch.delenv("REQUESTS_CA_BUNDLE", raising=False)
    settings.EMAIL_USE_TLS, settings.EMAIL_USE_SSL = not throughout, throughout
    settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "site", "wrong"
    assert tried() == [] and "failed" in status(admin)
    certificate = smtp.use_tls(tmp_path)
    smtp.password, smtp.tls_throughout = "secret", throughout
    assert tried() == [] and "certificate verify failed" in status(admin)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    assert tried() == [] and "Wrong password" in status(admin)
    settings.EMAIL_HOST_PASSWORD = "secret"
    assert [one.was_encrypted for one in tried()] == [True] * 4


def test_the_setting(monkeypatch):
    def read(url, site=SITE):
        monkeypatch.setenv("ESSAYGRADE_MAIL_URL", url)
        return mail_server(site)

    monkeypatch.delenv("ESSAYGRADE_MAIL_FROM", raising=False)
    sender = "essaygrade@grade.example.edu"
    assert read("smtp://a%40b:p%2Fw@mx") == ("mx", 587, "a@b", "p/w", True, False, sender)
    assert read("smtps://mx") == ("mx", 465, "", "", False, True, sender)
    assert read("smtp+plain://mx:2525") == ("mx", 2525, "", "", False, False, sender)
    assert not read("").host
    for wrong in (
        "mx",
        "http://mx:25",
        "smtp://a:hush/@mx",
        "smtp://mx:x",
        "smtp+plain://a:hush@mx",
    ):
        with pytest.raises(ImproperlyConfigured, match="ESSAYGRADE_MAIL_URL") as error:
            read(wrong)
        assert "hush" not in str(error.value)
    with pytest.raises(ImproperlyConfigured, match="needs ESSAYGRADE_URL"):
        read("smtp://mx", site="")


def test_a_forgotten_password_is_reset_and_no_account_is_revealed(smtp, tess, instructor):
    User.objects.create(username="lti:1", email="lee@example.edu", is_local=False)
    User.objects.create(username="gone", email="gone@example.edu", is_active=False)
    elsewhere, typed = client_for(tess), ("nobody", "instructor", "lee@example.edu", "gone", "tess")
    replies = [forget(one, SERVER_NAME="localhost") for one in (*typed, "TESS@example.edu")]
    assert len({(one.status_code, text_of(html(one))) for one in replies}) == 1
    waiting = str(list(Letter.objects.values()))
    first, second = map(link_in, delivered(smtp))
    assert first not in waiting

    choose(first)
    assert signs_in("tess", NEW) and not is_signed_in(elsewhere)
    assert choose(second, "yet another password").status_code == 410
    assert [one["Subject"] for one in delivered(smtp)] == ["Your password has been changed"]


def test_asking_for_resets_is_limited_and_locks_nobody_out(smtp, tess):
    for typed in ("tess", "nobody"):
        assert [forget(typed).status_code for _ in range(6)] == [200] * 5 + [429]
    assert forget("tess", REMOTE_ADDR="192.0.2.7").status_code == 200
    assert len(delivered(smtp)) == passwords.MOST_AN_HOUR
    assert signs_in("tess", PASSWORD)


def test_an_administrators_links_are_emailed_and_not_shown(smtp, admin, tess):
    invited = {"name": "Rita", "username": "rita", "email": "rita@example.edu"}
    replies = [
        press(admin, "/accounts/invite", "main form", **invited),
        press(admin, reverse("account", args=[tess.pk]), "#reset", by_mail="on"),
    ]
    assert all("being emailed" in one.text and "/link/" not in one.text for one in replies)
    for message in delivered(smtp):
        choose(link_in(message))
    assert signs_in("tess", NEW) and signs_in("rita", NEW)
    assert User.objects.get(username="rita").email == "rita@example.edu"


def test_a_new_address_needs_the_password_and_its_own_confirmation(smtp, tess, teacher):
    own, asked = client_for(tess), {"email": "new@example.edu", "password": PASSWORD}
    assert (
        "not your password" in press(own, "/password", "#email", **asked | {"password": "x"}).text
    )
    press(own, "/password", "#email", **asked)
    (message,) = delivered(smtp)
    link = link_in(message)
    assert message.recipients == ["new@example.edu"]
    assert Client().post(link).url.startswith("/sign-in")
    assert "another account" in teacher.post(link).text
    assert User.objects.get(pk=tess.pk).email == "tess@example.edu"
    press(own, link, "main form")
    assert User.objects.get(pk=tess.pk).email == "new@example.edu"
    assert [one.recipients for one in delivered(smtp)] == [["tess@example.edu"]]
    press(own, "/password", "#email", email="", password=PASSWORD)
    assert User.objects.get(pk=tess.pk).email == ""


def test_retention_tells_before_and_after_it_deletes(smtp, root):
    User.objects.update(email="root@example.edu")
    lee = User.objects.create(username="lti:1", is_local=False)
    create_course("History", lee).people.create(subject="1", user=lee, email="lee@example.edu")
    create_course("Orphan")
    Course.objects.update(created_at=timezone.now() - timedelta(days=400))

    def told():
        Job.objects.filter(state="done").delete()
        watch_retention()
        run_queued_jobs()
        return {(one["To"], one["Subject"]) for one in delivered(smtp)}

    set_retention(root, 12)
    date = f"{timezone.now() + timedelta(days=60):%Y-%m-%d}"
    readers = {"lee@example.edu": "History", "root@example.edu": "Orphan"}
    assert told() == {(to, f"“{it}” will be deleted on {date}") for to, it in readers.items()}
    assert told() == set()
    Course.objects.update(expires_at=timezone.now())
    assert told() == {(to, f"“{it}” has been deleted") for to, it in readers.items()}
    assert not Course.objects.exists() and tables_holding("lee@example.edu") == set()


def test_erasing_a_student_takes_their_waiting_mail(smtp, course):
    ada = User.objects.create(username="lti:1", is_local=False)
    details = {
        "subject": "1",
        "name": "Ada Quill",
        "email": "aq77@example.edu",
        "role": Role.STUDENT,
    }
    person = course.people.create(user=ada, **details)
    tell([ada], note, "/")
    assert Letter.objects.exists()
    command("erase", *confirmed(f"person-{person.pk}"))
    assert tables_holding("aq77") == set() and delivered(smtp) == []
