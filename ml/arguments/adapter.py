"""A linear map of the default encoder's vectors, towards the point that a sentence makes.

Its model card is in docs/researchers/models.md.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from ml.encoders.base import Encoder, Vectors, unit_rows, without_direction

SHIPPED = Path(__file__).with_name("adapter.safetensors")

# Taking out all that sentences share with the prompt would also take out a stance on it.
_PROMPT_SHARE = 0.9


def beside_prompt(encoder: Encoder, prompt: str, texts: list[str]) -> Vectors:
    """The texts less most of the prompt's direction, which is what an adapter is given."""
    vectors = encoder.encode([*texts, prompt])
    return without_direction(vectors[:-1], vectors[-1], _PROMPT_SHARE if prompt.strip() else 0)


@dataclass(frozen=True, eq=False)
class Adapter:
    change: Vectors
    """What the map adds to the identity."""
    encoder_name: str
    encoder_revision: str

    def suits(self, encoder: Encoder) -> bool:
        """Whether it was trained for this encoder, or for a copy of it under another name."""
        return encoder.revision == self.encoder_revision or encoder.name == self.encoder_name

    def apply(self, vectors: Vectors) -> Vectors:
        """Map unit rows of shape (texts, width) to unit rows of the same shape."""
        return unit_rows(vectors + vectors @ self.change)

    def save(self, path: Path) -> None:
        about = {"encoder_name": self.encoder_name, "encoder_revision": self.encoder_revision}
        save_file({"change": self.change.astype(np.float16)}, path, about)

    @classmethod
    def load(cls, path: Path) -> "Adapter":
        with safe_open(path, "numpy") as file:
            return cls(file.get_tensor("change").astype(np.float32), **file.metadata())


@cache
def shipped_adapter() -> Adapter:
    return Adapter.load(SHIPPED)
