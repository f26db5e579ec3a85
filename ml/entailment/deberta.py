"""The default cross-encoder. Its lower layers serve both the published top and the tuned one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

import numpy as np
from scipy.special import ndtr

from ml.encoders.base import Vectors, revision_of, unit_rows
from ml.encoders.devices import GpuUnusable, chosen_device, cpu_threads, lower_priority, note_device
from ml.encoders.integer_graph import equal_lengths
from ml.entailment.adapter import Adapter
from ml.entailment.base import CREDIT, STATE, Pair
from ml.entailment.batches import similar_lengths
from ml.entailment.integer_layers import IntegerModel
from ml.entailment.weights import WIDTH, Weights

Ids = list[list[int]]

# The model has seen no longer pair. The claim gives way first, down to its own share.
_MOST_TOKENS, _CLAIM_TOKENS = 509, 192
_MOST_CHARACTERS = 4000
_START, _END = 1, 2
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS, _GPU_BATCH_PADDING = 256, 16_384, 1024
_PAIRS_AT_ONCE = 4096
# Of two lengths, so that one is padded.
_PROBES = [("Prices go up when goods are scarce.", "Scarcity raises prices."), ("Yes.", "No.")]
_LEAST_COSINE = 0.98


class _Model(Protocol):
    precision: str

    def lower_states(self, ids: Ids) -> list[Vectors]:
        """Each pair's tokens as they reach the top."""

    def first_tokens(self, ids: Ids, tuned: bool) -> list[Vectors]:
        """A row per pair from the published top, and then from the tuned one if it is asked for."""


class Deberta:
    """The cross-encoder. Unless `exact`, it runs in integers on a CPU and in 16 bits on a GPU."""

    def __init__(
        self, weights: Weights, adapter: Adapter, *, exact: bool = False, gpu: str | None = None
    ) -> None:
        """`gpu` is the device to treat as one. The tests name the CPU where they have no other."""
        self.name, self.revision = weights.name, revision_of(weights.digest, adapter.revision)
        self._gpu = gpu or ("cuda" if chosen_device() == "cuda" else None)
        device = self._gpu or "cpu"
        self._model: _Model = (
            _in_floats(weights, adapter, device, exact)
            if self._gpu or exact
            else IntegerModel(weights, adapter)
        )
        self._pooler, self._classifier = (
            _linear(weights, n) for n in ("pooler.dense", "classifier")
        )
        self._credit = _linear(adapter.credit, "credit")
        self._tokenizer = weights.tokenizer
        if self._gpu:
            self._check_against_cpu(_in_floats(weights, adapter, "cpu", exact=True))
        self.device = note_device(self.name, f"{device}, {self._model.precision}")

    def read(self, pairs: Sequence[Pair], *, tuned: bool = False) -> Vectors:
        readings = np.zeros((len(pairs), STATE.start + WIDTH if tuned else CREDIT), np.float32)

        def read_batch(rows: list[int], ids: Ids) -> None:
            found = self._model.first_tokens(ids, tuned)
            readings[rows, :CREDIT] = self._classifier(self._pooled(found[0]))
            if tuned:
                readings[rows, STATE] = pooled = self._pooled(found[1])
                readings[rows, CREDIT] = self._credit(pooled)

        self._in_batches(pairs, read_batch)
        return readings

    def lower_states(self, pairs: Sequence[Pair]) -> list[Vectors]:
        """Each pair's tokens as they reach the top, for training an adapter."""
        states: dict[int, Vectors] = {}

        def keep(rows: list[int], ids: Ids) -> None:
            for row, state in zip(rows, self._model.lower_states(ids), strict=True):
                states[row] = state.astype(np.float16)

        self._in_batches(pairs, keep)
        return [states[row] for row in range(len(pairs))]

    def _check_against_cpu(self, on_cpu: _Model) -> None:
        ids = list(self._token_ids(_PROBES))

        def directions(model: _Model) -> Vectors:
            rows = [*model.lower_states(ids), *model.first_tokens(ids, tuned=True)]
            return unit_rows(np.vstack(rows))

        expected = directions(on_cpu)
        try:
            found = directions(self._model)
        except RuntimeError as error:
            raise GpuUnusable(error) from error
        if not (found * expected).sum(axis=1).mean() > _LEAST_COSINE:
            raise GpuUnusable(f"the readings of “{self.name}” differ from those on the CPU")

    def _in_batches(self, pairs: Sequence[Pair], work: Callable[[list[int], Ids], None]) -> None:
        def run(batch: tuple[list[int], Ids]) -> None:
            rows, ids = batch
            try:
                work(rows, ids)
                return
            except MemoryError:
                if len(rows) == 1:
                    raise
            # Outside the handler, whose traceback would keep the failed batch in memory.
            for half in (slice(len(rows) // 2), slice(len(rows) // 2, None)):
                run((rows[half], ids[half]))

        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            batches = self._batches(pairs[start : start + _PAIRS_AT_ONCE], start)
            if self._gpu:
                # One at a time, since each fills the device.
                for batch in batches:
                    run(batch)
            else:
                # Below the caller, which may hold locks that graders wait for.
                with ThreadPoolExecutor(cpu_threads(), initializer=lower_priority) as pool:
                    list(pool.map(run, batches))

    def _batches(self, pairs: Sequence[Pair], first_row: int) -> list[tuple[list[int], Ids]]:
        ids = list(self._token_ids(pairs))
        if self._gpu:
            batches = similar_lengths(ids, _GPU_BATCH_TOKENS, _GPU_BATCH_PADDING)
        else:
            batches = equal_lengths(ids, _CPU_BATCH_TOKENS)
        return [([first_row + row for row in rows], [ids[row] for row in rows]) for rows in batches]

    def _token_ids(self, pairs: Sequence[Pair]) -> Iterator[list[int]]:
        texts = [text[:_MOST_CHARACTERS] for pair in pairs for text in pair]
        ids = [one.ids for one in self._tokenizer.encode_batch(texts, add_special_tokens=False)]
        for written, claim in zip(ids[::2], ids[1::2], strict=True):
            claim = claim[: max(_CLAIM_TOKENS, _MOST_TOKENS - len(written))]
            yield [_START, *written[: _MOST_TOKENS - len(claim)], _END, *claim, _END]

    def _pooled(self, first_tokens: Vectors) -> Vectors:
        values = self._pooler(first_tokens)
        return np.asarray(values * ndtr(values), np.float32)


def _in_floats(weights: Weights, adapter: Adapter, device: str, exact: bool) -> _Model:
    # Imported here so that a CPU worker never loads torch.
    from ml.entailment.torch_layers import TorchModel

    return TorchModel(weights, adapter, device, exact)


def _linear(weights: Mapping[str, Vectors], name: str) -> Callable[[Vectors], Vectors]:
    weight, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
    return lambda values: values @ weight.T + bias
