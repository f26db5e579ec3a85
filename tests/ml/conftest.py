from functools import cache

import pytest

from ml.entailment import CachingCrossEncoder, load_cross_encoder
from ml.short_answers import model


@cache
def _remembering():
    return CachingCrossEncoder(load_cross_encoder())


@pytest.fixture(autouse=True)
def _read_each_pair_once(monkeypatch):
    """The real model, but many tests share a class."""
    monkeypatch.setattr(model, "load_cross_encoder", _remembering)
