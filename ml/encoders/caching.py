"""An encoder that encodes each text once."""

from collections.abc import Mapping, Sequence

import numpy as np

from ml.encoders.base import Encoder, Vectors


class CachingEncoder:
    """Wraps an encoder. `known` holds vectors that the same revision made earlier."""

    def __init__(self, encoder: Encoder, known: Mapping[str, Vectors] | None = None) -> None:
        self.name = encoder.name
        self.revision = encoder.revision
        self._encoder = encoder
        self._known = dict(known or {})

    @property
    def known(self) -> Mapping[str, Vectors]:
        return self._known

    def remember(self, texts: Sequence[str], vectors: Vectors) -> None:
        self._known.update(zip(texts, vectors, strict=True))

    def encode(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return self._encoder.encode([])
        missing = [text for text in dict.fromkeys(texts) if text not in self._known]
        if missing:
            self.remember(missing, self._encoder.encode(missing))
        return np.stack([self._known[text] for text in texts])
