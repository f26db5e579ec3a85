"""Predicting with one of the paper's networks, on the GPU if there is one."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from ml.datasets.questions import GradedQuestion
from ml.encoders.base import Scores, Vectors
from ml.siamese.cases import Case, exemplars_among, make_case
from ml.siamese.grader import Grader
from ml.siamese.lexicon import Lexicon, Stems
from ml.siamese.networks import SiameseNetwork

_BATCH_WORDS = 8000
# Less padding than this is cheaper than another pass through the network.
_PADDING_WORDS = 150


class NetworkGrader(Grader):
    def __init__(
        self,
        name: str,
        lexicon: Lexicon,
        graded: Iterable[GradedQuestion] = (),
        weights: Mapping[str, Vectors] | None = None,
    ) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network = SiameseNetwork(name, lexicon.width)
        if weights is not None:
            self.network.load_state_dict({key: torch.tensor(weights[key]) for key in weights})
        self.network.to(self.device)
        # No more of the students' text is kept, and so saved, than the network reads.
        exemplars = (one.subset(np.flatnonzero(one.correct).tolist()) for one in graded)
        super().__init__(name, lexicon, exemplars if self.network.exemplars else ())

    def predict(self, question: GradedQuestion, answers: Sequence[str]) -> Scores:
        """The probability that each answer is correct. With several references, the best counts."""
        by_reference = [self.probabilities(cases) for cases in self.cases(question, answers)]
        return np.asarray(np.max(by_reference, axis=0))

    def cases(self, question: GradedQuestion, answers: Sequence[str]) -> list[list[Case]]:
        """The inputs for `answers`, for each reference. Only `question` supplies exemplars."""
        texts = self.lexicon.read(answers, question)
        graded = self.lexicon.read(question.answers, question)
        # An arbitrary order, but the same whatever the order of the rows.
        candidates = sorted(
            exemplars_among(graded, question.correct),
            key=lambda text: zlib.crc32(" ".join(text).encode()),
        )
        return [
            [make_case(text, reference, candidates, self.network.exemplars) for text in texts]
            for reference in self.lexicon.read(question.references or [""], question)
        ]

    def probabilities(self, cases: Sequence[Case]) -> Scores:
        if not cases:
            return np.zeros(0)
        with torch.no_grad():
            return np.asarray(self.logits(cases).sigmoid().cpu().numpy(), np.float64)

    def logits(self, cases: Sequence[Case]) -> Tensor:
        """A logit per case. Each distinct text is encoded once, beside others of its length."""
        texts = sorted(dict.fromkeys(text for case in cases for text in case), key=len)[::-1]
        parts = [self.network.encode(*self._padded(alike)) for alike in _by_length(texts)]
        rows = {text: row for row, text in enumerate(texts)}
        inputs = torch.tensor([[rows[text] for text in case] for case in cases], device=self.device)
        return self.network(torch.cat(parts)[inputs])

    def weights(self) -> dict[str, Vectors]:
        return {key: one.cpu().numpy().copy() for key, one in self.network.state_dict().items()}

    def _padded(self, texts: Sequence[Stems]) -> tuple[Tensor, Tensor]:
        """The word vectors, which training leaves as they are. An empty text is one of zeros."""
        lengths = np.array([len(text) for text in texts])
        words = np.zeros((len(texts), max(1, lengths.max()), self.lexicon.width), np.float32)
        is_word = np.arange(words.shape[1]) < lengths[:, None]
        words[is_word] = self.lexicon.embed([stem for text in texts for stem in text])
        return (
            torch.from_numpy(words).to(self.device),
            torch.from_numpy(np.maximum(lengths, 1)).to(self.device),
        )


def _by_length(longest_first: Sequence[Stems]) -> Iterator[list[Stems]]:
    batch: list[Stems] = []
    for place, text in enumerate(longest_first):
        longest = len(batch[0]) if batch else 0
        padding = (longest - len(text)) * (len(longest_first) - place)
        is_much_shorter = 2 * len(text) < longest and padding > _PADDING_WORDS
        if is_much_shorter or len(batch) * (longest + 1) > _BATCH_WORDS:
            yield batch
            batch = []
        batch.append(text)
    yield batch
