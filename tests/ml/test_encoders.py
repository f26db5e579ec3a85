import numpy as np
import pytest

from ml.encoders import EncoderUnavailable, load_encoder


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
