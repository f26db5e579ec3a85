"""Loading the encoders of one benchmark run, and saying which they were."""

from dataclasses import dataclass

from ml.encoders import CachingEncoder, Encoder, Spec


@dataclass(frozen=True)
class WhatRan:
    spec: str
    """As it was asked for."""
    method: str
    revision: str
    """Of the weights; TF-IDF has none."""


@dataclass(frozen=True)
class NotMeasured:
    spec: str
    reason: str


class SharedEncoders:
    """Loads a benchmark's encoders, so that those with the same weights encode each text once."""

    def __init__(self) -> None:
        self._cached: dict[Encoder, Encoder] = {}

    def load(self, name: str) -> tuple[Encoder, WhatRan]:
        spec, revisions = Spec.parse(name), []

        def shared(encoder: Encoder) -> Encoder:
            revisions.append(encoder.revision)
            return self._cached.setdefault(encoder, CachingEncoder(encoder))

        return spec.load(shared), WhatRan(name, spec.method, "".join(revisions))
