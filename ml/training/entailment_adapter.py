"""Tuning the cross-encoder's top layers on graded answers."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch.nn import functional

from ml.encoders.base import Vectors
from ml.encoders.integer_graph import equal_lengths
from ml.entailment import CONTRADICTION, NEUTRAL, SUPPORT
from ml.entailment.adapter import ADAPTED, TOP, Adapter
from ml.entailment.torch_layers import TorchLayers
from ml.entailment.weights import Weights

EPOCHS = 2
_RANK = 8
_RATE = 0.0008
_WARM_UP = 0.06
# A batch has one length, and length goes with credit, so a step takes several batches.
_BATCH_TOKENS = 256
_BATCHES_PER_STEP = 4
# The published logits are surer than teachers are.
_FIRST_SLOPE = 0.4


def train_adapter(
    weights: Weights,
    states: Sequence[Vectors],
    scores: Sequence[float],
    epochs: int = EPOCHS,
    report: Callable[[str], object] = lambda line: None,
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
    """It changes no layer, and gives credit for support. All start alike, so they can be averaged."""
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
