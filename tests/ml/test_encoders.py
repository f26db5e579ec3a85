from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ml.encoders import EncoderUnavailable, load_encoder
from ml.encoders.terms import TermSpace


def test_a_translation_is_nearer_than_another_subject():
    vectors = load_encoder().encode(["Bogs store carbon.", "Suot varastoivat hiiltä.", "I am ill."])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3


def test_the_end_of_a_long_text_counts():
    opening = "The weather was pleasant and we walked along the river. " * 15
    texts = [opening + "Mitochondria make ATP. " * 15, opening + "Taxes fund roads. " * 15]
    vectors = load_encoder().encode([*texts, "Mitochondria produce ATP."])
    assert vectors[0] @ vectors[2] > vectors[1] @ vectors[2] + 0.2


def test_a_model_that_cannot_be_loaded_is_not_replaced(tmp_path):
    with pytest.raises(EncoderUnavailable, match="could not be loaded"):
        load_encoder(str(tmp_path))


def test_batches_shrink_after_running_out_of_memory(monkeypatch):
    import torch

    encoder, texts = load_encoder(), [f"Sentence number {number}." for number in range(20)]
    expected, encode = encoder.encode(texts), encoder._model.encode
    room = 3

    def small_card(batch, **options):
        if len(batch) > room:
            raise torch.OutOfMemoryError
        return encode(batch, **options)

    monkeypatch.setattr(encoder._model, "encode", small_card)
    monkeypatch.setattr(encoder, "_batch_characters", encoder._batch_characters)
    assert np.allclose(encoder.encode(texts), expected, atol=1e-5)
    room = 0
    with pytest.raises(torch.OutOfMemoryError):
        encoder.encode(texts)


def test_threads_can_share_the_encoder():
    encoder, texts = load_encoder(), ["Short.", "A long one, read in parts. " * 30]
    expected = encoder.encode(texts)
    with ThreadPoolExecutor(4) as pool:
        for vectors in pool.map(encoder.encode, [texts] * 4):
            assert np.allclose(vectors, expected, atol=1e-5)


def test_a_rare_term_finds_only_its_own_text_in_a_large_vocabulary():
    texts = [f"term{number} common" for number in range(1000)]
    space = TermSpace(texts, "en")
    similarity = space.encode(texts) @ space.encode(["term999"])[0]
    assert np.flatnonzero(similarity > 0.3).tolist() == [999]
