"""Training the Siamese head."""

from collections.abc import Iterable

import numpy as np

from ml.encoders import Encoder
from ml.evaluation.datasets import GradedQuestion
from ml.short_answers.features import pair_features
from ml.short_answers.head import Head
from ml.text.languages import detect_language


def train_head(questions: Iterable[GradedQuestion], encoder: Encoder) -> Head:
    """Fit a head on each answer's comparison with its question's first reference."""
    features, correct = [], []
    for question in questions:
        language = detect_language([question.text, *question.answers])
        features.append(
            pair_features(
                question.text, question.references[0], question.answers, encoder, language
            )
        )
        correct += question.correct
    return Head.fit(np.vstack(features), correct, encoder.name)
