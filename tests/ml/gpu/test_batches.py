import numpy as np

from ml.entailment.batches import similar_lengths


def test_a_batch_ends_at_either_limit():
    texts = ["ab", "abcdefghij", "abc", "abc", "a", "abc", "abc"]
    assert similar_lengths(texts, 100, 100) == [[1, 2, 3, 5, 6, 0, 4]]
    assert similar_lengths(texts, 100, 6) == [[1], [2, 3, 5, 6, 0, 4]]
    assert similar_lengths(texts, 9, 100) == [[1], [2, 3, 5], [6, 0, 4]]
    assert similar_lengths([], 9, 9) == []


def test_every_row_is_in_one_batch_and_no_batch_passes_a_limit():
    lengths = np.random.RandomState(0).randint(3, 513, 500)
    batches = similar_lengths([range(one) for one in lengths], 4096, 256)
    assert sorted(row for rows in batches for row in rows) == list(range(500))
    for rows in batches:
        padded = len(rows) * lengths[rows].max()
        assert padded <= 4096 and padded - lengths[rows].sum() <= 256
