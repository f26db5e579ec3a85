"""The entailment model's files: a multilingual DeBERTa with a three-way classifier."""

import hashlib
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ml.encoders.base import Numbers, Vectors
from ml.encoders.model_files import MappedTensors, model_file, plain_tokenizer

WIDTH, HEADS, LAYERS, EPSILON = 768, 12, 12, 1e-7
# Distances from the next up share buckets, which grow as far as the longest text.
_EXACT_DISTANCES, _BUCKETS, _LONGEST = 128, 256, 512
_DIGEST = "7c8e29f1115986d0"


class Weights(Mapping[str, Vectors]):
    """DeBERTa's weights, by the names that transformers gives them less their common prefix."""

    def __init__(self, name: str) -> None:
        """`name` is the model's on huggingface.co, or a folder with a copy."""
        self.name, path = name, model_file(name, "model.safetensors")
        with path.open("rb") as file:
            self.digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
        if self.digest != _DIGEST:
            raise ValueError("these are not the weights that essaygrade is calibrated for")
        tensors = MappedTensors(path)
        self._stored = {key.removeprefix("deberta."): one for key, one in tensors.items()}
        self.words: NDArray[np.float16] = self._stored.pop("embeddings.word_embeddings.weight")
        self.tokenizer = plain_tokenizer(model_file(name, "tokenizer.json"))

    def __getitem__(self, name: str) -> Vectors:
        return np.array(self._stored[name], np.float32)

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)

    def positions(self, layer: int, part: str) -> Vectors:
        """Each bucket of distance as a "query" or a "key": heads × their width × buckets."""
        name = f"encoder.layer.{layer}.attention.self.{part}_proj"
        projected = self._distances @ self[f"{name}.weight"].T + self[f"{name}.bias"]
        return np.ascontiguousarray(projected.T.reshape(HEADS, WIDTH // HEADS, -1))

    @cached_property
    def _distances(self) -> Vectors:
        scale, bias = self["encoder.LayerNorm.weight"], self["encoder.LayerNorm.bias"]
        return standardised(self["encoder.rel_embeddings.weight"]) * scale + bias


def standardised(rows: Vectors) -> Vectors:
    """The rows with mean 0 and variance 1 along the last axis, as in layer normalisation."""
    centred = rows - rows.mean(axis=-1, keepdims=True)
    return np.asarray(centred / np.sqrt(centred.var(axis=-1, keepdims=True) + EPSILON))


def buckets(length: int) -> tuple[int, int, Numbers]:
    """The range of buckets that a text uses, and each pair of tokens' place in that range."""
    distance = np.subtract.outer(np.arange(length), np.arange(length))
    ratio = np.maximum(np.abs(distance), _EXACT_DISTANCES) / _EXACT_DISTANCES
    share = np.log(ratio) / np.log((_LONGEST - 1) / _EXACT_DISTANCES)
    far = np.sign(distance) * (
        np.ceil(share * (_EXACT_DISTANCES - 1)).astype(int) + _EXACT_DISTANCES
    )
    bucket = np.where(np.abs(distance) <= _EXACT_DISTANCES, distance, far) + _BUCKETS
    return int(bucket.min()), int(bucket.max()) + 1, bucket - bucket.min()
