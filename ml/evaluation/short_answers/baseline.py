"""The untuned short-answer model that the default has to beat."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ml.datasets.questions import GradedQuestion
from ml.encoders.base import Encoder, Scores, Vectors, without_direction
from ml.text.words import words

_RIDGE, _FALLOFF, _SHARED = 0.3, 1.5, 0.1
_ANSWERS_PER_GROUP = 3


class BaselineHead:
    """Logistic regression on likenesses and length, each also less the class's mean."""

    def __init__(self, questions: Iterable[GradedQuestion], encoder: Encoder) -> None:
        questions, self._encoder = list(questions), encoder
        self._fitted = make_pipeline(StandardScaler(), LogisticRegression()).fit(
            np.vstack([self._compare(one)[0] for one in questions]),
            [correct for one in questions for correct in one.correct],
        )

    def model(self, question: GradedQuestion) -> "BaselineModel":
        """The baseline for a question. It is shown the answers, and none of their marks."""
        features, similarity = self._compare(question)
        return BaselineModel(self._fitted.predict_proba(features)[:, 1], similarity)

    def _compare(self, question: GradedQuestion) -> tuple[Scores, Scores]:
        """Each answer's features, and its similarity to each classmate."""
        count = len(question.answers)
        texts = [*question.answers, *question.references]
        meaning = self._encoder.encode(texts)
        asked = self._encoder.encode([question.text])[0]
        beyond = without_direction(meaning, asked)
        tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
        wording = tfidf.fit_transform([*texts, "-"])[:-1]
        by_meaning, by_wording = meaning @ meaning.T, (wording @ wording.T).toarray()
        used = [set(words(text)) for text in texts]
        common = np.array([[len(a & b) for b in used[count:]] for a in used[:count]])
        sizes = np.maximum([len(one) for one in used], 1)
        ours, theirs = sizes[:count, None], sizes[count:]
        overlaps = [common / ours, common / theirs, common / (ours + theirs - common)]
        likenesses = [one[:count, count:] for one in (by_meaning, beyond @ beyond.T, by_wording)]
        lengths = np.log1p([len(words(answer)) for answer in question.answers])
        best = np.max([*likenesses, *overlaps], axis=2)
        features = np.column_stack([*best, meaning[:count] @ asked, lengths])
        similarity = (
            _centred(by_meaning[:count, :count]) + _centred(by_wording[:count, :count])
        ) / 2
        return np.hstack([features, features - features.mean(axis=0)]), similarity


def _centred(cosines: Scores | Vectors) -> Scores:
    """The cosines of the same vectors, less their mean."""
    products = cosines - cosines.mean(axis=0) - cosines.mean(axis=1)[:, None] + cosines.mean()
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-6))
    return np.asarray(products / np.outer(lengths, lengths))


class BaselineModel:
    """Kernel regression on the head's errors, the most doubtful answer next, and Ward's groups."""

    def __init__(self, priors: Scores, similarity: Scores) -> None:
        self._priors, self._similarity = priors, similarity
        self._kernel = np.exp(_FALLOFF * (similarity - 1)) + _SHARED
        self._scores: dict[int, float] = {}

    def record(self, index: int, score: float) -> None:
        self._scores[index] = score

    def predict(self) -> list[float]:
        rows, scores = list(self._scores), np.array(list(self._scores.values()))
        among = self._kernel[np.ix_(rows, rows)] + _RIDGE * np.eye(len(rows))
        weights = np.linalg.solve(among, scores - self._priors[rows])
        credit = np.clip(self._priors + self._kernel[:, rows] @ weights, 0, 1)
        credit[rows] = scores
        return [float(one) for one in credit]

    def next_to_read(self) -> int | None:
        order = np.argsort(np.abs(np.array(self.predict()) - 0.5), kind="stable")
        return next((int(row) for row in order if row not in self._scores), None)

    def groups(self) -> list[int]:
        count = len(self._priors)
        if count < 2:
            return [0] * count
        distances = np.sqrt(np.clip(2 - 2 * self._similarity, 0, None))
        tree = linkage(distances[np.triu_indices(count, 1)], "ward")
        return [int(one) for one in fcluster(tree, max(1, count // _ANSWERS_PER_GROUP), "maxclust")]


def predict_by_baseline(
    head: BaselineHead, marked: GradedQuestion, answers: Sequence[str]
) -> list[float]:
    """Credit for `answers`, given the marks of `marked`."""
    model = head.model(GradedQuestion(marked.text, marked.references, [*marked.answers, *answers]))
    for row, score in enumerate(marked.scores):
        model.record(row, score)
    return model.predict()[len(marked.answers) :]
