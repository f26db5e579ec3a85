"""The second stage: a cross-encoder reads two texts together, and says how they relate."""

from ml.entailment.base import (
    CONTRADICTION,
    CREDIT,
    NEUTRAL,
    STATE,
    SUPPORT,
    CachingCrossEncoder,
    CrossEncoder,
    CrossEncoderUnavailable,
    Pair,
    chances,
)
from ml.entailment.loading import DEFAULT_CROSS_ENCODER, held_out_cross_encoder, load_cross_encoder

__all__ = [
    "CONTRADICTION",
    "CREDIT",
    "DEFAULT_CROSS_ENCODER",
    "NEUTRAL",
    "STATE",
    "SUPPORT",
    "CachingCrossEncoder",
    "CrossEncoder",
    "CrossEncoderUnavailable",
    "Pair",
    "chances",
    "held_out_cross_encoder",
    "load_cross_encoder",
]
