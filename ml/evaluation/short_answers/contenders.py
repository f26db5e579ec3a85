"""The models that the short-answer benchmark compares. To add one, list it in CONTENDERS."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from ml import siamese
from ml.datasets.questions import GradedQuestion, Questions, learnable
from ml.datasets.splits import Tenths, split_by_answer
from ml.encoders import CachingEncoder, Encoder, load_encoder
from ml.encoders.base import Scores
from ml.entailment import DEFAULT_CROSS_ENCODER
from ml.evaluation.short_answers.baseline import BaselineHead, predict_by_baseline
from ml.evaluation.short_answers.predictions import DefaultModels
from ml.siamese.knn import KnnGrader
from ml.siamese.lexicon import Lexicon
from ml.training.head import train_head


class NotRun(Exception):
    """A model lacks something that it needs. The message says what."""


@dataclass
class Setup:
    """What the models may learn from. Anything costly is made when a model first asks for it."""

    train: Questions
    """The whole train split."""
    vectors: Path | None = None
    make_encoder: Callable[[], Encoder] = load_encoder
    seed: int = 0
    epochs: int = siamese.EPOCHS
    report: Callable[[str], object] = lambda line: None
    cross_encoder_name: str = DEFAULT_CROSS_ENCODER
    fitted: dict[str, "Contender"] = field(default_factory=dict, init=False)

    @cached_property
    def tenths(self) -> Tenths:
        return split_by_answer(self.train, self.seed)

    @cached_property
    def encoder(self) -> Encoder:
        return CachingEncoder(self.make_encoder())

    @cached_property
    def models(self) -> DefaultModels:
        return DefaultModels(self.encoder, self.cross_encoder_name)

    @cached_property
    def lexicon(self) -> Lexicon:
        if self.vectors is None:
            raise NotRun("needs word vectors (--vectors)")
        return Lexicon.build(self.vectors, list(self.tenths.train.values()))


@dataclass(frozen=True)
class Contender:
    predict: Callable[[GradedQuestion, Sequence[str]], Scores | Sequence[float] | None]
    """Credit for new answers, given a question with its marked ones; None if it cannot apply."""
    description: str
    """What ran."""


def _majority(setup: Setup, train: Questions) -> Contender:
    share = np.mean([correct for one in train.values() for correct in one.correct])
    return Contender(
        lambda marked, answers: np.full(len(answers), share),
        f"always {share:.3f}, the share of train answers that are correct",
    )


def _default(setup: Setup, train: Questions) -> Contender:
    if train is setup.train:
        models = replace(setup.models, is_held_out=False)
        return Contender(models.predict, f"{models.description}, with the shipped weights")
    # The shipped weights may have been trained on the very tenth that the paper's split tests.
    models = replace(setup.models, head=train_head(learnable(train.values()), setup.encoder))
    return Contender(
        models.predict,
        f"{models.description}, with a head trained on the 80% and no tuning on the question",
    )


def _baseline(setup: Setup, train: Questions) -> Contender:
    return Contender(
        partial(predict_by_baseline, BaselineHead(learnable(train.values()), setup.encoder)),
        f"logistic and kernel regression over {setup.encoder.name} and character TF-IDF",
    )


def _knn(setup: Setup, train: Questions) -> Contender:
    return Contender(KnnGrader(setup.lexicon).predict, _vectors(setup.lexicon))


def _network(name: str, setup: Setup, train: Questions) -> Contender:
    """Trained once, on the 80%, whichever split is tested. Its exemplars come with each test."""
    if name not in setup.fitted:
        lexicon, tenths = setup.lexicon, setup.tenths
        # Imported here so that a run without a network does not wait for torch.
        from ml.siamese.training import train_network

        trained = train_network(
            name,
            lexicon,
            tenths.train,
            tenths.dev,
            epochs=setup.epochs,
            seed=setup.seed,
            report=setup.report,
        )
        setup.fitted[name] = Contender(
            trained.grader.predict, f"{_vectors(lexicon)}; trained on the 80%; {trained.summary}"
        )
    return setup.fitted[name]


def _vectors(lexicon: Lexicon) -> str:
    return f"{lexicon.width}-dimensional word vectors from {lexicon.source}"


CONTENDERS: dict[str, Callable[[Setup, Questions], Contender]] = {
    "majority": _majority,
    siamese.KNN: _knn,
    **{name: partial(_network, name) for name in siamese.NETWORKS},
    "plain": _baseline,
    "essaygrade": _default,
}
"""Each is given the answers that it may train on: the 80%, or `Setup.train` itself."""
