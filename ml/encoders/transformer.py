"""Any sentence-transformers model, by name or folder."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ml.encoders.base import Encoder, EncoderUnavailable, Vectors
from ml.encoders.default import DEFAULT_ENCODER, DEFAULT_WEIGHTS, DefaultEncoder, NotTheDefault
from ml.encoders.devices import GpuUnusable, chosen_device, cpu_threads, note_device
from ml.encoders.windows import mean_of_windows, windows_of

if TYPE_CHECKING:
    from ml.encoders.quantised import QuantisedBert

# Another thread's search waits for one batch at most.
_BATCH_CHARACTERS = 2500
_LEAST_CHARACTERS = 40
_PROBES = ["Bogs store carbon.", "Suot varastoivat hiiltä tuhansien vuosien ajan."]
_LEAST_COSINE = 0.99

_loading = threading.Lock()


@contextmanager
def loading_model(name: str) -> Iterator[None]:
    import torch

    # A layer that the files lack starts at random, which must not change the revision.
    with _explained(name), torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        yield


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except GpuUnusable:
        raise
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

    def __init__(
        self, name: str, *, exact: bool = False, on_cpu: bool = False, gpu: str | None = None
    ) -> None:
        """`gpu` is the device to treat as one. The tests name the CPU where they have no other."""
        if not gpu and not on_cpu and chosen_device() == "cuda":
            gpu = "cuda"
        self._model = self._load(name)
        self.name = name
        self.revision = self._fingerprint()
        self._quantised: QuantisedBert | None = None
        self._batch_characters = _BATCH_CHARACTERS * (20 if gpu else 1)
        self._next_in_line, self._in_use = threading.Lock(), threading.Lock()
        if gpu:
            self._move_and_check(gpu, exact)
        elif not exact and self._is_default():
            self._quantised = self._quantise()
        precision = "int8" if self._quantised else str(self._model.dtype).removeprefix("torch.")
        self.device = note_device(name, f"{self._model.device}, {precision}")

    def encode(self, texts: Sequence[str]) -> Vectors:
        width = self._model.get_embedding_dimension() or 0
        return mean_of_windows(texts, width, self._windows, self._encode)

    def _move_and_check(self, gpu: str, exact: bool) -> None:
        expected = self.encode(_PROBES)
        try:
            (self._model if exact else self._model.half()).to(gpu)
            found = self.encode(_PROBES)
        except Exception as error:
            raise GpuUnusable(error) from error
        # By distance, since a model of static vectors gives zeros for words that it lacks.
        if not (np.square(found - expected).sum(axis=1) < 2 * (1 - _LEAST_COSINE)).all():
            raise GpuUnusable(f"the vectors of “{self.name}” differ from those on the CPU")

    def _encode(self, windows: list[str]) -> Vectors:
        import torch

        if self._quantised:
            limit = self._model.max_seq_length
            with self._turn():
                tokens = self._model.tokenizer(windows, truncation=True, max_length=limit)
            return self._quantised.encode(tokens["input_ids"], cpu_threads())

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
        if self.revision != DEFAULT_WEIGHTS:
            return False
        poolings = [getattr(module, "pooling_mode", None) for module in self._model]
        return poolings == [None, "mean"] and not self._model.default_prompt_name

    def _quantise(self) -> "QuantisedBert":
        from ml.encoders.quantised import QuantisedBert

        bert = self._model[0].auto_model
        weights = {name: values.numpy() for name, values in bert.state_dict().items()}
        heads, epsilon = bert.config.num_attention_heads, bert.config.layer_norm_eps
        return QuantisedBert(weights, heads, epsilon, self.revision)

    def _load(self, name: str) -> Any:
        # Imported here so that a process which only reads stored vectors never loads torch.
        from sentence_transformers import SentenceTransformer

        with loading_model(name):
            return SentenceTransformer(name, device="cpu")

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
        if not callable(getattr(self._model, "tokenizer", None)):
            return [[text] for text in texts]  # A model of static vectors has no window.
        limit = self._model.max_seq_length or 512
        with self._turn():
            offsets = self._model.tokenizer(
                list(texts), add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )["offset_mapping"]
        return [windows_of(*one, limit) for one in zip(texts, offsets, strict=True)]

    def _fingerprint(self) -> str:
        """A digest of the weights: a folder has no version number, and a name can be reused."""
        import torch

        digest = hashlib.sha256()
        for weights in self._model.parameters():
            digest.update(weights.detach().to("cpu", torch.float32).contiguous().numpy().data)
        return digest.hexdigest()[:16]


def load_encoder(name: str = DEFAULT_ENCODER, *, exact: bool = False) -> Encoder:
    """The named model, loaded once per process."""
    with _loading:
        return _load_once(name, exact=exact)


@cache
def _load_once(name: str, *, exact: bool) -> Encoder:
    if not exact and chosen_device() == "cpu":
        with _explained(name), suppress(NotTheDefault):
            return DefaultEncoder(name)
    return TransformerEncoder(name, exact=exact)
