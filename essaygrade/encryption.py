"""Encrypting credentials for the database, with a key that the database does not hold."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from essaygrade.courses.api import Refused


class Undecryptable(Refused):
    pass


def encrypt(secret: str) -> str:
    return _fernet().encrypt(secret.encode()).decode()


def decrypt(stored: str) -> str:
    try:
        return _fernet().decrypt(stored).decode()
    except InvalidToken:
        raise Undecryptable(
            _(
                "A stored credential cannot be decrypted, because the site's secret key has "
                "changed. An administrator must restore that key, or enter the credentials and "
                "rotate the keys."
            )
        ) from None


def _fernet() -> Fernet:
    key = salted_hmac("essaygrade.encryption", "", str(settings.SECRET_KEY), algorithm="sha256")
    return Fernet(base64.urlsafe_b64encode(key.digest()))
