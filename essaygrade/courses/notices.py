"""Telling people of something by email, where the site has a mail server.

A letter is only stored here, with the change that it tells of. A job of the accounts app sends it,
so the mail server can neither fail nor delay that change.
"""

from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from essaygrade.core.encryption import encrypt
from essaygrade.core.errors import Refused
from essaygrade.core.wording import clean_label
from essaygrade.courses.models import ConnectionPause, Event, Letter, LogEntry, Person, User

INVITATIONS_A_DAY = 40
_LIFETIME = timedelta(days=3)


def has_mail() -> bool:
    return bool(settings.EMAIL_HOST)


def can_mail_now() -> bool:
    return has_mail() and not ConnectionPause.objects.exists()


def limit_invitations(inviter: User) -> None:
    """An invitation carries its writer's words to any address, so it must not become bulk mail."""
    today = LogEntry.objects.filter(at__gt=timezone.now() - timedelta(days=1), actor=inviter)
    if (
        today.filter(event__in=(Event.INVITED, Event.ANNOTATOR_INVITED)).count()
        >= INVITATIONS_A_DAY
    ):
        raise Refused(_("You can make %(most)s invitations a day.") % {"most": INVITATIONS_A_DAY})


def tell(people: Iterable[User], wording: Callable[[], tuple[str, str]], path: str) -> None:
    """Send each a subject and a text, with a link to `path`, once the transaction has committed.

    `wording` is called in each reader's language. It holds no student's name, work or mark.
    """
    for user in dict.fromkeys(people) if has_mail() else ():
        if user.is_active and (address := address_of(user)):
            with translation.override(language_of(user)):
                subject, text = wording()
                parts = [text, site_link(path)]
                if not user.is_local:
                    parts.append(_("To sign in, open essaygrade from your course in the LMS."))
                write(address, subject, parts, user=user)


def tell_of_new_password(user: User) -> None:
    def wording() -> tuple[str, str]:
        text = _(
            "The password of your account “%(name)s” has been changed. If you did not change it, "
            "tell the site's administrator."
        )
        return _("Your password has been changed"), text % {"name": user.username}

    tell([user], wording, reverse("sign-in"))


def write(
    address: str,
    subject: str,
    paragraphs: Iterable[str],
    *,
    user: User | None = None,
    lifetime: timedelta = _LIFETIME,
) -> None:
    """Store a letter to be sent. It is encrypted, since a link in it can open an account."""
    text = clean_label(subject)[:200] + "\n" + "\n\n".join(paragraphs) + "\n"
    now = timezone.now()
    Letter.objects.create(
        address=address, user=user, text=encrypt(text), due_at=now, expires_at=now + lifetime
    )


def site_link(path: str) -> str:
    """From the settings, since a request's Host header is its sender's to choose."""
    return f"{settings.SITE_URL}{path}"


def address_of(user: User) -> str:
    """A local account's own address, or the one on an LMS's roster. Empty if there is none."""
    listed = Person.objects.filter(user=user).order_by("-pk").values_list("email", flat=True)
    return next(filter(_is_address, [user.email] if user.is_local else listed), "")


def language_of(user: User) -> str:
    return user.language if user.language in dict(settings.LANGUAGES) else settings.LANGUAGE_CODE


def remember_language(user: User, request: HttpRequest | None, **_signal: Any) -> None:
    language = getattr(request, "LANGUAGE_CODE", user.language)
    if language != user.language:
        user.language = language
        user.save(update_fields=["language"])


def _is_address(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    return True
