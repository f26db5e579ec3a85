"""Links that sign a local account in, for whoever can read the terminal that printed them."""

from datetime import timedelta

from django.core import signing
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from essaygrade.courses.models import User

LIFETIME = timedelta(hours=12)
_SALT = "essaygrade.sign-in-link"


def sign_in_path(user: User, *, once: bool = False) -> str:
    """A link that signs the user in.

    It ends when the password changes or the account is disabled. With `once`, it also ends at the
    next sign-in.
    """
    token = signing.dumps([user.pk, once, _state(user, once)], salt=_SALT)
    return reverse("sign-in-link", args=[token])


def user_for(token: str) -> User | None:
    try:
        pk, once, state = signing.loads(token, salt=_SALT, max_age=LIFETIME)
    except (signing.BadSignature, TypeError, ValueError):
        return None
    user = User.objects.filter(pk=pk, is_active=True, is_local=True).first()
    return user if user and constant_time_compare(state, _state(user, once)) else None


def _state(user: User, once: bool) -> str:
    # With the name, since after a restore the number can be another account's.
    facts = user.username, user.password, user.shut_outs, str(user.last_login) if once else ""
    return salted_hmac(_SALT, repr(facts), algorithm="sha256").hexdigest()[:24]
