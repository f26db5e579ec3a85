"""Resetting a password by a link, and the email address that such links go to."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from essaygrade.accounts.links import make_link, open_links, use_up, withdraw
from essaygrade.accounts.models import Link, Purpose
from essaygrade.accounts.standing import end_links_and_tokens, keep_an_administrator
from essaygrade.core.errors import Refused
from essaygrade.courses import log, notices
from essaygrade.courses.models import Event, User

OFFERED_FOR = timedelta(hours=24)
ASKED_FOR = timedelta(hours=1)
MOST_AN_HOUR = 3


def resets_of(user: User) -> QuerySet[Link]:
    return open_links().filter(purpose=Purpose.RESET, user=user)


@transaction.atomic
def offer_reset(administrator: User, user: User, *, by_mail: bool, end_password: bool) -> str:
    """Make a link in place of any earlier one, and return its path."""
    if end_password:
        if user == administrator:
            raise Refused(_("You cannot end your own password. Change it under Your account."))
        keep_an_administrator(user)
    user = _locked(user)
    if not user.is_local:
        raise Refused(_("An LMS signs this person in, so they have no password here."))
    if not user.is_active:
        raise Refused(_("This account is disabled. Enable it first."))
    if by_mail and not (user.email and notices.can_mail_now()):
        raise Refused(_("The link cannot be emailed to this account. Have it shown instead."))
    withdraw(administrator, resets_of(user))
    if end_password:
        user.set_unusable_password()
        user.save(update_fields=["password"])
        end_links_and_tokens(user)
        log.record(Event.PASSWORD_ENDED, administrator, None, account=user.pk)
    email = user.email if by_mail else ""
    _link, path = make_link(Purpose.RESET, OFFERED_FOR, user, made_by=administrator, email=email)
    log.record(Event.RESET_OFFERED, administrator, None, account=user.pk)
    if by_mail:
        with translation.override(notices.language_of(user)):
            terms = _("The site's administrator made this link. It works once, within 24 hours.")
            _mail_reset(user, path, terms, OFFERED_FOR)
    return path


@transaction.atomic
def ask_for_reset(typed: str) -> None:
    """Email a link to each account with that username or address. The asker learns nothing."""
    named = Q(username=User.normalize_username(typed)) | Q(email__iexact=typed)
    reachable = User.objects.filter(named, is_local=True, is_active=True).exclude(email="")
    for user in reachable.select_for_update(no_key=True).order_by("pk"):
        # Earlier links go on working, or a stranger could end them by asking again.
        if resets_of(user).filter(made_by=None).count() >= MOST_AN_HOUR:
            continue
        _link, path = make_link(Purpose.RESET, ASKED_FOR, user, email=user.email)
        log.record(Event.RESET_ASKED, None, None, account=user.pk)
        with translation.override(notices.language_of(user)):
            terms = _("It works once, within an hour. If you did not ask for it, ignore this.")
            _mail_reset(user, path, terms, ASKED_FOR)


@transaction.atomic
def reset(link: Link, password: str) -> User:
    """Set the password. That ends the account's sign-ins and its other links."""
    use_up(link)
    user = link.user
    assert user
    user.set_password(password)
    user.save(update_fields=["password"])
    user.links.all().delete()
    log.record(Event.PASSWORD_CHANGED, user, None)
    notices.tell_of_new_password(user)
    return user


@transaction.atomic
def ask_for_address(user: User, email: str) -> None:
    """Email a link that confirms the address. Until it is used, the old address holds."""
    user = _locked(user)
    if open_links().filter(purpose=Purpose.EMAIL, user=user).count() >= MOST_AN_HOUR:
        raise Refused(_("Several links have been sent already. Try again in an hour."))
    _link, path = make_link(Purpose.EMAIL, ASKED_FOR, user, email=email)
    paragraphs = [
        _("Open this link to use this address for the account “%(name)s”.")
        % {"name": user.username},
        notices.site_link(path),
        _("It works once, within an hour. If you did not ask for it, ignore this."),
    ]
    notices.write(email, _("Confirm your email address"), paragraphs, user=user, lifetime=ASKED_FOR)


@transaction.atomic
def confirm_address(link: Link) -> None:
    use_up(link)
    assert link.user
    set_address(link.user, link.email)


@transaction.atomic
def set_address(user: User, email: str) -> None:
    """Change or, with an empty one, remove the address. The old one is told."""

    def wording() -> tuple[str, str]:
        text = _(
            "Mail for your account “%(name)s” no longer comes to this address. If you did not "
            "change that, tell the site's administrator."
        )
        return _("Your email address has been changed"), text % {"name": user.username}

    if email != user.email:
        notices.tell([user], wording, reverse("password"))
        user.email = email
        user.save(update_fields=["email"])
        user.links.all().delete()
        log.record(Event.EMAIL_CHANGED, user, None)


def _locked(user: User) -> User:
    return User.objects.select_for_update(no_key=True).get(pk=user.pk)


def _mail_reset(user: User, path: str, terms: str, lifetime: timedelta) -> None:
    text = _("Open this link to choose a new password for the account “%(name)s”.")
    paragraphs = [text % {"name": user.username}, notices.site_link(path), terms]
    notices.write(user.email, _("Choose a new password"), paragraphs, user=user, lifetime=lifetime)
