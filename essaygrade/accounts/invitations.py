"""Inviting someone. Their account is made only when they accept."""

import re
import secrets
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils.text import slugify
from django.utils.translation import gettext as _

from annotation.researchers import set_researcher
from essaygrade.accounts.links import make_link, open_links, use_up, withdraw, working
from essaygrade.accounts.models import Link, Purpose
from essaygrade.accounts.standing import set_administrator
from essaygrade.core.errors import Refused
from essaygrade.core.wording import clean_label
from essaygrade.courses import log, notices
from essaygrade.courses.api import create_local_user, set_role
from essaygrade.courses.models import Course, Event, Role, User

LIFETIME = timedelta(days=7)


def invitations() -> QuerySet[Link]:
    return open_links().filter(purpose=Purpose.INVITATION)


@transaction.atomic
def invite(
    administrator: User,
    username: str,
    name: str = "",
    email: str = "",
    *,
    is_administrator: bool = False,
    is_researcher: bool = False,
) -> str:
    """Invite someone to the site, by email if there is an address. Returns the link's path."""
    if User.objects.filter(username__iexact=username).exists():
        raise Refused(_("There is already an account named “%(name)s”.") % {"name": username})
    if working(invitations().filter(username__iexact=username)):
        raise Refused(
            _("“%(name)s” has already been invited. Withdraw that invitation to make another.")
            % {"name": username}
        )
    roles = {"is_administrator": is_administrator, "is_researcher": is_researcher}
    return _invite(administrator, email, username=username, name=name, **roles)


@transaction.atomic
def invite_assistant(instructor: User, course: Course, name: str, email: str = "") -> str:
    """Like `invite`, but nothing in it depends on which accounts or addresses the site has."""
    if course.is_managed_elsewhere:
        raise Refused(_("This course's graders come from the LMS. Change their roles there."))
    notices.limit_invitations(instructor)
    if email:
        withdraw(instructor, invitations().filter(course=course, email__iexact=email))
    return _invite(instructor, email, username=_fresh_username(name), name=name, course=course)


@transaction.atomic
def accept(link: Link, password: str) -> User:
    """Make the invited account."""
    use_up(link)
    taken = _("The username “%(name)s” has since been taken. Ask for a new invitation.")
    try:
        if User.objects.filter(username__iexact=link.username).exists():
            raise Refused(taken % {"name": link.username})
        user = create_local_user(link.username, password, link.name)
    except IntegrityError:
        raise Refused(taken % {"name": link.username}) from None
    # The link went only there, so having it proves the address.
    user.email = link.email
    user.save(update_fields=["email"])
    _grant(link, user)
    user.refresh_from_db()
    return user


@transaction.atomic
def join(link: Link, user: User) -> None:
    """Accept an invitation to a course with the account that one is signed in to."""
    if refusal := why_not_join(link, user):
        raise Refused(refusal)
    use_up(link)
    _grant(link, user)


def why_not_join(link: Link, user: User) -> str:
    if link.course is None or not user.is_local:
        return _("This invitation makes a new account.")
    if link.course.memberships.filter(user=user).exists():
        return _("You are in this course already. The link still works for the person invited.")
    return ""


def _invite(maker: User, email: str, **account: object) -> str:
    link, path = make_link(
        Purpose.INVITATION, LIFETIME, None, made_by=maker, email=email, **account
    )
    log.record(Event.INVITED, maker, link.course, invitation=link.pk)
    if email:
        names = {"name": clean_label(str(maker)), "course": clean_label(str(link.course))}
        text = (
            _("%(name)s invites you to help grade the course “%(course)s” in essaygrade.")
            if link.course
            else _("%(name)s invites you to make an account in essaygrade.")
        )
        terms = _("The link works once, within %(days)s days.") % {"days": LIFETIME.days}
        paragraphs = [text % names, notices.site_link(path), terms]
        notices.write(email, _("An invitation to essaygrade"), paragraphs, lifetime=LIFETIME)
    return path


def _grant(link: Link, user: User) -> None:
    log.record(Event.INVITATION_ACCEPTED, user, link.course, invitation=link.pk)
    if link.course:
        set_role(link.course, user, Role.ASSISTANT, link.made_by)
    if link.is_administrator:
        set_administrator(link.made_by, user, True)
    if link.is_researcher:
        set_researcher(user, True, link.made_by)


def _fresh_username(name: str) -> str:
    """Always with a random number, since adding one only on a clash would tell of an account."""
    stem = re.sub(r"\W+", ".", slugify(name, allow_unicode=True))[:30].strip(".") or "assistant"
    while True:
        username = User.normalize_username(f"{stem}.{1000 + secrets.randbelow(9000)}")
        if not any(
            model.objects.filter(username__iexact=username).exists() for model in (User, Link)
        ):
            return username
