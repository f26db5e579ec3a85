"""The steps by which Grade leads through a question, and about how long each takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

# Adults read silently at about 240 words a minute. The rest is for deciding and pressing a key.
_READING = (3.0, 0.25)
_LOOKING_OVER = (1.0, 0.15)


@dataclass(frozen=True)
class Step:
    """One step of a question, as it stands for one grader."""

    key: Literal["set-up", "name", "confirm", "read", "originals", "look-over"]
    title: str
    address: str
    is_done: bool
    left: int = 0
    """How many things it still holds. Zero where they are not counted."""
    seconds: float = 0
    is_estimate: bool = False
    """Whether `left` can rise, or fall by several, as the grader works."""


def seconds_to_read(texts: Iterable[str]) -> float:
    return _seconds(texts, *_READING)


def seconds_to_look_over(texts: Iterable[str]) -> float:
    return _seconds(texts, *_LOOKING_OVER)


def _seconds(texts: Iterable[str], each: float, per_word: float) -> float:
    # Six characters to a word, since some languages put no spaces between them.
    return sum(each + per_word * len(text) / 6 for text in texts)
