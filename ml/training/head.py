"""Training the Siamese head."""

from collections.abc import Iterable

import numpy as np

from ml.datasets.questions import GradedQuestion
from ml.encoders import CachingEncoder, Encoder
from ml.encoders.base import Scores
from ml.short_answers.features import FEATURES, pair_features
from ml.short_answers.head import Head
from ml.text.languages import detect_language

# The head must suit new questions, so none counts for more than this many answers.
_FULL_CLASS = 30


def train_head(questions: Iterable[GradedQuestion], encoder: Encoder) -> Head:
    """Fit a head on each answer's score, and its comparison with the nearest reference."""
    encoder = CachingEncoder(encoder)
    answered = [question for question in questions if question.answers]
    return Head.fit(
        np.vstack([_nearest_comparisons(question, encoder) for question in answered]),
        [score for question in answered for score in question.scores],
        encoder.name,
        [min(1, _FULL_CLASS / len(one.answers)) for one in answered for _ in one.answers],
    )


def _nearest_comparisons(question: GradedQuestion, encoder: Encoder) -> Scores:
    language = detect_language([question.text, *question.answers])
    by_reference = np.array(
        [
            pair_features(question.text, reference, question.answers, encoder, language)
            for reference in question.references
        ]
    )
    nearest = by_reference[:, :, FEATURES.index("similarity")].argmax(axis=0)
    return np.asarray(by_reference[nearest, np.arange(len(nearest))])
