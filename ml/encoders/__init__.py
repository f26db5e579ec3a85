"""Encoders turn texts into unit vectors whose dot product is their similarity."""

from ml.encoders.base import Encoder, Vectors, fit_to, unit_rows
from ml.encoders.caching import CachingEncoder
from ml.encoders.specs import Spec, load_encoder
from ml.encoders.transformer import DEFAULT_ENCODER, EncoderUnavailable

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
