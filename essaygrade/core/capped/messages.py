"""Bytes through a pipe, each lot after its length."""

from typing import IO

_LENGTH_BYTES = 4


def send(pipe: IO[bytes], message: bytes) -> None:
    write(pipe, len(message).to_bytes(_LENGTH_BYTES))
    write(pipe, message)


def write(pipe: IO[bytes], content: bytes) -> None:
    """All of it, since a pipe without a buffer may take only a part."""
    rest = memoryview(content)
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
