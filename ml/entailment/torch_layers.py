"""Some of DeBERTa's layers in floating point: for a GPU, for training, and for exact results.

transformers' own cannot start at a middle layer, and project every distance again for each batch.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from ml.encoders.base import Vectors
from ml.entailment.adapter import TOP, Adapter
from ml.entailment.weights import EPSILON, HEADS, LAYERS, WIDTH, Weights, buckets

Addition = Callable[[str, torch.Tensor], torch.Tensor]


class TorchModel:
    """The whole model up to its pooler. It pads a batch, which stays on the device throughout."""

    def __init__(self, weights: Weights, adapter: Adapter, device: str, exact: bool) -> None:
        # DeBERTa's attention can overflow float16, which has a narrower range than bfloat16.
        # Cards before Ampere only emulate that, with no gain in speed.
        is_halved = not exact and (
            device == "cpu" or torch.cuda.is_bf16_supported(including_emulation=False)
        )
        self._device, self._dtype = device, torch.bfloat16 if is_halved else torch.float32
        self.precision = str(self._dtype).removeprefix("torch.")
        self._words = weights.words
        self._lower = TorchLayers(weights, range(TOP.start), None, device, self._dtype)
        self._tops = [TorchLayers(weights, TOP, a, device, self._dtype) for a in (None, adapter)]

    def lower_states(self, ids: list[list[int]]) -> list[Vectors]:
        with _inference():
            states = _array(self._lowered(ids)[0])
        return [state[: len(one)] for state, one in zip(states, ids, strict=True)]

    def first_tokens(self, ids: list[list[int]], tuned: bool) -> list[Vectors]:
        with _inference():
            state, padding = self._lowered(ids)
            found = [top.forward(state, padding=padding)[:, 0] for top in self._tops[: 1 + tuned]]
            return list(_array(torch.stack(found)))

    def _lowered(self, ids: list[list[int]]) -> tuple[torch.Tensor, torch.Tensor | None]:
        lengths = np.array([len(one) for one in ids])
        is_padding = np.arange(lengths.max()) >= lengths[:, None]
        places = np.zeros(is_padding.shape, np.int64)
        # Each word is sent once and as it is stored, or copying would take longer than the layers.
        used, places[~is_padding] = np.unique(list(chain(*ids)), return_inverse=True)
        words = torch.from_numpy(self._words[used]).to(self._device).to(self._dtype)
        state = functional.embedding(torch.from_numpy(places).to(self._device), words)
        padding = torch.from_numpy(is_padding).to(self._device) if is_padding.any() else None
        return self._lower.forward(state, padding=padding), padding


class TorchLayers:
    """The same layers as `IntegerLayers`, in torch."""

    def __init__(
        self,
        weights: Weights,
        layers: range,
        adapter: Adapter | None = None,
        device: str = "cpu",
        dtype: Any = torch.float32,
    ) -> None:
        self._layers, self._device, self._dtype = layers, device, dtype
        prefixes = ("embeddings.LayerNorm", *(f"encoder.layer.{layer}." for layer in layers))
        arrays = {name: weights[name] for name in weights if name.startswith(prefixes)}
        arrays |= adapter.applied_to(weights) if adapter else {}
        for part in ("query", "key"):
            arrays |= {f"{layer}.{part}": weights.positions(layer, part) for layer in layers}
        self._tensors = {name: self._tensor(values) for name, values in arrays.items()}

    def forward(
        self,
        state: torch.Tensor,
        addition: Addition | None = None,
        padding: torch.Tensor | None = None,
    ) -> torch.Tensor:
        """Run the layers on (texts, tokens, width).

        `addition` is given a linear layer's name and input, and adds to its result.
        `padding` is (texts, tokens), and true past a text's end.
        """

        def dense(values: torch.Tensor, name: str) -> torch.Tensor:
            result = functional.linear(values, *self._pair(name))
            return result + addition(name, values) if addition else result

        start, end, distances = buckets(state.shape[1])
        # Once, since a copy waits for all that the device has been given.
        all_places = torch.from_numpy(distances).to(self._device)
        if not self._layers.start:
            state = self._normalised(state, "embeddings")
        for layer in self._layers:
            name = f"encoder.layer.{layer}"
            kept = state[:, :1] if layer == LAYERS - 1 else state
            query, key, value = (
                dense(one, f"{name}.attention.self.{part}_proj")
                .unflatten(-1, (HEADS, -1))
                .transpose(1, 2)
                for one, part in ((kept, "query"), (state, "key"), (state, "value"))
            )
            content = query @ key.mT
            places = all_places[: kept.shape[1]].expand_as(content)
            ahead = (query @ self._tensors[f"{layer}.key"][..., start:end]).gather(-1, places)
            behind = (key @ self._tensors[f"{layer}.query"][..., start:end]).gather(-1, places.mT)
            scores = (content + ahead + behind.mT) / (3 * WIDTH / HEADS) ** 0.5
            if padding is not None:
                scores.masked_fill_(padding[:, None, None], -torch.inf)
            attended = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
            added = dense(attended, f"{name}.attention.output.dense")
            state = self._normalised(kept + added, f"{name}.attention.output")
            inner = functional.gelu(dense(state, f"{name}.intermediate.dense"))
            state = self._normalised(state + dense(inner, f"{name}.output.dense"), f"{name}.output")
        return state

    def _normalised(self, state: torch.Tensor, name: str) -> torch.Tensor:
        return functional.layer_norm(state, [WIDTH], *self._pair(f"{name}.LayerNorm"), EPSILON)

    def _pair(self, name: str) -> tuple[torch.Tensor, torch.Tensor]:
        return self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]

    def _tensor(self, values: Vectors) -> torch.Tensor:
        return torch.from_numpy(values).to(self._device, self._dtype)


@contextmanager
def _inference() -> Iterator[None]:
    try:
        with torch.inference_mode():
            yield
    except torch.OutOfMemoryError as error:
        raise MemoryError(str(error)) from error


def _array(values: torch.Tensor) -> Vectors:
    """NumPy has no bfloat16."""
    return np.asarray(values.float().cpu().numpy())
