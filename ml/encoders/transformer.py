"""Any sentence-transformers model, by name or folder."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from ml.encoders.base import Encoder, Vectors, unit_rows

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# Room for the special tokens, and for a cut word that needs more tokens on its own.
_SPARE_TOKENS = 8
# Another thread's search waits for one batch at most.
_BATCH_CHARACTERS = 2500
_BATCH_TEXTS = 64

_loading = threading.Lock()
_devices: dict[str, str] = {}


class EncoderUnavailable(Exception):
    pass


@contextmanager
def loading_model(name: str) -> Iterator[None]:
    import torch

    try:
        # A layer that the files lack starts at random, which must not change the revision.
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            yield
    except Exception as error:  # A damaged file can raise nearly anything.
        raise EncoderUnavailable(
            f"The language model “{name}” could not be loaded. Check its name, and that "
            f"this machine has a copy or can download one. The loader said: {error}"
        ) from error


class TransformerEncoder:
    """Runs on the GPU if there is one, and reads the whole of a text longer than its window."""

    def __init__(self, name: str) -> None:
        self._model = self._load(name)
        self.name = name
        self.revision = self._fingerprint()
        device = self._model.device
        if device.type == "cuda":
            # After the fingerprint, so that workers with and without a GPU share their vectors.
            self._model.half()
        _devices[name] = f"{device}, float16" if device.type == "cuda" else str(device)
        self._batch_characters = _BATCH_CHARACTERS * (1 if device.type == "cpu" else 10)
        self._next_in_line, self._in_use = threading.Lock(), threading.Lock()

    def encode(self, texts: Sequence[str]) -> Vectors:
        import torch

        totals = np.zeros((len(texts), self._model.get_embedding_dimension() or 0), np.float32)
        windows = [(row, part) for row, text in enumerate(texts) for part in self._windows(text)]
        windows.sort(key=lambda window: len(window[1]))
        while windows:
            size = min(_BATCH_TEXTS, 1 + self._batch_characters // (1 + len(windows[-1][1])))
            rows, parts = zip(*windows[-size:], strict=True)
            try:
                with self._turn():
                    vectors = self._model.encode(
                        list(parts),
                        batch_size=size,
                        normalize_embeddings=True,
                        show_progress_bar=False,
                    )
            except torch.OutOfMemoryError:
                if len(parts) == 1:
                    raise
                self._batch_characters = min(self._batch_characters, sum(map(len, parts))) // 2
                continue
            del windows[-size:]
            np.add.at(totals, list(rows), vectors)
        return unit_rows(totals)

    def _load(self, name: str) -> Any:
        # Imported here so that a process which only reads stored vectors never loads torch.
        from sentence_transformers import SentenceTransformer

        with loading_model(name):
            return SentenceTransformer(name)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """The tokenizer keeps settings between calls, so it serves one thread at a time."""
        # With one lock, a long job would take it again before a waiting thread woke.
        with self._next_in_line:
            self._in_use.acquire()
        try:
            yield
        finally:
            self._in_use.release()

    def _windows(self, text: str) -> list[str]:
        """The text in the fewest equal parts that the model reads without truncating."""
        if not callable(getattr(self._model, "tokenizer", None)):
            return [text]  # A model of static vectors has no window.
        limit = (self._model.max_seq_length or 512) - _SPARE_TOKENS
        with self._turn():
            tokens = self._model.tokenizer(
                text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )["offset_mapping"]
        count = max(1, -(-len(tokens) // limit))
        cuts = [tokens[len(tokens) * part // count][0] for part in range(1, count)]
        return [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]

    def _fingerprint(self) -> str:
        """A digest of the weights: a folder has no version number, and a name can be reused."""
        import torch

        digest = hashlib.sha256()
        for weights in self._model.parameters():
            digest.update(weights.detach().to("cpu", torch.float32).contiguous().numpy().data)
        return digest.hexdigest()[:16]


def loaded_devices() -> list[str]:
    """Each model that this process has loaded, and where it runs. It does not import torch."""
    return [f"{name} on {device}" for name, device in list(_devices.items())]


def load_encoder(name: str = DEFAULT_ENCODER) -> Encoder:
    """The named model, loaded once per process."""
    with _loading:
        return _load_once(name)


_load_once = cache(TransformerEncoder)
