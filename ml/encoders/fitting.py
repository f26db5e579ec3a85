"""Encoders that are fitted on a cohort before they encode."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from ml.encoders.base import Encoder


@runtime_checkable
class Fittable(Protocol):
    def fit(self, texts: Sequence[str], language: str | None = None) -> Encoder:
        """A new encoder for this cohort. This one stays as it is, so threads can share it."""


def fit_to(encoder: Encoder, texts: Sequence[str], language: str | None = None) -> Encoder:
    """The encoder for a cohort's texts. One that needs no fitting is returned as it is."""
    return encoder.fit(texts, language) if isinstance(encoder, Fittable) else encoder
