"""Which accounts an administrator manages, whether they may sign in, and their site roles."""

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from essaygrade.accounts.models import Link
from essaygrade.core.errors import Refused
from essaygrade.courses import log
from essaygrade.courses.models import Event, Letter, Membership, Role, User


def managed_accounts() -> QuerySet[User]:
    """All but an LMS's students, whom the LMS manages and the log must never name."""
    graders = Membership.objects.exclude(role=Role.STUDENT).values("user")
    special = Q(is_staff=True) | Q(is_researcher=True) | Q(is_active=False)
    return User.objects.filter(Q(is_local=True) | Q(pk__in=graders) | special)


@transaction.atomic
def disable(actor: User | None, user: User) -> None:
    """Shut an account out. Its sign-ins, links and API tokens stay ended if it is enabled again."""
    if user == actor:
        raise Refused(_("You cannot disable your own account. Another administrator can."))
    keep_an_administrator(user)
    active = User.objects.filter(pk=user.pk, is_active=True)
    if active.update(is_active=False, shut_outs=F("shut_outs") + 1):
        end_links_and_tokens(user)
        Letter.objects.filter(user=user).delete()
        log.record(Event.ACCOUNT_DISABLED, actor, None, account=user.pk)


def end_links_and_tokens(user: User) -> None:
    """Those that it made for others too, by which whoever had the account could come back."""
    Link.objects.filter(Q(user=user) | Q(made_by=user)).delete()
    user.api_tokens.all().delete()


@transaction.atomic
def enable(actor: User, user: User) -> None:
    if User.objects.filter(pk=user.pk, is_active=False).update(is_active=True):
        log.record(Event.ACCOUNT_ENABLED, actor, None, account=user.pk)


@transaction.atomic
def set_administrator(actor: User | None, user: User, is_administrator: bool) -> None:
    if not is_administrator:
        keep_an_administrator(user)
        Link.objects.filter(made_by=user, course=None).delete()
    changed = User.objects.filter(pk=user.pk).exclude(is_staff=is_administrator)
    if changed.update(is_staff=is_administrator):
        event = Event.MADE_ADMINISTRATOR if is_administrator else Event.ADMINISTRATOR_REMOVED
        log.record(event, actor, None, account=user.pk)


def keep_an_administrator(leaving: User) -> None:
    """Refuse unless the site can do without this one. Call it in the transaction that ends them."""
    # Locked, or two administrators who remove each other at once would both succeed.
    active = User.objects.select_for_update(no_key=True).filter(is_staff=True, is_active=True)
    administrators = list(active.order_by("pk"))
    able = [one for one in administrators if one.is_local and one.has_usable_password()]
    if leaving in administrators and not set(able) - {leaving}:
        raise Refused(_("The site needs an administrator who can sign in. Appoint another first."))
