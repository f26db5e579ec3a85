"""The default cross-encoder."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from scipy.special import erf

from ml.encoders.base import Vectors
from ml.encoders.integer_graph import equal_lengths
from ml.entailment.base import CREDIT, Pair
from ml.entailment.integer_layers import IntegerLayers
from ml.entailment.weights import LAYERS


class Deberta:
    def __init__(self, weights, adapter, exact=False):
        self.name, self.revision, self.device = weights.name, weights.digest, "cpu, int8"
        self._weights = weights
        self._layers = IntegerLayers(weights, range(LAYERS))
        self._head = [
            weights[f"{n}.{p}"] for n in ("pooler.dense", "classifier") for p in ("weight", "bias")
        ]

    def read(self, pairs: Sequence[Pair], *, tuned: bool = False) -> Vectors:
        ids = [one.ids[:500] for one in self._weights.tokenizer.encode_batch(list(pairs))]
        out = np.zeros((len(pairs), 4 + 64), np.float32)
        a, b, c, d = self._head

        def run(rows):
            first = self._layers(self._weights.words[np.array([ids[r] for r in rows])].astype("f"))[
                :, 0
            ]
            x = first @ a.T + b
            logits = (x * (1 + erf(x / 2**0.5)) / 2) @ c.T + d
            out[rows] = np.column_stack(
                [logits, (logits[:, 0] - logits[:, 1:].max(axis=1)) / 2, first[:, :64]]
            )

        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            list(pool.map(run, equal_lengths(ids, 256)))
        return out if tuned else out[:, :CREDIT]
