"""A BERT with mean pooling in 8-bit integers."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from ml.encoders.base import Vectors, unit_rows
from ml.encoders.integer_graph import RUNTIME, IntegerGraph, equal_lengths, session

_BATCH_TOKENS = 512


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
            ids = np.array([token_ids[row] for row in rows])
            tokens = self._words[ids] + self._places[: ids.shape[1]]
            vectors[rows] = self._session.run(None, {"tokens": tokens})[0].mean(axis=1)

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(run, equal_lengths(token_ids, _BATCH_TOKENS)))
        return unit_rows(vectors)


def _converted(weights: Mapping[str, Vectors], heads: int, epsilon: float) -> bytes:
    graph = IntegerGraph(weights, epsilon)
    state, layer = graph.normalised("tokens", "embeddings"), 0
    while f"{(name := f'encoder.layer.{layer}')}.output.dense.weight" in weights:
        parts = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        attended = graph.node(
            "MultiHeadAttention", *graph.separately(state, *parts), num_heads=heads, domain=RUNTIME
        )
        state, layer = graph.after_attention(state, attended, name), layer + 1
    return graph.finished({"tokens": np.float32}, [state])
