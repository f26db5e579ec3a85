"""What the paper's models share: a lexicon, the graded answers that they compare with, a file."""

import copy
import json
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from ml.datasets.questions import GradedQuestion
from ml.encoders.base import Encoder, Scores, Vectors
from ml.siamese.lexicon import Lexicon
from ml.text.words import fold

MODEL_KEY = "siamese_model"
"""In a saved file's metadata, the model's name."""
NO_OPINION = 0.5


class Grader(ABC):
    def __init__(self, name: str, lexicon: Lexicon, graded: Iterable[GradedQuestion]) -> None:
        self.name, self.lexicon, self.graded = name, lexicon, list(graded)
        # By the reference too: many questions are called "Question 1" or "Explain why".
        self._graded_by_text = {
            (fold(question.text), fold(reference)): question
            for question in self.graded
            for reference in question.references
        }

    @abstractmethod
    def predict(self, question: GradedQuestion, answers: Sequence[str]) -> Scores | None:
        """Credit for `answers`, given the question's graded ones. None if it does not apply."""

    def credit(
        self, question: str, reference: str, answers: Sequence[str], encoder: Encoder, language: str
    ) -> Scores:
        """`predict`, given whatever graded answers it was trained with for this question."""
        known = self._known(question, reference)
        credit = self.predict(known, answers) if language == self.lexicon.language else None
        return np.full(len(answers), NO_OPINION) if credit is None else credit

    def applies(self, question: str, reference: str, language: str) -> bool:
        """Whether `credit` has an opinion."""
        known = self._known(question, reference)
        return language == self.lexicon.language and self.predict(known, []) is not None

    def for_question(self, question: str, references: Sequence[str]) -> Self:
        """A copy that knows the question under all its references, if it does under one.

        The best reference counts, so a newly added one would lift every answer to `NO_OPINION`.
        """
        keys = [(fold(question), fold(reference)) for reference in references]
        known = [self._graded_by_text[key] for key in keys if key in self._graded_by_text]
        bound = copy.copy(self)
        bound._graded_by_text = dict.fromkeys(keys, known[0]) if known else {}
        return bound

    def weights(self) -> dict[str, Vectors]:
        return {}

    def save(self, path: Path) -> None:
        """Write one file that needs no other. It holds the text of `graded`."""
        texts = {
            "language": self.lexicon.language,
            "uses": self.lexicon.uses,
            "stems": self.lexicon.stems,
            "graded": [asdict(one) | {"answer_ids": []} for one in self.graded],
        }
        tensors: dict[str, NDArray[Any]] = {
            **self.weights(),
            "vectors": self.lexicon.matrix.astype(np.float16),
            "texts": np.frombuffer(zlib.compress(json.dumps(texts).encode()), np.uint8),
        }
        path.write_bytes(save(tensors, {MODEL_KEY: self.name, "vectors": self.lexicon.source}))

    def _known(self, question: str, reference: str) -> GradedQuestion:
        graded = self._graded_by_text.get((fold(question), fold(reference)))
        return replace(graded or GradedQuestion(question, []), references=[reference])


def read_parts(
    path: Path, metadata: Mapping[str, str]
) -> tuple[Lexicon, list[GradedQuestion], dict[str, Vectors]]:
    """The lexicon, graded answers and weights that `Grader.save` wrote."""
    tensors = load_file(path)
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise ValueError("some of its numbers are not finite")
    texts = json.loads(zlib.decompress(tensors.pop("texts").tobytes()))
    matrix = tensors.pop("vectors").astype(np.float32)
    if matrix.ndim != 2 or len(matrix) != len(texts["stems"]):
        raise ValueError("its vectors do not match its words")
    lexicon = Lexicon(texts["language"], texts["uses"], texts["stems"], matrix, metadata["vectors"])
    return lexicon, [GradedQuestion(**fields) for fields in texts["graded"]], tensors
