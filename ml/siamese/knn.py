"""The paper's weighted nearest neighbours, for questions that have graded answers."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ml.datasets.questions import GradedQuestion
from ml.encoders.base import Scores
from ml.siamese import KNN
from ml.siamese.grader import Grader
from ml.siamese.lexicon import Lexicon, Stems

_NEIGHBOURS = 5
_TIE = 1e-9


class KnnGrader(Grader):
    def __init__(self, lexicon: Lexicon, graded: Iterable[GradedQuestion] = ()) -> None:
        super().__init__(KNN, lexicon, graded)

    def predict(self, question: GradedQuestion, answers: Sequence[str]) -> Scores | None:
        """Credit per answer from the nearest graded ones, or None if the question has none."""
        if not question.answers:
            return None
        graded = self.lexicon.read(question.answers, question)
        weights = word_weights(graded, question.correct)
        weighted = self.lexicon.embed(list(weights)) * np.array(list(weights.values()))[:, None]
        rows = {stem: row for row, stem in enumerate(weights)}

        def sentence(text: Stems) -> Scores:
            return np.asarray(weighted[[rows[stem] for stem in text if stem in rows]].sum(axis=0))

        known, scores = np.array([sentence(text) for text in graded]), np.array(question.scores)
        texts = self.lexicon.read(answers, question)
        # Not cosine: a sum's length says how much telling evidence the answer has.
        distances = (np.linalg.norm(known - sentence(text), axis=1) for text in texts)
        return np.array([_vote(one, scores) for one in distances])


def word_weights(texts: Sequence[Stems], correct: Sequence[bool]) -> dict[str, float]:
    """IDF × (the share of correct answers that have the word − that of incorrect ones)."""
    having: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    for text, is_correct in zip(texts, correct, strict=True):
        having[is_correct].update(set(text))
    right, wrong = max(1, sum(correct)), max(1, len(correct) - sum(correct))
    return {
        stem: math.log(len(texts) / count)
        * (having[True][stem] / right - having[False][stem] / wrong)
        for stem, count in sorted((having[True] + having[False]).items())
    }


def _vote(distances: Scores, scores: Scores) -> float:
    """The nearest answers' mean score. Those tied for the last places share them."""
    places = min(_NEIGHBOURS, len(scores))
    last = np.sort(distances)[places - 1]
    nearer, tied = distances < last - _TIE, np.abs(distances - last) <= _TIE
    return float((scores[nearer].sum() + (places - nearer.sum()) * scores[tied].mean()) / places)
