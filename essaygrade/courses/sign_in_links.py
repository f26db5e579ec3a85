"""Links that sign a local account in, for whoever can read the terminal that printed them."""

from datetime import timedelta

from django.core import signing
from django.urls import reverse

from essaygrade.courses.models import User

LIFETIME = timedelta(hours=12)
_SALT = "essaygrade.sign-in-link"


def sign_in_path(user: User) -> str:
    # With the name, since after a restore the number can be another account's.
    return reverse("sign-in-link", args=[signing.dumps([user.pk, user.username], salt=_SALT)])


def user_for(token: str) -> User | None:
    try:
        pk, name = signing.loads(token, salt=_SALT, max_age=LIFETIME)
    except (signing.BadSignature, TypeError):
        return None
    return User.objects.filter(pk=pk, username=name, is_active=True, is_local=True).first()
