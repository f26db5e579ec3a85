"""The weights that turn the models' findings into chances. See docs/researchers/models.md."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ml.encoders.base import Scores
from ml.learning import sigmoid

SHIPPED = Path(__file__).with_name("calibration.json")
BIAS = "bias"

Signs = dict[str, Scores]
"""By name, a value per answer."""


class Calibration(NamedTuple):
    """The fitted logistic layers. Each is its weights, by the name of what they weigh."""

    blend: dict[str, float]
    """From both stages to an answer's expected credit before any mark."""
    chance: dict[str, float]
    """From the signs for and against a predicted mark to the chance that it is right."""

    def save(self, path: Path) -> None:
        rounded = {
            layer: {name: round(weight, 4) for name, weight in weights.items()}
            for layer, weights in self._asdict().items()
        }
        path.write_text(json.dumps(rounded, indent=2) + "\n", "utf-8")


@cache
def shipped_calibration() -> Calibration:
    return Calibration(**json.loads(SHIPPED.read_text("utf-8")))


def weighed(signs: Signs, weights: Mapping[str, float]) -> Scores:
    """A logistic layer: from named arrays of one shape to probabilities of that shape."""
    total = sum(weight * signs[name] for name, weight in weights.items() if name != BIAS)
    return sigmoid(np.asarray(total + weights[BIAS], float))
