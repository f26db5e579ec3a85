"""Some of DeBERTa's layers in 8-bit integers, for a CPU."""

from collections import ChainMap
from pathlib import Path

import numpy as np

from ml.encoders.base import Vectors
from ml.encoders.integer_graph import IntegerGraph, session
from ml.entailment.adapter import TOP, Adapter
from ml.entailment.weights import EPSILON, HEADS, LAYERS, WIDTH, Weights, buckets

_SCALE = np.array((3 * WIDTH / HEADS) ** -0.5, np.float32)
_MODULES = [
    Path(__file__).with_name(f"{one}.py") for one in ("integer_layers", "weights", "adapter")
]


class IntegerModel:
    """The whole model up to its pooler. The pairs of a batch must have one length."""

    precision = "int8"

    def __init__(self, weights: Weights, adapter: Adapter) -> None:
        self._words, self._lower = weights.words, IntegerLayers(weights, range(TOP.start))
        self._tops = IntegerLayers(weights, TOP), IntegerLayers(weights, TOP, adapter)

    def lower_states(self, ids: list[list[int]]) -> list[Vectors]:
        return list(self._lowered(ids))

    def first_tokens(self, ids: list[list[int]], tuned: bool) -> list[Vectors]:
        state = self._lowered(ids)
        return [top(state)[:, 0] for top in self._tops[: 1 + tuned]]

    def _lowered(self, ids: list[list[int]]) -> Vectors:
        return self._lower(self._words[np.array(ids)].astype(np.float32))


class IntegerLayers:
    """From texts × tokens × width to the same. The last layer gives the first token only."""

    def __init__(self, weights: Weights, layers: range, adapter: Adapter | None = None) -> None:
        settings = weights.digest, str(layers), adapter.revision if adapter else ""
        self._session = session(
            lambda: _Conversion(weights, adapter).of(layers), [*settings, *_MODULES]
        )

    def __call__(self, state: Vectors) -> Vectors:
        start, end, places = buckets(state.shape[1])
        given = {"state": state, "start": np.array([start]), "end": np.array([end])}
        return np.asarray(self._session.run(None, {**given, "places": places[None, None]})[0])


class _Conversion:
    def __init__(self, weights: Weights, adapter: Adapter | None) -> None:
        self._weights = weights
        changed = adapter.applied_to(weights) if adapter else {}
        self._graph = IntegerGraph(ChainMap(changed, weights), EPSILON)  # type: ignore[arg-type]

    def of(self, layers: range) -> bytes:
        state = "state" if layers.start else self._graph.normalised("state", "embeddings")
        for layer in layers:
            state = self._layer(state, layer)
        inputs = {"state": np.float32, **dict.fromkeys(("start", "end", "places"), np.int64)}
        return self._graph.finished(inputs, [state])

    def _layer(self, state: str, layer: int) -> str:
        graph, node, name = self._graph, self._graph.node, f"encoder.layer.{layer}"
        parts = (f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value"))
        query, key, value = (
            node("Transpose", node("Reshape", one, np.array([0, 0, HEADS, -1])), perm=[0, 2, 1, 3])
            for one in graph.separately(state, *parts)
        )
        places = "places"
        if layer == LAYERS - 1:
            state, query, places = self._first(state, 1), self._first(query), self._first(places)
        content = node("MatMul", query, self._turned(key))
        places = node("Expand", places, node("Shape", content))
        ahead = self._by_distance(query, layer, "key", places)
        behind = self._turned(self._by_distance(key, layer, "query", self._turned(places)))
        scores = node("Mul", node("Sum", content, ahead, behind), _SCALE)
        attended = node("MatMul", node("Softmax", scores, axis=-1), value)
        attended = node("Transpose", attended, perm=[0, 2, 1, 3])
        return graph.after_attention(state, node("Reshape", attended, np.array([0, 0, -1])), name)

    def _by_distance(self, tokens: str, layer: int, part: str, places: str) -> str:
        node = self._graph.node
        used = node("Slice", self._weights.positions(layer, part), "start", "end", np.array([2]))
        return node("GatherElements", node("MatMul", tokens, used), places, axis=-1)

    def _turned(self, values: str) -> str:
        return self._graph.node("Transpose", values, perm=[0, 1, 3, 2])

    def _first(self, values: str, axis: int = 2) -> str:
        return self._graph.node("Slice", values, *np.array([[0], [1], [axis]]))
