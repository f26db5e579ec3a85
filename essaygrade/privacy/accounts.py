"""Deleting the LMS accounts that no course needs any more, with their sign-ins."""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db.models import ProtectedError
from django.utils import timezone

from essaygrade.courses import log
from essaygrade.courses.models import Event, Person, User
from lti.models import Grant

_NOTICES = "_messages"


def prune_accounts() -> int:
    """Delete the LMS accounts that are in no course, and return how many.

    A launch leaves one behind if it gives no role, or when the role is later revoked.
    """
    # A launch makes the account a moment before it gives the role.
    settled = User.objects.filter(date_joined__lt=timezone.now() - timedelta(hours=1))
    # A disabled one stays, or its next launch would make a new one that works.
    unused = settled.filter(is_local=False, is_active=True, memberships=None)
    if count := forget_accounts(unused, ()):
        log.record(Event.ACCOUNTS_DELETED, None, None, accounts=count)
    return count


def forget_accounts(users: Collection[User], graders: Collection[User]) -> int:
    """Delete those of the users that nothing needs, and return how many.

    An account stays while a grading history or the log names it as the one who acted. The graders
    lose the notices that wait for their next page, which can name a student.
    """
    unused = User.objects.filter(pk__in=[one.pk for one in users], is_local=False, memberships=None)
    Grant.objects.filter(user__in=unused).delete()
    unused = unused.filter(is_staff=False, is_researcher=False)
    deleted, grading = set(), {str(one.pk) for one in graders}
    for user in unused.exclude(pk__in=Person.objects.exclude(user=None).values("user")):
        with suppress(ProtectedError):
            number = str(user.pk)
            user.delete()
            deleted.add(number)

    SessionStore.clear_expired()
    for session in Session.objects.all():
        held = session.get_decoded()
        if held.get(SESSION_KEY) in deleted:
            session.delete()
        elif held.get(SESSION_KEY) in grading and held.pop(_NOTICES, None):
            Session.objects.filter(pk=session.pk).update(session_data=SessionStore().encode(held))
    return len(deleted)
