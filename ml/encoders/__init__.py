"""Encoders turn texts into unit vectors whose dot product is their similarity."""

from ml.encoders.base import Encoder, Vectors, unit_rows
from ml.encoders.caching import CachingEncoder
from ml.encoders.transformer import DEFAULT_ENCODER, EncoderUnavailable, load_encoder

__all__ = [
    "DEFAULT_ENCODER",
    "CachingEncoder",
    "Encoder",
    "EncoderUnavailable",
    "Vectors",
    "load_encoder",
    "unit_rows",
]
