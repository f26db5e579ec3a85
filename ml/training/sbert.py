"""SBERT by the essay paper's recipe: a BERT fine-tuned as a Siamese network on NLI pairs."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ml.datasets.nli import RELATIONS, Inference
from ml.encoders.base import EncoderUnavailable
from ml.encoders.bert import mean_pooled
from ml.encoders.specs import BERT, EXACT, SBERT, Spec

# The paper is silent on these; they are usual for SBERT.
_WARM_UP_SHARE = 0.1
_WEIGHT_DECAY = 0.01
_LARGEST_GRADIENT = 1.0
_MOST_TOKENS = 128
_REPORTS = 20


@dataclass(frozen=True)
class Recipe:
    epochs: int = 1
    learning_rate: float = 2e-5
    batch_size: int = 16
    seed: int = 0


@dataclass(frozen=True)
class Progress:
    step: int
    steps: int
    loss: float
    """The mean cross-entropy since the last report."""


class SbertTrainer:
    """Classifies (u, v, |u − v|) of the mean-pooled sentences. Runs on the GPU if there is one."""

    def __init__(self, bert: str, recipe: Recipe) -> None:
        import torch

        spec = Spec.parse(bert)
        if spec.kind not in (BERT, SBERT, EXACT):
            raise EncoderUnavailable(f"SBERT starts from a BERT, which “{bert}” is not.")
        self._recipe = recipe
        self._record: dict[str, Any] = {"bert": spec.source, **asdict(recipe)}
        # Some are published in half precision, which is too coarse for such small steps.
        self._model = mean_pooled(spec.source).float()
        self._model.max_seq_length = min(_MOST_TOKENS, self._model.max_seq_length)
        self.device = str(self._model.device)
        torch.manual_seed(recipe.seed)
        features = 3 * self._model.get_embedding_dimension()
        self._classifier = torch.nn.Linear(features, len(RELATIONS)).to(self.device)

    def train(self, pairs: Sequence[Inference]) -> Iterator[Progress]:
        import torch

        recipe = self._recipe
        steps = recipe.epochs * math.ceil(len(pairs) / recipe.batch_size)
        weights = [*self._model.parameters(), *self._classifier.parameters()]
        optimiser = torch.optim.AdamW(
            [
                {"params": [one for one in weights if one.ndim > 1], "weight_decay": _WEIGHT_DECAY},
                {"params": [one for one in weights if one.ndim <= 1], "weight_decay": 0},
            ],
            lr=recipe.learning_rate,
        )
        rising = int(_WARM_UP_SHARE * steps)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser,
            lambda done: min((done + 1) / (rising + 1), (steps - done) / (steps - rising)),
        )
        random = np.random.default_rng(recipe.seed)
        batches = (
            batch
            for _ in range(recipe.epochs)
            for batch in self._batches([pairs[row] for row in random.permutation(len(pairs))])
        )
        losses = []
        for step, batch in enumerate(batches, 1):
            self._model.train()
            loss = torch.nn.functional.cross_entropy(*self._logits_and_relations(batch))
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, _LARGEST_GRADIENT)
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
            if not math.isfinite(losses[-1]):
                raise FloatingPointError(f"Training diverged at step {step}.")
            if step == steps or step % math.ceil(steps / _REPORTS) == 0:
                yield Progress(step, steps, float(np.mean(losses)))
                losses = []
        self._record["pairs"] = len(pairs)

    def accuracy(self, pairs: Sequence[Inference]) -> float:
        import torch

        self._model.eval()
        with torch.inference_mode():
            scored = map(self._logits_and_relations, self._batches(pairs))
            return sum(int((got.argmax(1) == true).sum()) for got, true in scored) / len(pairs)

    def save(self, folder: Path) -> None:
        """Write the encoder alone: the classifier was only a means of training it."""
        self._model.save(str(folder), create_model_card=False)
        (folder / "training.json").write_text(json.dumps(self._record, indent=1) + "\n")

    def _batches(self, pairs: Sequence[Inference]) -> Iterator[Sequence[Inference]]:
        size = self._recipe.batch_size
        return (pairs[start : start + size] for start in range(0, len(pairs), size))

    def _logits_and_relations(self, batch: Sequence[Inference]) -> tuple[Any, Any]:
        import torch
        from sentence_transformers.util import batch_to_device

        premises, hypotheses, relations = zip(*batch, strict=True)
        tokens = batch_to_device(self._model.preprocess([*premises, *hypotheses]), self.device)
        u, v = self._model(tokens)["sentence_embedding"].chunk(2)
        logits = self._classifier(torch.cat([u, v, (u - v).abs()], dim=1))
        return logits, torch.tensor(relations, device=self.device)
