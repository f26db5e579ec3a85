"""What every representation promises, whatever is behind it."""

import shutil
from typing import NamedTuple

import numpy as np
import pytest

from ml import ArgumentModel, ShortAnswerModel
from ml.encoders import Encoder, fit_to, load_encoder
from tests.support.samples import encoder_files

KINDS = {
    "tfidf": ("tfidf", None),
    "word vectors": ("vectors:", encoder_files.word_vectors),
    "LASER": ("laser:", encoder_files.laser),
    "LASER2": ("laser:", encoder_files.laser2),
    "BERT": ("bert:", encoder_files.bert),
    "sentence-transformers": ("", encoder_files.sentence_transformer),
    "static sentence-transformers": ("", encoder_files.static_model),
    "blend": ("blend:bert:", encoder_files.bert),
}
OPENING = "We walked along the river. " * 120
TEXTS = [
    "Bogs store carbon.",
    "Taxes fund the roads.",
    "Suot varastoivat hiiltä 🌍.",
    "Verot rahoittavat teitä 👩‍🏫!",
    OPENING + "Bogs store carbon. " * 40,
    OPENING + "Taxes fund the roads. " * 40,
]
WORDLESS = ["", " \n", "🌍", "\x00"]


class Encoders(NamedTuple):
    prefix: str
    first: Encoder
    copy: Encoder
    retrained: Encoder


@pytest.fixture(scope="module", params=KINDS)
def encoders(request, tmp_path_factory):
    (prefix, build), tmp_path = KINDS[request.param], tmp_path_factory.mktemp("encoders")
    if build is None:
        # Its weights come from the cohort.
        encoder, copy, retrained = (
            fit_to(load_encoder(prefix), texts) for texts in (TEXTS, TEXTS[::-1], TEXTS[1:])
        )
    else:
        for name in ("first", "retrained"):
            (tmp_path / name).mkdir()
        path = build(tmp_path / "first", seed=0)
        shutil.copytree(tmp_path / "first", tmp_path / "copy")
        copied = tmp_path / "copy" / path.relative_to(tmp_path / "first")
        encoder, copy, retrained = (
            fit_to(load_encoder(f"{prefix}{one}"), TEXTS)
            for one in (path, copied, build(tmp_path / "retrained", seed=1))
        )
    return Encoders(prefix, encoder, copy, retrained)


@pytest.fixture
def encoder(encoders):
    return encoders.first


def test_it_is_named_by_its_spec(encoders):
    assert encoders.first.name.startswith(encoders.prefix)


def test_every_text_gets_a_unit_row(encoder):
    vectors = encoder.encode(TEXTS)
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1] * len(TEXTS), abs=1e-5)
    assert encoder.encode([]).shape == (0, vectors.shape[1])
    assert set(np.linalg.norm(encoder.encode(WORDLESS), axis=1).round(4)) <= {0, 1}


def test_distinct_texts_differ_even_in_finnish_or_only_at_the_end(encoder):
    vectors = encoder.encode(TEXTS)
    assert np.triu(vectors @ vectors.T, 1).max() < 0.9995


def test_a_vector_does_not_depend_on_the_other_texts(encoder):
    vectors = encoder.encode(TEXTS)
    assert np.array_equal(encoder.encode(TEXTS), vectors)
    assert np.allclose(encoder.encode([*TEXTS[::-1], *WORDLESS])[:6], vectors[::-1], atol=1e-4)
    assert np.allclose([encoder.encode([text])[0] for text in TEXTS], vectors, atol=1e-4)


def test_the_revision_follows_the_weights(encoders):
    _prefix, encoder, copy, retrained = encoders
    assert copy.revision == encoder.revision != retrained.revision
    assert np.allclose(copy.encode(TEXTS), encoder.encode(TEXTS), atol=1e-5)


def test_both_models_can_use_it(encoder):
    essays = ArgumentModel("Why?", [[text] for text in TEXTS[:4]], encoder=encoder)
    essays.describe("climate", "bogs store carbon")
    assert np.argmax(essays.scores("climate")) == 0
    answers = ShortAnswerModel("Why?", [TEXTS[0]], [*TEXTS[:4], ""], encoder=encoder)
    assert np.argmax(answers.predict()) == 0
