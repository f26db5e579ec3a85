"""One line of a connection check."""

from collections.abc import Callable
from dataclasses import dataclass

from essaygrade.core.errors import Refused


@dataclass(frozen=True)
class Finding:
    subject: str
    works: bool | None
    """None if it could not be tried."""
    detail: str


def attempt(subject: str, probe: Callable[[], str], remedy: str = "") -> Finding:
    """The finding of one probe, which says what it found or raises Refused."""
    try:
        return Finding(subject, True, probe())
    except Refused as refusal:
        return Finding(subject, False, f"{refusal} {remedy}".strip())
