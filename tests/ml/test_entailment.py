"""The real cross-encoder. The sentences are model-written."""

import numpy as np
import pytest
import torch

from ml.entailment import (
    CONTRADICTION,
    CREDIT,
    DEFAULT_CROSS_ENCODER,
    NEUTRAL,
    SUPPORT,
    CachingCrossEncoder,
    CrossEncoderUnavailable,
    chances,
    load_cross_encoder,
)
from ml.entailment.adapter import SHIPPED, Adapter, shipped_adapter
from ml.training import calibration, entailment_adapter
from tests.support.samples.graded import question_on, write_csv

PAIRS = [
    ("Prices go up when goods are scarce.", "Scarcity raises prices."),
    ("Prices go down when goods are scarce.", "Scarcity raises prices."),
    ("My aunt keeps a shop.", "Scarcity raises prices."),
    ("Das Eis sinkt auf den Grund.", "Das Eis schwimmt oben."),
]
# Far tokens share their distances' buckets.
LONG = ("The harbour was busy that morning. " * 22 + "The ship sank.", "The ship stayed afloat.")


def test_it_tells_support_from_contradiction_and_from_neither():
    readings = load_cross_encoder().read(PAIRS, tuned=True)
    found = chances(readings).argmax(axis=1).tolist()
    assert found == [SUPPORT, CONTRADICTION, NEUTRAL, CONTRADICTION]
    assert (readings[:, CREDIT] > 0).tolist() == [True, False, False, False]


def test_a_reading_does_not_depend_on_what_else_is_read():
    model = CachingCrossEncoder(load_cross_encoder())
    together = load_cross_encoder().read([*PAIRS, *PAIRS[:2]])
    model.read(PAIRS[:1])
    assert model.read([*PAIRS, *PAIRS[:2]]) == pytest.approx(together, abs=0.01)
    assert model.read([]).shape == (0, 3)


def test_a_text_of_any_length_or_none_can_be_read():
    readings = load_cross_encoder().read([("1+2-" * 49_000, "Three."), ("", "")])
    assert np.isfinite(readings).all()


@pytest.mark.large
def test_its_layers_give_what_the_published_implementation_gives():
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    pairs, name = [*PAIRS, LONG], DEFAULT_CROSS_ENCODER
    tokens = AutoTokenizer.from_pretrained(name)(pairs, padding=True, return_tensors="pt")
    published = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32)
    expected = published(**tokens).logits.detach().numpy()
    exact = load_cross_encoder(f"exact:{name}").read(pairs, tuned=True)
    assert exact[:, :CREDIT] == pytest.approx(expected, abs=0.001)
    rounded = load_cross_encoder().read(pairs, tuned=True)
    assert np.abs(rounded - exact)[:, : CREDIT + 1].mean() < 0.3


def test_no_other_model_stands_in(tmp_path):
    with pytest.raises(CrossEncoderUnavailable, match="No such file"):
        load_cross_encoder(str(tmp_path))
    (tmp_path / "model.safetensors").write_bytes(SHIPPED.read_bytes())
    with pytest.raises(CrossEncoderUnavailable, match="not the weights"):
        load_cross_encoder(str(tmp_path))


def test_the_adapter_is_small_and_knows_which_part_saw_a_question():
    assert SHIPPED.stat().st_size < 5_000_000
    assert shipped_adapter().part_with("Which organ pumps blood around the body?") == 0
    assert shipped_adapter().part_with("Why is summer warmer?") is None


@pytest.mark.large
def test_the_commands_that_rebuild_the_shipped_weights(tmp_path):
    from ml.short_answers.calibration import shipped_calibration

    questions = {key: question_on(key, ["", "So"]) for key in ("water", "rain")}
    write_csv(graded := tmp_path / "graded.csv", questions)
    entailment_adapter.main([str(graded), "--output", str(tmp_path / "adapter")])
    adapter = Adapter.load(tmp_path / "adapter")
    assert [adapter.part_with(one.text) for one in questions.values()] == [0, 1]
    shapes = [{k: v.shape for k, v in one.tensors.items()} for one in (adapter, shipped_adapter())]
    assert shapes[0] == shapes[1]
    assert all(np.abs(values).max() > 0 for values in adapter.tensors.values())

    fitted = calibration.calibrate(list(questions.values()))
    assert [list(layer) for layer in fitted] == [list(layer) for layer in shipped_calibration()]
    assert fitted.blend["tuned"] > 0
