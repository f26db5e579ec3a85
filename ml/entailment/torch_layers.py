"""Some of DeBERTa's layers in floating point: for a GPU, for training, and for exact results.

transformers' own cannot start at a middle layer, and project every distance again for each batch.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from ml.encoders.base import Vectors
from ml.entailment.adapter import Adapter
from ml.entailment.weights import EPSILON, HEADS, LAYERS, WIDTH, Weights, buckets

Addition = Callable[[str, torch.Tensor], torch.Tensor | float]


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

    def __call__(self, state: Vectors) -> Vectors:
        try:
            with torch.inference_mode():
                result: Vectors = self.forward(self._tensor(state)).float().cpu().numpy()
        except torch.OutOfMemoryError as error:
            raise MemoryError(str(error)) from error
        return result

    def forward(self, state: torch.Tensor, addition: Addition = lambda *_: 0.0) -> torch.Tensor:
        """Run the layers on (texts, tokens, width).

        `addition` is given a linear layer's name and input, and adds to its result.
        """

        def dense(values: torch.Tensor, name: str) -> torch.Tensor:
            return functional.linear(values, *self._pair(name)) + addition(name, values)

        start, end, all_places = buckets(state.shape[1])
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
            places = torch.from_numpy(all_places[: kept.shape[1]]).to(self._device)
            places = places.expand_as(content)
            ahead = (query @ self._tensors[f"{layer}.key"][..., start:end]).gather(-1, places)
            behind = (key @ self._tensors[f"{layer}.query"][..., start:end]).gather(-1, places.mT)
            scores = (content + ahead + behind.mT) / (3 * WIDTH / HEADS) ** 0.5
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
