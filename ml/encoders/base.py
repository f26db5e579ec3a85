"""What every encoder offers."""

import hashlib
from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Scores = NDArray[np.float64]
Numbers = NDArray[np.int_]
SpaceState = dict[str, Any]
"""All that a space has learnt from a class: NumPy arrays and lists of strings, by name."""


class EncoderUnavailable(Exception):
    pass


class Encoder(Protocol):
    name: str
    revision: str
    """Changes whenever the vectors would, beyond rounding, so stored ones are never mixed up."""

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Unit rows of shape (texts, width)."""


def unit_rows(rows: NDArray[np.floating]) -> Vectors:
    """Each row scaled to length one; a row of zeros stays as it is."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return np.asarray(rows / np.maximum(lengths, 1e-6), dtype=np.float32)


def without_direction(rows: Vectors, direction: Vectors, share: float = 1.0) -> Vectors:
    """Take `share` of a (width,) unit vector out of (texts, width) rows, and rescale them."""
    return unit_rows(rows - share * np.outer(rows @ direction, direction))


def similarity_to_the_rest(rows: Vectors) -> Vectors:
    """Each unit row's cosine with the centre of the others."""
    return np.asarray((rows * unit_rows(rows.sum(axis=0) - rows)).sum(axis=1), np.float32)


@runtime_checkable
class Fittable(Protocol):
    def fit(self, texts: Sequence[str], language: str | None = None) -> Encoder:
        """A new encoder for this cohort. This one stays as it is, so threads can share it."""


def fit_to(encoder: Encoder, texts: Sequence[str], language: str | None = None) -> Encoder:
    """The encoder for a cohort's texts. One that needs no fitting is returned as it is."""
    return encoder.fit(texts, language) if isinstance(encoder, Fittable) else encoder


def revision_of(*parts: str | bytes | NDArray[Any]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(part.encode(errors="replace") if isinstance(part, str) else part)
        digest.update(b"\0")
    return digest.hexdigest()[:16]
