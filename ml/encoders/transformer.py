"""Any sentence-transformers model, by name or folder."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from ml.encoders.base import Encoder, Vectors, unit_rows

if TYPE_CHECKING:
    from ml.encoders.quantised import QuantisedBert

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_DEFAULT_WEIGHTS = "56bed475c1b4eef6"

# Room for the special tokens, and for a cut word that needs more tokens on its own.
_SPARE_TOKENS = 8
# Their mean is all that is kept, so more would add time and little else.
_MOST_WINDOWS = 64
# Another thread's search waits for one batch at most.
_BATCH_CHARACTERS = 2500
_LEAST_CHARACTERS = 40
# Their tokens are held in memory together.
_TEXTS_AT_ONCE = 4096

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
    """A sentence-transformers model. It reads a text longer than its window in parts.

    Unless it is `exact`, it runs in half precision on a GPU, and the default model runs in 8-bit
    integers on a CPU. The revision is the same, so that all workers share their stored vectors.
    """

    def __init__(self, name: str, *, exact: bool = False, on_cpu: bool = False) -> None:
        self._model = self._load(name).to("cpu") if on_cpu else self._load(name)
        self.name = name
        self.revision = self._fingerprint()
        device = self._model.device
        self._quantised: QuantisedBert | None = None
        if device.type == "cuda" and not exact:
            self._model.half()
        elif device.type == "cpu" and not exact and self._is_default():
            self._quantised = self._quantise()
        precision = "int8" if self._quantised else str(self._model.dtype).removeprefix("torch.")
        self.device = note_device(name, f"{device}, {precision}")
        self._batch_characters = _BATCH_CHARACTERS * (1 if device.type == "cpu" else 20)
        self._next_in_line, self._in_use = threading.Lock(), threading.Lock()

    def encode(self, texts: Sequence[str]) -> Vectors:
        totals = np.zeros((len(texts), self._model.get_embedding_dimension() or 0), np.float32)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            windows = self._windows(texts[start : start + _TEXTS_AT_ONCE])
            rows = [start + row for row, parts in enumerate(windows) for _ in parts]
            np.add.at(totals, rows, self._encode([part for parts in windows for part in parts]))
        return unit_rows(totals)

    def _encode(self, windows: list[str]) -> Vectors:
        import torch

        if self._quantised:
            limit = self._model.max_seq_length
            with self._turn():
                tokens = self._model.tokenizer(windows, truncation=True, max_length=limit)
            return self._quantised.encode(tokens["input_ids"], torch.get_num_threads())

        vectors = np.zeros((len(windows), self._model.get_embedding_dimension() or 0), np.float32)
        waiting = sorted(range(len(windows)), key=lambda row: len(windows[row]))
        while waiting:
            longest = max(_LEAST_CHARACTERS, len(windows[waiting[-1]]))
            rows = waiting[-max(1, self._batch_characters // longest) :]
            try:
                with self._turn():
                    vectors[rows] = self._model.encode(
                        [windows[row] for row in rows],
                        batch_size=len(rows),
                        normalize_embeddings=True,
                        show_progress_bar=False,
                    )
            except torch.OutOfMemoryError:
                if len(rows) == 1:
                    raise
                self._batch_characters = len(rows) * longest // 2
                continue
            del waiting[-len(rows) :]
        return vectors

    def _is_default(self) -> bool:
        """Whether it is the one model whose quality in integers is measured, or a copy of it."""
        if self.revision != _DEFAULT_WEIGHTS:
            return False
        poolings = [getattr(module, "pooling_mode", None) for module in self._model]
        return poolings == [None, "mean"] and not self._model.default_prompt_name

    def _quantise(self) -> "QuantisedBert":
        from ml.encoders.quantised import QuantisedBert

        bert = self._model[0].auto_model
        weights = {name: values.numpy() for name, values in bert.state_dict().items()}
        return QuantisedBert(weights, bert.config.num_attention_heads, bert.config.layer_norm_eps)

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

    def _windows(self, texts: Sequence[str]) -> list[list[str]]:
        """Each text in the fewest equal parts that fit the model, or an even sample of them."""
        if not callable(getattr(self._model, "tokenizer", None)):
            return [[text] for text in texts]  # A model of static vectors has no window.
        limit = (self._model.max_seq_length or 512) - _SPARE_TOKENS
        with self._turn():
            offsets = self._model.tokenizer(
                list(texts), add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )["offset_mapping"]
        windows = []
        for text, tokens in zip(texts, offsets, strict=True):
            count = max(1, -(-len(tokens) // limit))
            cuts = [tokens[len(tokens) * part // count][0] for part in range(1, count)]
            parts = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
            kept = min(count, _MOST_WINDOWS)
            windows.append([parts[place * count // kept] for place in range(kept)])
        return windows

    def _fingerprint(self) -> str:
        """A digest of the weights: a folder has no version number, and a name can be reused."""
        import torch

        digest = hashlib.sha256()
        for weights in self._model.parameters():
            digest.update(weights.detach().to("cpu", torch.float32).contiguous().numpy().data)
        return digest.hexdigest()[:16]


def note_device(name: str, device: str) -> str:
    _devices[name] = device
    return device


def loaded_devices() -> list[str]:
    """Each model that this process has loaded, and where it runs. It does not import torch."""
    return [f"{name} on {device}" for name, device in list(_devices.items())]


def load_encoder(name: str = DEFAULT_ENCODER, *, exact: bool = False) -> Encoder:
    """The named model, loaded once per process."""
    with _loading:
        return _load_once(name, exact=exact)


_load_once = cache(TransformerEncoder)
