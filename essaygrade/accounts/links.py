"""Making, finding and withdrawing the links that work once."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from essaygrade.accounts.models import Link, Purpose
from essaygrade.core.errors import Refused
from essaygrade.courses import log
from essaygrade.courses.models import Event, Role, User


class Unusable(Refused):
    """It gives no reason, since whoever holds the link may not be who it was meant for."""

    def __init__(self) -> None:
        super().__init__(_("This link has been used, has been withdrawn or has expired."))


def make_link(
    purpose: Purpose, lifetime: timedelta, user: User | None = None, **details: Any
) -> tuple[Link, str]:
    """A new link, and its path, which cannot be had again."""
    token = secrets.token_urlsafe(32)
    link = Link.objects.create(
        digest=_digest(token),
        purpose=purpose,
        expires_at=timezone.now() + lifetime,
        user=user,
        user_state=_state(user) if user else "",
        **details,
    )
    return link, reverse("account-link", args=[token])


def open_links() -> QuerySet[Link]:
    links = Link.objects.filter(expires_at__gt=timezone.now())
    return links.select_related("made_by", "user", "course")


def working(links: QuerySet[Link]) -> list[Link]:
    return [link for link in links if _holds(link)]


def find_link(token: str) -> Link:
    for link in working(open_links().filter(digest=_digest(token))):
        return link
    raise Unusable


def use_up(link: Link) -> None:
    """Call it in the transaction that does what the link is for. Of two at once, one is refused."""
    if link.user_id:
        link.user = User.objects.select_for_update(no_key=True).get(pk=link.user_id)
    if not (_holds(link) and open_links().filter(pk=link.pk).delete()[0]):
        raise Unusable


@transaction.atomic
def withdraw(actor: User, links: QuerySet[Link]) -> int:
    """End the links, and return how many there were."""
    found = list(links)
    for link in found:
        if not Link.objects.filter(pk=link.pk).delete()[0]:
            continue
        if link.user_id:
            log.record(Event.RESET_WITHDRAWN, actor, None, account=link.user_id)
        else:
            log.record(Event.INVITATION_WITHDRAWN, actor, link.course, invitation=link.pk)
    return len(found)


def forget_expired() -> None:
    expired = Link.objects.filter(expires_at__lte=timezone.now())
    # Asked first, since even a deletion of nothing takes SQLite's write lock.
    if expired.exists():
        expired.delete()


def _holds(link: Link) -> bool:
    """Whether its account is as it was, and its maker could still make it."""
    user, maker = link.user, link.made_by
    if user and not (user.is_active and user.is_local and link.user_state == _state(user)):
        return False
    if maker is None:
        return True
    if link.course is None:
        return maker.is_active and maker.is_staff
    teaches = link.course.memberships.filter(user=maker, role=Role.INSTRUCTOR).exists()
    return maker.is_active and teaches and not link.course.is_managed_elsewhere


def _state(user: User) -> str:
    facts = user.username, user.password, user.email, user.shut_outs
    return salted_hmac("essaygrade.account-link", repr(facts), algorithm="sha256").hexdigest()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
