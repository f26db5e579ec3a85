"""A BERT with mean pooling in 8-bit integers."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from ml.encoders.base import Vectors, unit_rows
from ml.encoders.integer_graph import RUNTIME, IntegerGraph, equal_lengths, session

_BATCH_TOKENS = 768


class QuantisedBert:
    """A BERT encoder that runs in integers on the CPU. Threads can share it."""

    def __init__(
        self,
        weights: Mapping[str, Vectors],
        heads: int,
        epsilon: float,
        revision: str | None = None,
    ) -> None:
        """`weights` is a BertModel's state dictionary. With a `revision`, its graph is kept."""
        self._words = weights["embeddings.word_embeddings.weight"]
        self._places = (
            weights["embeddings.position_embeddings.weight"]
            + weights["embeddings.token_type_embeddings.weight"][0]
        )
        made_from = (revision, f"{heads} {epsilon}", Path(__file__)) if revision else None
        self._session = session(partial(_converted, weights, heads, epsilon), made_from)

    def encode(self, token_ids: Sequence[Sequence[int]], threads: int) -> Vectors:
        """A unit row per text."""
        vectors = np.zeros((len(token_ids), self._words.shape[1]), np.float32)

        def run(rows: list[int]) -> None:
            ids = np.stack([token_ids[row] for row in rows], axis=1)
            tokens = self._words[ids] + self._places[: len(ids), None]
            vectors[rows] = self._session.run(None, {"tokens": tokens})[0].mean(axis=0)

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(run, equal_lengths(token_ids, _BATCH_TOKENS)))
        return unit_rows(vectors)


def _converted(weights: Mapping[str, Vectors], heads: int, epsilon: float) -> bytes:
    """From tokens × texts × width to the same. In that order, no head's part has to be copied."""
    graph = IntegerGraph(weights, epsilon)
    node, multiply = graph.node, partial(graph.node, "FusedMatMul", domain=RUNTIME, transBatchB=1)
    scale = (len(weights["embeddings.LayerNorm.bias"]) / heads) ** -0.5
    state, layer = graph.normalised("tokens", "embeddings"), 0
    while f"{(name := f'encoder.layer.{layer}')}.output.dense.weight" in weights:
        parts = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        query, key, value = (
            node("Reshape", one, np.array([0, 0, heads, -1]))
            for one in graph.separately(state, *parts)
        )
        # For sentences, the runtime's own attention takes half as long again as these steps.
        scores = multiply(query, key, transBatchA=1, transB=1, alpha=scale)
        by_head = multiply(node("Softmax", scores, axis=-1), value)
        by_token = node("Transpose", by_head, perm=[2, 0, 1, 3])
        state = graph.after_attention(state, node("Reshape", by_token, np.array([0, 0, -1])), name)
        layer += 1
    return graph.finished({"tokens": np.float32}, [state])
