"""Any sentence-transformers model, by name or folder."""

import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np

from ml.encoders.base import Encoder, Vectors, unit_rows

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# Room for the special tokens, and for a cut word that needs more tokens on its own.
_SPARE_TOKENS = 8


class EncoderUnavailable(Exception):
    pass


class TransformerEncoder:
    """Runs on the GPU if there is one, and reads the whole of a text longer than its window."""

    def __init__(self, name: str) -> None:
        # Imported here so that a process which only reads stored vectors never loads torch.
        from sentence_transformers import SentenceTransformer

        try:
            self._model = SentenceTransformer(name)
        except (OSError, ValueError) as error:
            raise EncoderUnavailable(
                f"The language model “{name}” could not be loaded. Check its name, and that "
                f"this machine has a copy or can download one. The loader said: {error}"
            ) from error
        self.name = name
        self.revision = self._fingerprint()

    def encode(self, texts: Sequence[str]) -> Vectors:
        totals = np.zeros((len(texts), self._model.get_embedding_dimension() or 0), np.float32)
        windows = [(row, part) for row, text in enumerate(texts) for part in self._windows(text)]
        if windows:
            rows, parts = zip(*windows, strict=True)
            vectors = self._model.encode(
                list(parts), normalize_embeddings=True, show_progress_bar=False
            )
            np.add.at(totals, list(rows), vectors)
        return unit_rows(totals)

    def _windows(self, text: str) -> list[str]:
        """The text in the fewest equal parts that the model reads without truncating."""
        limit = (self._model.max_seq_length or 512) - _SPARE_TOKENS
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


def load_encoder(name: str = DEFAULT_ENCODER) -> Encoder:
    """The named model, loaded once per process."""
    return _load_once(name)


_load_once = cache(TransformerEncoder)
