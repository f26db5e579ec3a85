"""Tuning the cross-encoder: `python -m ml.training.entailment_adapter FILE... --output FILE`."""

from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from ml.datasets.errors import DatasetError
from ml.datasets.questions import GradedQuestion, read_graded_questions
from ml.encoders import Encoder, load_encoder
from ml.encoders.base import Vectors, revision_of
from ml.encoders.integer_graph import equal_lengths
from ml.entailment import CONTRADICTION, DEFAULT_CROSS_ENCODER, NEUTRAL, SUPPORT, Pair
from ml.entailment.adapter import ADAPTED, TOP, Adapter, shipped_adapter
from ml.entailment.deberta import Deberta
from ml.entailment.torch_layers import TorchLayers
from ml.entailment.weights import Weights
from ml.short_answers.pairs import answer_pair

EPOCHS = 2
_RANK = 8
_RATE = 0.0008
_WARM_UP = 0.06
# A batch has one length, and length goes with credit, so a step takes several batches.
_BATCH_TOKENS = 256
_BATCHES_PER_STEP = 4
# The published logits are surer than teachers are.
_FIRST_SLOPE = 0.4


def train_in_halves(
    files: Sequence[Sequence[GradedQuestion]],
    epochs: int = EPOCHS,
    report: Callable[[str], object] = lambda line: None,
) -> Adapter:
    """Train an adapter in two parts, each on one half of every file's questions."""
    weights, encoder, parts = Weights(DEFAULT_CROSS_ENCODER), load_encoder(), []
    model = Deberta(weights, shipped_adapter())
    for half in (0, 1):
        questions = [one for some in files for one in _halves(some)[half]]
        if not questions or not all(any(one.references) for one in questions):
            raise DatasetError("It needs two questions or more, each with a reference answer.")
        pairs = [pair for one in questions for pair in _pairs(one, encoder)]
        scores = [score for one in questions for score in one.scores]
        part = _train(weights, model.lower_states(pairs), scores, epochs, report)
        parts.append(replace(part, questions=[[revision_of(one.text) for one in questions]]))
    return Adapter.joined(parts)


def _halves(questions: Sequence[GradedQuestion]) -> list[Sequence[GradedQuestion]]:
    return [questions[: len(questions) // 2], questions[len(questions) // 2 :]]


def _pairs(question: GradedQuestion, encoder: Encoder) -> list[Pair]:
    """Each answer with the reference that is nearest to it."""
    nearest = np.zeros(len(question.answers), int)
    if len(question.references) > 1:
        likeness = encoder.encode(question.answers) @ encoder.encode(question.references).T
        nearest = likeness.argmax(axis=1)
    return [
        answer_pair(question.text, answer, question.references[place])
        for answer, place in zip(question.answers, nearest, strict=True)
    ]


def _train(
    weights: Weights,
    states: Sequence[Vectors],
    scores: Sequence[float],
    epochs: int,
    report: Callable[[str], object],
) -> Adapter:
    """`states` has each pair's tokens as the layers below the top leave them."""
    layers, learnt = TorchLayers(weights, TOP), _untrained(weights)
    pooler = [torch.tensor(weights[f"pooler.dense.{part}"]) for part in ("weight", "bias")]

    def addition(name: str, values: torch.Tensor) -> torch.Tensor:
        return values @ learnt[f"{name}.down"].T @ learnt[f"{name}.up"].T

    def loss(rows: list[int]) -> torch.Tensor:
        first = layers.forward(
            torch.tensor(np.array([states[row] for row in rows])).float(), addition
        )
        pooled = functional.gelu(functional.linear(first[:, 0], *pooler))
        logits = pooled @ learnt["credit.weight"] + learnt["credit.bias"]
        wanted = torch.tensor([scores[row] for row in rows])
        return functional.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")

    random, batches = np.random.RandomState(0), []
    for _ in range(epochs):
        order = random.permutation(len(states))
        found = equal_lengths([states[row] for row in order], _BATCH_TOKENS)
        batches += [order[found[place]].tolist() for place in random.permutation(len(found))]
    starts = range(0, len(batches), _BATCHES_PER_STEP)
    optimiser = torch.optim.AdamW(learnt.values(), _RATE)
    for step, start in enumerate(starts):
        done = (step + 0.5) / len(starts)
        optimiser.param_groups[0]["lr"] = _RATE * min(done / _WARM_UP, 1 - done)
        optimiser.zero_grad()
        some = batches[start : start + _BATCHES_PER_STEP]
        total = sum(map(loss, some), torch.zeros(())) / sum(map(len, some))
        total.backward()
        torch.nn.utils.clip_grad_norm_(learnt.values(), 1)
        optimiser.step()
        report(f"step {step + 1} of {len(starts)}: loss {total.item():.3f}")
    return Adapter({name: values.detach().numpy()[None] for name, values in learnt.items()})


def _untrained(weights: Weights) -> dict[str, torch.Tensor]:
    """It gives credit for support. All parts start alike, so that they can be averaged."""
    random, arrays = np.random.RandomState(0), {}
    for name in ADAPTED:
        outputs, inputs = weights[f"{name}.weight"].shape
        arrays[f"{name}.down"] = random.normal(0, inputs**-0.5, (_RANK, inputs))
        arrays[f"{name}.up"] = np.zeros((outputs, _RANK))
    for part in ("weight", "bias"):
        labels = weights[f"classifier.{part}"]
        against = (labels[NEUTRAL] + labels[CONTRADICTION]) / 2
        arrays[f"credit.{part}"] = np.atleast_1d(_FIRST_SLOPE * (labels[SUPPORT] - against))
    return {name: torch.tensor(one).float().requires_grad_() for name, one in arrays.items()}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(description="Tune the cross-encoder's top layers on graded answers.")
    parser.add_argument("files", type=Path, nargs="+", help="graded answers")
    parser.add_argument("--output", type=Path, required=True, help="a .safetensors file")
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    options = parser.parse_args(arguments)
    if not options.output.parent.is_dir():
        parser.error(f"{options.output.parent} is not a folder")
    try:
        files = [list(read_graded_questions(path).values()) for path in options.files]
        train_in_halves(files, options.epochs, print).save(options.output)
    except (DatasetError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
