"""Fitting the adapter: `python -m ml.training.argument_adapter FILE OUTPUT`."""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from ml.arguments.adapter import Adapter, beside_prompt
from ml.datasets.cohorts import LabelledCohort, read_labelled_cohorts
from ml.datasets.errors import DatasetError
from ml.encoders import Encoder, EncoderUnavailable, load_encoder

_EPOCHS = 4
_RATE = 0.001
# Strong, since a map far from the identity learns the training topics.
_DECAY = 9.0
_SHARPNESS = 6.0
_DESCRIPTION_WEIGHT = 6.0


def train_adapter(cohorts: Sequence[LabelledCohort], encoder: Encoder) -> Adapter:
    """Train the map by which each sentence and description picks out those that share a label."""
    batches = [batch for cohort in cohorts if (batch := _batch(cohort, encoder))]
    if not batches:
        raise DatasetError("No two sentences of a cohort share a label.")
    width = batches[0][0].shape[1]
    change = torch.zeros(width, width, requires_grad=True)
    optimiser = torch.optim.AdamW([change], lr=_RATE, weight_decay=_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, _EPOCHS * len(batches))
    random = np.random.RandomState(0)
    for _ in range(_EPOCHS):
        for place in random.permutation(len(batches)):
            vectors, targets = batches[place]
            mapped = torch.nn.functional.normalize(vectors + vectors @ change)
            logits = _SHARPNESS * mapped @ mapped.T - 1e4 * torch.eye(len(mapped))
            optimiser.zero_grad()
            torch.autograd.backward(-(logits.log_softmax(dim=1) * targets).sum())
            optimiser.step()
            schedule.step()
    return Adapter(change.detach().numpy(), encoder.name, encoder.revision)


def _batch(cohort: LabelledCohort, encoder: Encoder) -> tuple[torch.Tensor, torch.Tensor] | None:
    """The vectors, and each pair's weight in the loss."""
    labels = [*cohort.labels, *({name} for name in cohort.descriptions)]
    alike = np.array([[bool(one & other) for other in labels] for one in labels], np.float32)
    np.fill_diagonal(alike, 0)
    if not alike.any():
        return None
    targets = alike / np.maximum(alike.sum(axis=1, keepdims=True), 1)
    targets[len(cohort.labels) :] *= _DESCRIPTION_WEIGHT
    texts = [*cohort.sentences, *cohort.descriptions.values()]
    vectors = beside_prompt(encoder, cohort.prompt, texts)
    return torch.tensor(vectors), torch.tensor(targets / targets.sum())


def main(arguments: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(description="Fit the essay model's adapter for the default encoder.")
    parser.add_argument("file", type=Path, help="labelled sentences, as JSON Lines")
    parser.add_argument("output", type=Path, help="the .safetensors file to write")
    options = parser.parse_args(arguments)
    if not options.output.parent.is_dir():
        parser.error(f"{options.output.parent} is not a folder")
    try:
        train_adapter(read_labelled_cohorts(options.file), load_encoder()).save(options.output)
    except (DatasetError, EncoderUnavailable) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
