"""Bytes through a pipe, each lot after its length."""

from typing import IO

_LENGTH_BYTES = 4


def send(pipe: IO[bytes], message: bytes) -> None:
    for part in (len(message).to_bytes(_LENGTH_BYTES), message):
        rest = memoryview(part)
        while rest:
            rest = rest[pipe.write(rest) :]


def receive(pipe: IO[bytes]) -> bytes:
    return _read(pipe, int.from_bytes(_read(pipe, _LENGTH_BYTES)))


def _read(pipe: IO[bytes], length: int) -> bytes:
    parts = []
    while length:
        if not (part := pipe.read(min(length, 2**16))):
            raise EOFError
        parts.append(part)
        length -= len(part)
    return b"".join(parts)
