"""Both stages as a GPU worker runs them. Without CUDA, the same code runs on the CPU."""

import gc
import shutil
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import pytest
import torch

from ml.encoders.devices import GpuUnusable, chosen_device
from ml.encoders.transformer import TransformerEncoder
from ml.entailment import CREDIT, STATE
from ml.entailment.adapter import shipped_adapter
from ml.entailment.deberta import Deberta
from tests.ml.gpu import models

pytestmark = pytest.mark.large

# Far tokens share their distances' buckets.
MIXED = [*models.pairs(4), ("", ""), (" ".join(models.sentences(10)), "Prices rise.")]

_linear = torch.nn.functional.linear


@pytest.fixture(scope="module", params=["random", "published"])
def names(request, tmp_path_factory):
    is_random = request.param == "random"
    if not is_random and not models.are_downloaded():
        pytest.skip(f"The models are not downloaded, so only the others ran. {models.RANDOM}")
    folder = tmp_path_factory.mktemp(request.param)
    yield (models.random_models if is_random else models.published_models)(folder)
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def device():
    return chosen_device()


@pytest.fixture(scope="module")
def weights(names):
    return models.weights_of(names[1])


@pytest.fixture(scope="module")
def encoder(names, device):
    return TransformerEncoder(names[0], gpu=device)


@pytest.fixture(scope="module")
def reader(weights, device):
    return Deberta(weights, shipped_adapter(), gpu=device)


@pytest.fixture(scope="module")
def on_cpu(weights):
    """Each pair alone, and so unpadded, at full precision."""
    exact = Deberta(weights, shipped_adapter(), exact=True, gpu="cpu")
    return np.vstack([exact.read([pair], tuned=True) for pair in MIXED])


def assert_alike(found, expected):
    """The error is small beside what tells the rows apart, which is little with random weights."""
    spread = np.linalg.norm(expected - expected.mean(axis=0), axis=1).mean()
    errors = np.linalg.norm(found - expected, axis=1)
    assert errors.mean() < 0.2 * spread and errors.max() < 0.5 * spread


@contextmanager
def little_memory(device, work):
    """Too little for the work's batches. CUDA's allocator refuses; on a CPU, a stand-in does."""
    if device == "cpu":
        refused = []

        def small_card(values, *more):
            if values.ndim == 3 and len(values) > 2:
                refused.append(len(values))
                raise torch.OutOfMemoryError("CUDA out of memory")
            return _linear(values, *more)

        with patch("torch.nn.functional.linear", small_card):
            yield
        assert refused
        return
    # Or an earlier test's model could be freed meanwhile, and leave room.
    gc.collect()
    torch.cuda.reset_peak_memory_stats()
    work()
    needed = torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated()
    torch.cuda.empty_cache()
    refusals, total = torch.cuda.memory_stats()["num_ooms"], torch.cuda.mem_get_info()[1]
    torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + needed / 3) / total)
    try:
        yield
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > refusals


def test_a_worker_puts_both_models_on_cuda(names, weights, device):
    if device == "cpu":
        pytest.skip(models.NO_GPU)
    assert TransformerEncoder(names[0]).device == "cuda:0, float16"
    assert Deberta(weights, shipped_adapter()).device.startswith("cuda, ")


def test_the_vectors_are_the_cpus(names, encoder):
    on_cpu = TransformerEncoder(names[0], exact=True, on_cpu=True)
    texts = [*models.sentences(20), "", " ".join(models.sentences(20))]
    assert encoder.device.endswith(", float16") and encoder.revision == on_cpu.revision
    assert_alike(encoder.encode(texts), on_cpu.encode(texts))


def test_the_readings_are_the_cpus(reader, on_cpu):
    found = reader.read(MIXED, tuned=True)
    for columns in (slice(CREDIT + 1), STATE):
        assert_alike(found[:, columns], on_cpu[:, columns])


def test_pairs_of_several_lengths_share_a_batch_and_padding_changes_nothing(
    weights, device, on_cpu
):
    exact = Deberta(weights, shipped_adapter(), exact=True, gpu=device)
    with patch("torch.nn.functional.linear", side_effect=_linear) as linear:
        found = exact.read(MIXED, tuned=True)
    assert {len(call.args[0]) for call in linear.call_args_list} == {len(MIXED)}
    assert found == pytest.approx(on_cpu, abs=0.001)

    # What training is given.
    for pair, state in zip(MIXED[3:5], exact.lower_states(MIXED[3:5]), strict=True):
        assert state == pytest.approx(exact.lower_states([pair])[0], rel=0.002, abs=0.002)


def test_the_encoder_recovers_from_running_out_of_memory(encoder, device, monkeypatch):
    monkeypatch.setattr(encoder, "_batch_characters", encoder._batch_characters)
    texts = models.sentences(8 if device == "cpu" else 1200)
    expected = encoder.encode(texts)
    with little_memory(device, lambda: encoder.encode(texts)):
        assert_alike(encoder.encode(texts), expected)


def test_the_second_model_recovers_from_running_out_of_memory(reader, device):
    pairs = models.pairs(7 if device == "cpu" else 1200)
    expected = reader.read(pairs, tuned=True)
    with little_memory(device, lambda: reader.read(pairs, tuned=True)):
        assert_alike(reader.read(pairs, tuned=True), expected)


def test_a_pair_that_cannot_fit_is_a_memory_error(reader):
    full = patch("torch.nn.functional.linear", side_effect=torch.OutOfMemoryError)
    with full, pytest.raises(MemoryError):
        reader.read(models.pairs(1) * 2)


@pytest.mark.parametrize("fault", [torch.randn_like, lambda values: values * torch.nan])
def test_a_gpu_that_computes_wrongly_is_refused(names, weights, device, fault):
    def faulty(values, *more):
        result = _linear(values, *more)
        return fault(result) if values.is_cuda or values.dtype != torch.float32 else result

    with patch("torch.nn.functional.linear", faulty):
        with pytest.raises(GpuUnusable, match="differ from those on the CPU"):
            TransformerEncoder(names[0], gpu=device)
        with pytest.raises(GpuUnusable, match="differ from those on the CPU"):
            Deberta(weights, shipped_adapter(), gpu=device)
