"""A published model's files, read without torch."""

import hashlib
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import try_to_load_from_cache
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from ml.encoders.downloads import download

_TYPES = {"F16": "<f2", "F32": "<f4", "I64": "<i8"}
_CHUNK_BYTES = 1 << 20


def model_file(name: str, file: str) -> Path:
    """A file of a folder, or of a model on huggingface.co, which is asked only the first time."""
    if Path(name).is_dir():
        return Path(name, file)
    kept = try_to_load_from_cache(name, file)
    return Path(kept) if isinstance(kept, str) else download(name, file)


def plain_tokenizer(path: Path) -> Tokenizer:
    """It neither pads nor cuts. Nothing changes its settings later, so threads can share it."""
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


class MappedTensors(Mapping[str, NDArray[Any]]):
    """A safetensors file's arrays, of which only the rows in use take memory.

    The library itself would copy a whole table, and most of a model is its table of words.
    """

    def __init__(self, path: Path) -> None:
        with safe_open(path, "numpy"), path.open("rb") as file:  # The first checks the layout.
            header = file.read(int.from_bytes(file.read(8), "little"))
            self._path, self._start = path, file.tell()
        self._entries: dict[str, Any] = json.loads(header)
        self._entries.pop("__metadata__", None)
        self._bytes = np.memmap(path, mode="r")

    def __getitem__(self, name: str) -> NDArray[Any]:
        entry = self._entries[name]
        start, count = self._start + entry["data_offsets"][0], math.prod(entry["shape"])
        values = np.frombuffer(self._bytes, _TYPES[entry["dtype"]], count, start)
        return values.reshape(entry["shape"])

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def digest(self, names: Iterable[str]) -> str:
        """Of these arrays' bytes, in this order."""
        digest = hashlib.sha256()
        with self._path.open("rb") as file:
            for name in names:
                start, end = self._entries[name]["data_offsets"]
                file.seek(self._start + start)
                for place in range(start, end, _CHUNK_BYTES):
                    digest.update(file.read(min(_CHUNK_BYTES, end - place)))
        return digest.hexdigest()[:16]
