"""The default cross-encoder. Its lower layers serve both the published top and the tuned one."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy.special import ndtr

from ml.encoders.base import Vectors, revision_of, unit_rows
from ml.encoders.devices import GpuUnusable, chosen_device, cpu_threads, note_device
from ml.encoders.integer_graph import equal_lengths
from ml.entailment.adapter import TOP, Adapter
from ml.entailment.base import CREDIT, STATE, Pair
from ml.entailment.integer_layers import IntegerLayers
from ml.entailment.weights import WIDTH, Weights

Layers = Callable[[Vectors], Vectors]

# The model has seen no longer pair. The claim gives way first, down to its own share.
_MOST_TOKENS, _CLAIM_TOKENS = 509, 192
_MOST_CHARACTERS = 4000
_START, _END = 1, 2
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 256, 8192
_PAIRS_AT_ONCE = 4096
_PROBE = ("Prices go up when goods are scarce.", "Scarcity raises prices.")
_LEAST_COSINE = 0.98


class Deberta:
    """The cross-encoder. Unless `exact`, it runs in integers on a CPU and in 16 bits on a GPU."""

    def __init__(
        self, weights: Weights, adapter: Adapter, *, exact: bool = False, gpu: str | None = None
    ) -> None:
        """`gpu` is the device to treat as one. The tests name the CPU where they have no other."""
        self.name, self.revision = weights.name, revision_of(weights.digest, adapter.revision)
        self._gpu = gpu or ("cuda" if chosen_device() == "cuda" else None)
        device = self._gpu or "cpu"
        build: Callable[..., Layers] = IntegerLayers
        precision = "int8"
        if self._gpu or exact:
            build, precision = _in_floats(device, exact)
        self._lower, self._published = build(weights, range(TOP.start)), build(weights, TOP)
        self._tuned = build(weights, TOP, adapter)
        self._pooler, self._classifier = (
            _linear(weights, n) for n in ("pooler.dense", "classifier")
        )
        self._credit = _linear(adapter.credit, "credit")
        self._words, self._tokenizer = weights.words, weights.tokenizer
        if self._gpu:
            self._check_against_cpu(weights)
        self.device = note_device(self.name, f"{device}, {precision}")

    def read(self, pairs: Sequence[Pair], *, tuned: bool = False) -> Vectors:
        readings = np.zeros((len(pairs), STATE.start + WIDTH if tuned else CREDIT), np.float32)

        def finish(rows: list[int], state: Vectors) -> None:
            readings[rows, :CREDIT] = self._classifier(self._pooled(self._published(state)))
            if tuned:
                readings[rows, STATE] = pooled = self._pooled(self._tuned(state))
                readings[rows, CREDIT] = self._credit(pooled)

        self._through_lower_layers(pairs, finish)
        return readings

    def lower_states(self, pairs: Sequence[Pair]) -> list[Vectors]:
        """Each pair's tokens as they reach the top, for training an adapter."""
        states: dict[int, Vectors] = {}
        self._through_lower_layers(
            pairs, lambda rows, some: states.update(zip(rows, some.astype(np.float16), strict=True))
        )
        return [states[row] for row in range(len(pairs))]

    def _check_against_cpu(self, weights: Weights) -> None:
        words = self._words[np.array(list(self._token_ids([_PROBE])))].astype(np.float32)
        on_cpu, _ = _in_floats("cpu", exact=True)
        expected = on_cpu(weights, range(TOP.start))(words)
        try:
            found = self._lower(words)
            top = self._tuned(found)
        except RuntimeError as error:
            raise GpuUnusable(error) from error
        cosine = (unit_rows(found) * unit_rows(expected)).sum(axis=-1).mean()
        if not (cosine > _LEAST_COSINE and np.isfinite(top).all()):
            raise GpuUnusable(f"the readings of “{self.name}” differ from those on the CPU")

    def _through_lower_layers(
        self, pairs: Sequence[Pair], finish: Callable[[list[int], Vectors], object]
    ) -> None:
        def run(batch: tuple[list[int], list[list[int]]]) -> None:
            rows, ids = batch
            try:
                finish(rows, self._lower(self._words[np.array(ids)].astype(np.float32)))
                return
            except MemoryError:
                if len(rows) == 1:
                    raise
            # Outside the handler, whose traceback would keep the failed batch in memory.
            for half in (slice(0, None, 2), slice(1, None, 2)):
                run((rows[half], ids[half]))

        threads = 1 if self._gpu else cpu_threads()
        most_tokens = _GPU_BATCH_TOKENS if self._gpu else _CPU_BATCH_TOKENS
        with ThreadPoolExecutor(threads, initializer=_lower_priority) as pool:
            for start in range(0, len(pairs), _PAIRS_AT_ONCE):
                ids = list(self._token_ids(pairs[start : start + _PAIRS_AT_ONCE]))
                batches = [
                    ([start + row for row in rows], [ids[row] for row in rows])
                    for rows in equal_lengths(ids, most_tokens)
                ]
                list(pool.map(run, batches))

    def _token_ids(self, pairs: Sequence[Pair]) -> Iterator[list[int]]:
        texts = [text[:_MOST_CHARACTERS] for pair in pairs for text in pair]
        ids = [one.ids for one in self._tokenizer.encode_batch(texts, add_special_tokens=False)]
        for written, claim in zip(ids[::2], ids[1::2], strict=True):
            claim = claim[: max(_CLAIM_TOKENS, _MOST_TOKENS - len(written))]
            yield [_START, *written[: _MOST_TOKENS - len(claim)], _END, *claim, _END]

    def _pooled(self, state: Vectors) -> Vectors:
        values = self._pooler(state[:, 0])
        return np.asarray(values * ndtr(values), np.float32)


def _in_floats(device: str, exact: bool) -> tuple[Callable[..., Layers], str]:
    """What builds the layers in torch, and the name of their precision."""
    import torch

    from ml.entailment.torch_layers import TorchLayers

    # DeBERTa's attention can overflow float16, which has a narrower range than bfloat16.
    is_halved = not exact and (device == "cpu" or torch.cuda.is_bf16_supported())
    dtype = torch.bfloat16 if is_halved else torch.float32
    return partial(TorchLayers, device=device, dtype=dtype), str(dtype).removeprefix("torch.")


def _lower_priority() -> None:
    """So that a grader's request gets a core first. Only on Linux is this for one thread alone."""
    if sys.platform == "linux":
        os.nice(10)


def _linear(weights: Mapping[str, Vectors], name: str) -> Layers:
    weight, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
    return lambda values: values @ weight.T + bias
