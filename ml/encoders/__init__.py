"""Encoders turn texts into unit vectors whose dot product is their similarity."""

from ml.encoders.base import Encoder, EncoderUnavailable, Vectors, fit_to, unit_rows
from ml.encoders.caching import CachingEncoder
from ml.encoders.default import DEFAULT_ENCODER
from ml.encoders.specs import Spec, load_encoder

__all__ = [
    "DEFAULT_ENCODER",
    "CachingEncoder",
    "Encoder",
    "EncoderUnavailable",
    "Spec",
    "Vectors",
    "fit_to",
    "load_encoder",
    "unit_rows",
]
