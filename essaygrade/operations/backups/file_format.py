"""The file's outside: a header, then gzip inside Cobblestone-128 (c2sp.org/chunked-encryption)."""

import gzip
import hmac
import io
import re
import secrets
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from cryptography.cobblestone import Cobblestone128Decryptor, Cobblestone128Encryptor
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from essaygrade.core.errors import Refused

FORMAT = 1
_MAGIC = b"essaygrade backup "
_PART = 16
"""The length of the salt, of the key, and of the check that tells a wrong passphrase."""
_BLOCK = 1 << 18
_DAMAGED = "The backup is damaged: it was cut short or altered after it was made."


def is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


@contextmanager
def encrypting(file: IO[bytes], passphrase: str) -> Iterator[IO[bytes]]:
    """A stream that compresses and encrypts into the file.

    After an exception the file has no last chunk, and so can never be taken for whole.
    """
    salt = secrets.token_bytes(_PART)
    key, check = _derive(passphrase, salt)
    header = b"%s%d\n%s%s" % (_MAGIC, FORMAT, salt, check)
    file.write(header + _checksum(header))
    encryptor = Cobblestone128Encryptor(key, header)

    class Encrypting(io.RawIOBase):
        def write(self, data: Any) -> int:
            file.write(encryptor.update(data))
            return len(data)

    # Most of the bytes are vectors, on which a higher level gains little.
    with gzip.GzipFile("", "wb", compresslevel=1, fileobj=Encrypting()) as packed:
        yield packed  # type: ignore[misc]
    file.write(encryptor.finalize())


class EncryptedBackup:
    """An open backup file whose passphrase is right."""

    def __init__(self, file: IO[bytes], passphrase: str) -> None:
        first_line = file.readline(100)
        if not (found := re.fullmatch(_MAGIC + rb"(\d+)\n", first_line)):
            raise Refused("This file is not an essaygrade backup.")
        if int(found[1]) > FORMAT:
            raise Refused(
                f"This backup has format {int(found[1])}, and this release reads up to format "
                f"{FORMAT}. Install a newer essaygrade."
            )
        salt, check = file.read(_PART), file.read(_PART)
        self._header = first_line + salt + check
        if file.read(4) != _checksum(self._header):
            raise Refused(_DAMAGED)
        self._key, expected = _derive(passphrase, salt)
        if not hmac.compare_digest(check, expected):
            raise Refused("The passphrase is wrong.")
        self._file, self._start = file, file.tell()

    def verify(self) -> None:
        for _block in self._blocks():
            pass

    def lines(self) -> Iterator[bytes]:
        with gzip.GzipFile(mode="rb", fileobj=_Joined(self._blocks())) as unpacked:
            yield from unpacked

    def _blocks(self) -> Iterator[bytes]:
        self._file.seek(self._start)
        decryptor = Cobblestone128Decryptor(self._key, self._header)
        try:
            while block := self._file.read(_BLOCK):
                yield decryptor.update(block)
            yield decryptor.finalize()
        except InvalidTag:
            raise Refused(_DAMAGED) from None


class _Joined(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._left = filter(None, blocks), memoryview(b"")

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


def _derive(passphrase: str, salt: bytes) -> tuple[bytes, bytes]:
    # RFC 9106's second recommended setting. It is part of the format.
    argon = Argon2id(salt=salt, length=2 * _PART, iterations=3, lanes=4, memory_cost=64 * 1024)
    # Keyboards differ in how they spell "ä".
    both = argon.derive(unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape"))
    return both[:_PART], both[_PART:]


def _checksum(header: bytes) -> bytes:
    """Without it, a damaged header would be reported as a wrong passphrase."""
    return zlib.crc32(header).to_bytes(4)
