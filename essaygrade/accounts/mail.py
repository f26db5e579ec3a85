"""The job that sends the stored letters. In its own queue, a slow server delays nothing else."""

import logging
import os
import smtplib
import ssl
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from email.utils import make_msgid
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from essaygrade.accounts.job_kinds import MAIL_JOB
from essaygrade.core.encryption import Undecryptable, decrypt
from essaygrade.core.errors import Refused
from essaygrade.core.wording import clean_label
from essaygrade.courses import notices
from essaygrade.courses.models import Letter
from essaygrade.jobs.api import enqueue
from essaygrade.jobs.tasks import Run

_SITE = 0
_LONGEST_WAIT = timedelta(hours=1)
_REMEMBERED = timedelta(days=7)
_FINISHED = {"due_at": None, "address": "", "user": None, "text": ""}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class MailState:
    server: str
    sender: str
    waiting: int
    is_sending: bool
    last: Letter | None
    """The one that was tried last."""
    given_up: int


def mail_state() -> MailState | None:
    if not notices.has_mail():
        return None
    return MailState(
        server=f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}",
        sender=settings.DEFAULT_FROM_EMAIL,
        waiting=Letter.objects.exclude(due_at=None).count(),
        is_sending=notices.can_mail_now() and _due().exists(),
        last=Letter.objects.exclude(tried_at=None).order_by("tried_at").last(),
        given_up=Letter.objects.filter(due_at=None).exclude(error="").count(),
    )


@transaction.atomic
def send_test(address: str) -> None:
    """Send a message as any other is sent, by a worker. Waiting letters are tried again too."""
    if not notices.can_mail_now():
        raise Refused(_("No mail server is set, or the site's connections are paused."))
    Letter.objects.exclude(due_at=None).update(due_at=timezone.now())
    paragraphs = [_("This site can send mail."), notices.site_link(reverse("status"))]
    subject, lifetime = _("A test message from essaygrade"), timedelta(minutes=10)
    notices.write(address, subject, paragraphs, lifetime=lifetime)
    watch_letters()


def watch_letters() -> None:
    now = timezone.now()
    late = Letter.objects.filter(expires_at__lte=now).exclude(due_at=None)
    if late.exists():
        late.filter(error="").update(error=_("It waited too long."))
        late.update(**_FINISHED)
    old = Letter.objects.filter(expires_at__lt=now - _REMEMBERED)
    if old.exists():
        old.delete()
    if notices.can_mail_now() and _due().exists():
        enqueue(None, MAIL_JOB, _SITE)


def send_letters(run: Run) -> None:
    """The job. If its worker is killed, the one letter that was being sent may be sent twice."""
    run.forget_earlier_jobs()
    server = EmailBackend()
    try:
        while notices.can_mail_now() and (letter := _due().order_by("pk").first()):
            run.report(_("Sending mail"), 0)
            _send(server, letter)
    finally:
        _close(server)


def _due() -> QuerySet[Letter]:
    now = timezone.now()
    return Letter.objects.filter(due_at__lte=now, expires_at__gt=now)


def _send(server: EmailBackend, letter: Letter) -> None:
    try:
        if server.connection is None:
            # The same private authority as for the site's other connections.
            authority = os.environ.get("REQUESTS_CA_BUNDLE") or None
            server.ssl_context = ssl.create_default_context(cafile=authority)
            server.open()
    except (OSError, ValueError) as error:
        _close(server)
        # Each would wait for the same timeout.
        for one in _due():
            _failed(one, clean_label(str(error))[:300] or type(error).__name__, is_final=False)
        return
    try:
        server.send_messages([_message(letter)])
    except (OSError, ValueError, Undecryptable) as error:
        _close(server)
        _failed(letter, *_explained(error))
    else:
        Letter.objects.filter(pk=letter.pk).update(tried_at=timezone.now(), error="", **_FINISHED)


def _message(letter: Letter) -> EmailMessage:
    subject, _break, body = decrypt(letter.text).partition("\n")
    headers = {
        "Auto-Submitted": "auto-generated",
        "Message-ID": make_msgid(domain=urlsplit(settings.SITE_URL).hostname),
    }
    return EmailMessage(subject, body, to=[letter.address], headers=headers)


def _explained(error: Exception) -> tuple[str, bool]:
    """The reason, and whether it is final. The server's own words can name a student."""
    code = getattr(error, "smtp_code", None)
    if isinstance(error, smtplib.SMTPSenderRefused):
        return _("The server refused the sender, with code %(code)s.") % {"code": code}, False
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code = min(one[0] for one in error.recipients.values())
    if code:
        reason = _("The server refused the message or its address, with code %(code)s.")
        return reason % {"code": code}, code >= 500
    if isinstance(error, OSError):
        return _("The connection broke or timed out."), False
    return _("The message could not be read, or its address is not valid."), True


def _failed(letter: Letter, reason: str, is_final: bool) -> None:
    logger.warning("Letter %s was not sent: %s", letter.pk, reason)
    now, wait = timezone.now(), min(timedelta(minutes=2 ** min(letter.attempts, 10)), _LONGEST_WAIT)
    Letter.objects.filter(pk=letter.pk).update(
        tried_at=now,
        attempts=letter.attempts + 1,
        error=reason,
        **(_FINISHED if is_final else {"due_at": now + wait}),
    )


def _close(server: EmailBackend) -> None:
    with suppress(OSError):
        server.close()
