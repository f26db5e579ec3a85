"""Small changes to the model's top layers, with which it judges an answer as a teacher does.

Its model card is in docs/researchers/models.md.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from ml.encoders.base import Vectors, revision_of
from ml.entailment.weights import LAYERS, Weights

SHIPPED = Path(__file__).with_name("adapter.safetensors")

TOP = range(7, LAYERS)
_PARTS = (
    *(f"attention.self.{part}_proj" for part in ("query", "key", "value")),
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
ADAPTED = [f"encoder.layer.{layer}.{part}" for layer in TOP for part in _PARTS]


@dataclass(frozen=True)
class Adapter:
    """A tuning of the cross-encoder: the mean of several, each trained on a part of the data.

    So a part's answers can be read by an adapter that never saw them, which calibration needs.
    """

    tensors: Mapping[str, Vectors]
    """Each adapted layer's "down" and "up", and the "credit" layer, with a first axis of parts."""
    questions: Sequence[Sequence[str]] = ((),)
    """For each part, a `revision_of` each question that it was trained on."""

    @classmethod
    def joined(cls, adapters: Sequence["Adapter"]) -> "Adapter":
        names = adapters[0].tensors
        return cls(
            {name: np.concatenate([one.tensors[name] for one in adapters]) for name in names},
            [part for one in adapters for part in one.questions],
        )

    def part_with(self, question: str) -> int | None:
        digest = revision_of(question)
        return next((part for part, seen in enumerate(self.questions) if digest in seen), None)

    def without(self, left_out: int | None) -> "Adapter":
        kept = [part for part in range(len(self.questions)) if part != left_out]
        tensors = {name: values[kept] for name, values in self.tensors.items()}
        return Adapter(tensors, [self.questions[part] for part in kept])

    @property
    def revision(self) -> str:
        return revision_of(*(self.tensors[name] for name in sorted(self.tensors)))

    @property
    def credit(self) -> dict[str, Vectors]:
        return {name: self.tensors[name].mean(axis=0) for name in ("credit.weight", "credit.bias")}

    def applied_to(self, weights: Weights) -> dict[str, Vectors]:
        """The weights that differ from the published ones."""
        changed = self.credit
        for name in ADAPTED:
            change = self.tensors[f"{name}.up"] @ self.tensors[f"{name}.down"]
            changed[f"{name}.weight"] = weights[f"{name}.weight"] + change.mean(axis=0)
        return changed

    def save(self, path: Path) -> None:
        halved = {name: values.astype(np.float16) for name, values in self.tensors.items()}
        save_file(halved, path, {"questions": json.dumps(self.questions)})

    @classmethod
    def load(cls, path: Path) -> "Adapter":
        with safe_open(path, "numpy") as file:
            questions = json.loads(file.metadata()["questions"])
        return cls(
            {name: one.astype(np.float32) for name, one in load_file(path).items()}, questions
        )


@cache
def shipped_adapter() -> Adapter:
    return Adapter.load(SHIPPED)
