"""A file to read, on the disk or not."""

from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class InMemory:
    """A file held in memory, for an upload that must leave no temporary file behind."""

    name: str
    content: bytes = field(repr=False)

    def __str__(self) -> str:
        return self.name

    def open(self, mode: Literal["rb"]) -> BytesIO:
        return BytesIO(self.content)

    def read_bytes(self) -> bytes:
        return self.content


File = Path | InMemory
