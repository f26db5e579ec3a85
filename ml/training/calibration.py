"""Fitting the blend and the chances: `python -m ml.training.calibration FILE... --output FILE`."""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from ml.datasets.errors import DatasetError
from ml.datasets.questions import GradedQuestion, learnable, read_graded_questions
from ml.encoders import CachingEncoder, load_encoder
from ml.encoders.base import Numbers, Scores
from ml.entailment import CachingCrossEncoder, held_out_cross_encoder
from ml.short_answers.calibration import BIAS, Calibration, Signs
from ml.short_answers.learner import Learner
from ml.short_answers.model import ShortAnswerModel
from ml.text.words import fold

# The weights must suit new questions, so none counts for more than this many answers.
_FULL_CLASS = 35
# Few of the classes are large or have part marks, and the chances must hold for those too.
_FULL_READING, _MOST_ANSWERS = 200, 300
_REGULARISATION = 0.1
# Which answers are read depends on the weights, so the reading is simulated again with new ones.
_ROUNDS = 2
_FIRST_GUESS = {"margin": 1.0, "first_prediction": 0.3, BIAS: 0.0}
# Nobody reads on once all the rest is this sure.
_FINISHED = 0.975
# What matters most is that the high chances are true.
_FOCUS = 2

Examples = list[tuple[Signs, Scores, Scores | float]]
"""Signs, the share of each that came true, and how much each counts."""


def calibrate(questions: Sequence[GradedQuestion]) -> Calibration:
    """Fit the calibration. Each question is read by an adapter that was not trained on it."""
    if not all(any(question.references) for question in questions):
        raise DatasetError("Each question needs a reference answer.")
    classes = [_sample(question) for question in questions]
    encoder = CachingEncoder(load_encoder())
    readers = [CachingCrossEncoder(held_out_cross_encoder(one.text)) for one in classes]

    def models(blend: dict[str, float] | None = None) -> Iterator[ShortAnswerModel]:
        for one, reader in zip(classes, readers, strict=True):
            model = ShortAnswerModel(
                one.text, one.references, one.answers, encoder=encoder, cross_encoder=reader
            )
            model.blend = blend or model.blend
            yield model

    scores = [np.array(one.scores) for one in classes]
    blend = _fit(
        [
            (model.blend_signs(), marks, min(1, _FULL_CLASS / len(marks)))
            for model, marks in zip(models(), scores, strict=True)
        ]
    )
    learners = [
        (model.learner, marks, model.grouping.twins)
        for model, marks in zip(models(blend), scores, strict=True)
    ]
    return Calibration(blend, fit_chance(learners))


def fit_chance(classes: Sequence[tuple[Learner, Scores, Numbers]]) -> dict[str, float]:
    """Fit the weights of the chance that a predicted mark is right.

    Each class is its learner, its answers' scores, and their sets of twins.
    """
    weights = _FIRST_GUESS
    for _ in range(_ROUNDS):
        examples: Examples = []
        for learner, scores, twins in classes:
            learner.weights = weights
            steps = list(_read(learner, scores, twins))
            share = 2 * min(1, _FULL_READING / len(scores)) / max(1, len(steps))
            examples += [(signs, hits, share * focus) for signs, hits, focus in steps]
        weights = _fit(examples)
    return weights


def _read(
    learner: Learner, scores: Scores, twins: Numbers
) -> Iterator[tuple[Signs, Scores, Scores]]:
    """Before each mark: the unread answers' signs, and whether their predictions are right."""
    marks: dict[int, float] = {}
    while True:
        estimate = learner.estimate(marks)
        unread = np.flatnonzero(estimate.chance < 1)
        if not len(unread) or estimate.chance.min() > _FINISHED:
            return
        signs = {name: values[twins[unread]] for name, values in estimate.signs.items()}
        yield signs, 1.0 * (estimate.mark == scores)[unread], estimate.chance[unread] ** _FOCUS
        row = next(learner.reading_order(estimate))
        marks[row] = scores[row]


def _fit(examples: Examples) -> dict[str, float]:
    names = list(examples[0][0])
    signs = np.column_stack([np.hstack([one[name] for one, _, _ in examples]) for name in names])
    truths = np.hstack([truth for _, truth, _ in examples])
    counts = np.hstack([np.broadcast_to(count, len(truth)) for _, truth, count in examples])
    centre, spread = signs.mean(axis=0), np.maximum(signs.std(axis=0), 1e-6)
    fitted = LogisticRegression(C=_REGULARISATION, solver="newton-cholesky").fit(
        np.tile((signs - centre) / spread, (2, 1)),
        np.repeat([True, False], len(truths)),
        np.hstack([truths * counts, (1 - truths) * counts]),
    )
    weights = fitted.coef_[0] / spread
    bias = float(fitted.intercept_[0] - weights @ centre)
    return {**dict(zip(names, weights.tolist(), strict=True)), BIAS: bias}


def _sample(question: GradedQuestion) -> GradedQuestion:
    rows = np.random.RandomState(0).permutation(len(question.answers))[:_MOST_ANSWERS]
    return question.subset(row for row in sorted(rows) if fold(question.answers[row]))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(description="Fit the short-answer model's blend and its chances.")
    parser.add_argument("files", type=Path, nargs="+", help="graded answers")
    parser.add_argument("--output", type=Path, required=True, help="a .json file")
    options = parser.parse_args(arguments)
    if not options.output.parent.is_dir():
        parser.error(f"{options.output.parent} is not a folder")
    try:
        questions = [one for path in options.files for one in read_graded_questions(path).values()]
        calibrate(learnable(questions)).save(options.output)
    except (DatasetError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
