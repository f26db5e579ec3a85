"""Choosing what makes a class's texts alike: their meaning, their terms, or both.

A space is built from its state alone, so a stored state gives the very space that was fitted.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

from ml.encoders.base import Encoder, SpaceState, Vectors
from ml.encoders.blend import BlendedSpace
from ml.encoders.terms import TermSpace

BOTH, MEANING, TERMS = "both", "meaning", "terms"
# How much higher the cosine of two texts that make one point is than under BOTH.
LIKENESS = {BOTH: 0.0, MEANING: 0.12, TERMS: -0.08}


class Space(Protocol):
    def encode(self, texts: Sequence[str]) -> Vectors: ...


def check_choices(matching: str, fineness: int) -> None:
    if matching not in (BOTH, MEANING, TERMS):
        raise ValueError(f"matching is {BOTH!r}, {MEANING!r} or {TERMS!r}, not {matching!r}")
    if not -2 <= fineness <= 2:
        raise ValueError(f"fineness lies between -2 and 2, not {fineness}")


def fit_class_space(
    matching: str, texts: Sequence[str], language: str, *, wording_share: float, dimensions: int
) -> SpaceState:
    """The state that `class_space` needs. Matching by meaning has nothing to learn."""
    if matching == TERMS:
        return TermSpace.fit(texts, language)
    if matching == MEANING:
        return {}
    return BlendedSpace.fit(texts, wording_share=wording_share, dimensions=dimensions)


def class_space(
    matching: str, encoder: Callable[[], Encoder], language: str, state: SpaceState
) -> Space:
    """The space of a fitted state. Matching by terms does not call `encoder`."""
    if matching == TERMS:
        return TermSpace(language, state)
    return encoder() if matching == MEANING else BlendedSpace(encoder(), state)
