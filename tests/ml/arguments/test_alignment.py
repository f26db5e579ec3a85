import numpy as np
import pytest

from ml.arguments.alignment import align, overlaps
from ml.encoders import unit_rows

A, B, C, D = np.eye(4, dtype=np.float32)


def text(*sentences):
    return unit_rows(np.array(sentences).reshape(-1, 4))


def test_a_sentence_covers_one_of_the_querys_and_repeating_it_gains_nothing():
    essays = [text(B, C, A), text(A, A, A), text(A + B), text(C, D), text()]
    vague = (0.5**0.5 - 0.1) / 0.8 / 2
    assert overlaps(text(A, B), essays) == pytest.approx([1, 0.5, vague, 0, 0], abs=1e-6)
    assert overlaps(text(), essays).tolist() == [0] * 5


def test_only_a_sentence_with_nothing_like_it_is_left_unpaired():
    pairs = align(text(A, B, A), text(D, A + C, A, A + 0.5 * C, B + 3 * D))
    assert {(pair.query, pair.essay) for pair in pairs} >= {(0, 1)}
    assert {pair.query for pair in pairs} == {0, 2}
    assert sorted(pair.essay for pair in pairs) == [1, 2, 3]
    assert align(text(A), text()) == []


def test_what_counts_as_matched_depends_on_the_matching():
    query, essay = text(A, B), text(A + 1.7 * C, B + 4 * D)
    matched = {way: len(align(query, essay, way)) for way in ("meaning", "points", "terms")}
    assert matched == {"meaning": 0, "points": 1, "terms": 2}
