import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from ml.encoders import EncoderUnavailable, load_encoder
from ml.encoders.blend import BlendedSpace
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


def test_a_text_of_many_pages_is_sampled_from_end_to_end():
    pages = "The weather was pleasant and we walked along the river. " * 600
    texts = [pages + "Mitochondria make ATP. " * 1200, pages * 2, "Mitochondria produce ATP."]
    vectors = load_encoder().encode(texts)
    assert vectors[0] @ vectors[2] > vectors[1] @ vectors[2] + 0.2


TEXTS = [
    "",
    "  Spaces   around, and a\ttab.\n",
    "100 degrees",
    "Suot varastoivat hiiltä tuhansien vuosien ajan. 😀",
    "学生可以在家上课。",
    "The weather was pleasant and we walked along the river. " * 25 + "Taxes fund roads.",
    *(f"Reason {number}: cars pollute the air." for number in range(20)),
]


def test_integers_give_nearly_the_vectors_of_full_precision():
    quick, exact = load_encoder(), load_encoder("exact")
    assert quick.device in ("cpu, int8", "cuda:0, float16") and exact.device.endswith("float32")
    assert quick.revision == exact.revision
    blank, *written = (quick.encode(TEXTS) * exact.encode(TEXTS)).sum(axis=1)
    assert blank > 0.98 and min(written) > 0.995


def test_a_vector_does_not_depend_on_the_texts_encoded_with_it():
    encoder = load_encoder()
    alone = np.vstack([encoder.encode([text]) for text in TEXTS])
    assert np.allclose(encoder.encode(TEXTS), alone, atol=1e-6 if "cpu" in encoder.device else 1e-2)


def test_every_word_of_a_long_text_counts():
    words = ["one", "day", "we", "went", "home"] * 60
    changed = [" ".join([*words[:n], "volcano", *words[n + 1 :]]) for n in (0, 99, 100, 200, 299)]
    vectors = load_encoder("exact").encode([" ".join(words), *changed])
    assert (vectors[1:] @ vectors[0]).max() < 0.9999


def test_the_runtime_keeps_no_telemetry(tmp_path):
    # When it is on, running a model writes a device id under the user's home.
    program = """if True:
        import numpy as np
        from ml.encoders.quantised import QuantisedBert

        tables = ("word", "position", "token_type")
        weights = {f"embeddings.{one}_embeddings.weight": np.eye(2, dtype="f") for one in tables}
        weights |= {f"embeddings.LayerNorm.{one}": np.ones(2, "f") for one in ("weight", "bias")}
        QuantisedBert(weights, 1, 1e-9).encode([[0, 1]], 1)
    """
    subprocess.run([sys.executable, "-c", program], env={"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))


def test_spelling_is_character_tfidf():
    texts = ["The CAT sat;  the cat!", "a cat\u00a0sat\nhere", "İki kedi", "dogs bark", "-"]
    plain = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    expected = plain.fit_transform(texts).toarray()
    space = BlendedSpace(
        load_encoder(), BlendedSpace.fit(texts[:-1], wording_share=1, dimensions=8)
    )
    vectors = space.encode(texts)
    assert vectors @ vectors.T == pytest.approx(expected @ expected.T, abs=1e-4)
    assert not space.encode([" "]).any()


def test_a_model_that_cannot_be_loaded_is_not_replaced(tmp_path):
    with pytest.raises(EncoderUnavailable, match="could not be loaded"):
        load_encoder(str(tmp_path))


def test_batches_shrink_after_running_out_of_memory(monkeypatch):
    import torch

    encoder, texts = load_encoder("exact"), [f"Sentence number {number}." for number in range(20)]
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
    space = TermSpace("en", TermSpace.fit(texts, "en"))
    similarity = space.encode(texts) @ space.encode(["term999"])[0]
    assert np.flatnonzero(similarity > 0.3).tolist() == [999]
