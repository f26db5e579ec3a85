"""Encrypting credentials for the database, with a key that the database does not hold."""

import base64
import re

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from essaygrade.core.errors import Refused

# Fernet's version byte and the top of its clock, then at least one block and the signature.
_TOKEN = re.compile(r"gAAAAA[A-Za-z0-9_-]{92,}={0,2}")


class Undecryptable(Refused):
    pass


def encrypt(secret: str, secret_key: str | None = None) -> str:
    """Encrypt a secret. Store the result as a column's whole value, where a restore can find it."""
    return _fernet(secret_key).encrypt(secret.encode()).decode()


def decrypt(stored: str, secret_key: str | None = None) -> str:
    try:
        return _fernet(secret_key).decrypt(stored).decode()
    except InvalidToken:
        raise Undecryptable(
            _(
                "A stored credential cannot be decrypted, because the site's secret key has "
                "changed. An administrator must restore that key, or enter the credentials and "
                "rotate the keys."
            )
        ) from None


def looks_encrypted(text: str) -> bool:
    return _TOKEN.fullmatch(text) is not None


def _fernet(secret_key: str | None) -> Fernet:
    secret_key = secret_key or str(settings.SECRET_KEY)
    # The salt only looks like a module's path. Every stored credential depends on it.
    key = salted_hmac("essaygrade.encryption", "", secret_key, algorithm="sha256")
    return Fernet(base64.urlsafe_b64encode(key.digest()))
