"""A text as the mean of its words' vectors."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ml.encoders.base import Vectors, revision_of, unit_rows
from ml.encoders.word_vectors import read_word_vectors

_WORD = re.compile(r"\w+(?:['-]\w+)*")


class MeanVectorsEncoder:
    """The mean of a text's word vectors. A text with no word in the file is a row of zeros."""

    def __init__(self, path: str) -> None:
        self._vectors = read_word_vectors(Path(path).expanduser())
        self.name = f"vectors:{path}"
        self.revision = revision_of("\n".join(self._vectors.rows), self._vectors.matrix)

    def encode(self, texts: Sequence[str]) -> Vectors:
        matrix = self._vectors.matrix
        totals = np.zeros((len(texts), matrix.shape[1]), np.float32)
        for row, text in enumerate(texts):
            plain = unicodedata.normalize("NFC", text).replace("’", "'")
            totals[row] = matrix[list(self._rows(_WORD.findall(plain)))].sum(axis=0)
        return unit_rows(totals)

    def _rows(self, words: list[str]) -> Iterator[int]:
        """Each word as written, or else in lower case, or else in its parts."""
        known = self._vectors.rows
        for word in words:
            if (row := known.get(word, known.get(word.lower()))) is not None:
                yield row
            elif len(parts := re.split("['-]", word)) > 1:
                yield from self._rows(parts)
