"""The tool's own signing keys.

The newest key is published but not yet used, so an LMS that caches the set already has it when a
rotation brings it into use. The key before the current one stays published for tokens in flight.
"""

import secrets
from functools import lru_cache
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from essaygrade.core.encryption import Undecryptable, decrypt, encrypt
from lti.models import SigningKey

_PUBLISHED = 3


def public_keyset() -> dict[str, Any]:
    return {"keys": [key.public_key for key in _keys()]}


def current_key() -> SigningKey:
    return _keys()[-2]


def sign(claims: dict[str, Any]) -> str:
    key = current_key()
    private_key = _parsed(decrypt(key.encrypted_private_key))
    return jwt.encode(claims, private_key, "RS256", {"kid": key.public_key["kid"]})


def rotate_keys() -> SigningKey:
    upcoming = _keys()[-1]
    try:
        decrypt(upcoming.encrypted_private_key)
    except Undecryptable:
        _generate()
    _generate()
    SigningKey.objects.filter(pk__lt=_keys()[-_PUBLISHED].pk).delete()
    return current_key()


@lru_cache(maxsize=1)
def _parsed(pem: str) -> Any:
    """Checking a key as it is loaded takes far longer than signing with it."""
    return serialization.load_pem_private_key(pem.encode(), None)


def _keys() -> list[SigningKey]:
    while len(keys := list(SigningKey.objects.all())) < 2:
        _generate()
    return keys


def _generate() -> None:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    numbers = RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)
    public = {name: numbers[name] for name in ("kty", "n", "e")}
    SigningKey.objects.create(
        encrypted_private_key=encrypt(pem.decode()),
        public_key=public | {"kid": secrets.token_hex(10), "alg": "RS256", "use": "sig"},
    )
