"""Training one of the paper's networks."""

import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from ml.datasets.questions import GradedQuestion, Questions
from ml.siamese import EPOCHS
from ml.siamese.cases import Case, exemplars_among, make_case
from ml.siamese.lexicon import Lexicon, Stems
from ml.siamese.network_grader import NetworkGrader

_BATCH = 16
_LEARNING_RATE = 1e-3
_LSTM_L2 = 1e-4
# Training stops after so long without a better epoch. On little data, an epoch is a few steps.
_PATIENCE_EPOCHS, _PATIENCE_STEPS = 10, 200
# Answers are sorted by length within so many batches, to spare padding and yet be mixed.
_BATCHES_SORTED = 20


@dataclass(frozen=True)
class Trained:
    grader: NetworkGrader
    dev_errors: list[float]
    """The mean squared error on the dev answers after each epoch. The best epoch is kept."""

    @property
    def summary(self) -> str:
        errors = self.dev_errors
        return f"kept epoch {np.argmin(errors) + 1} of {len(errors)}, dev MSE {min(errors):.3f}"


@dataclass(frozen=True)
class _Example:
    answer: Stems
    reference: Stems
    candidates: list[Stems]
    score: float

    def draw(self, count: int, chance: random.Random) -> Case:
        # One to spare, since the answer itself may be among them.
        drawn = chance.sample(self.candidates, min(count + 1, len(self.candidates)))
        return make_case(self.answer, self.reference, drawn, count)


def train_network(
    name: str,
    lexicon: Lexicon,
    train: Questions,
    dev: Questions,
    *,
    epochs: int = EPOCHS,
    seed: int = 0,
    report: Callable[[str], object] = lambda line: None,
) -> Trained:
    """Train the named network on `train`.

    `dev` only chooses the epoch: its answers are neither learnt from nor exemplars.
    """
    if epochs < 1 or not all(any(one.answers for one in part.values()) for part in (train, dev)):
        raise ValueError("training needs an epoch, and answers in both train and dev")
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        grader = NetworkGrader(name, lexicon)
    examples = [example for one in train.values() for example in _examples(one, lexicon)]
    dev_cases = [
        case
        for key, one in dev.items()
        for case in grader.cases(train.get(key, one.subset([])), one.answers)[0]
    ]
    dev_scores = np.array([score for one in dev.values() for score in one.scores])

    optimiser, chance = _optimiser(dict(grader.network.named_parameters())), random.Random(seed)
    errors: list[float] = []
    best = grader.weights()
    patience = max(_PATIENCE_EPOCHS, _PATIENCE_STEPS * _BATCH // len(examples))
    while len(errors) < epochs and (not errors or np.argmin(errors) + patience >= len(errors)):
        for batch in _batches(examples, chance):
            logits = grader.logits([one.draw(grader.network.exemplars, chance) for one in batch])
            scores = torch.tensor([one.score for one in batch], device=grader.device)
            optimiser.zero_grad()
            binary_cross_entropy_with_logits(logits, scores).backward()
            optimiser.step()
        errors.append(float(np.mean((grader.probabilities(dev_cases) - dev_scores) ** 2)))
        if np.argmin(errors) == len(errors) - 1:
            best = grader.weights()
        report(f"{name}, epoch {len(errors)}: dev MSE {errors[-1]:.4f}")
    return Trained(NetworkGrader(name, lexicon, train.values(), best), errors)


def _examples(question: GradedQuestion, lexicon: Lexicon) -> Iterator[_Example]:
    texts = lexicon.read(question.answers, question)
    reference = lexicon.read(question.references or [""], question)[0]
    candidates = exemplars_among(texts, question.correct)
    for text, score in zip(texts, question.scores, strict=True):
        yield _Example(text, reference, candidates, float(score))


def _optimiser(parameters: Mapping[str, torch.Tensor]) -> torch.optim.Adam:
    in_lstm = [key for key in parameters if key.startswith("lstm.") and ".weight" in key]
    groups = [
        {"params": [parameters[key] for key in in_lstm], "weight_decay": _LSTM_L2},
        {"params": [parameters[key] for key in parameters if key not in in_lstm]},
    ]
    return torch.optim.Adam(groups, lr=_LEARNING_RATE, fused=True)


def _batches(examples: list[_Example], chance: random.Random) -> list[list[_Example]]:
    shuffled, size = chance.sample(examples, len(examples)), _BATCH * _BATCHES_SORTED
    batches = []
    for start in range(0, len(shuffled), size):
        alike = sorted(shuffled[start : start + size], key=lambda one: len(one.answer))
        batches += [alike[first : first + _BATCH] for first in range(0, len(alike), _BATCH)]
    return chance.sample(batches, len(batches))
