"""What is known of one argument, and the claim that sentences are read against."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ml.encoders.base import Numbers, Vectors

_WORDS_IN_A_STATEMENT = 4
# Of a claim. A fragment says too little to contradict, and a run-on too much to agree with.
_PLAIN_WORDS = range(5, 21)
# Later confirmations leave the claim alone, or each would have the class read again.
_FIRST_CONFIRMED = 3


@dataclass(frozen=True)
class Argument:
    """What is known of one argument. Sentences are given by their row in the class."""

    description: str = ""
    vector: Vectors | None = field(default=None, compare=False)
    """The description's. There is one whenever there is a description."""
    examples: tuple[int, ...] = ()
    confirmed: tuple[int, ...] = ()
    """The earliest first."""
    rejected: tuple[int, ...] = ()
    read: tuple[int, ...] = ()
    """The essays that were read whole while it was on the list. They show how common it is."""
    holds_others: bool = False
    """Others are nested in it, so it is no rival of theirs."""

    def members(self) -> list[int]:
        return sorted(set(self.examples).difference(self.rejected).union(self.confirmed))

    def claim(self, texts: Sequence[str], vectors: Vectors) -> str:
        """Its description, or else its most typical sentence. Empty if it has neither."""
        if self.description:
            return self.description
        # Rejected ones are still ranked, so that rejecting another example leaves the claim alone.
        for rows in (self.examples, self.confirmed[:_FIRST_CONFIRMED]):
            for row in by_typicality(np.array(rows, int), texts, vectors):
                if row not in self.rejected:
                    return texts[row]
        return ""


def is_statement(name: str) -> bool:
    """Whether an argument's name says enough to serve as its description."""
    return len(name.split()) >= _WORDS_IN_A_STATEMENT


def by_typicality(rows: Numbers, texts: Sequence[str], vectors: Vectors) -> list[int]:
    """The rows, nearest to their centre first. In the nearer half, simple statements lead."""
    ranked = rows[np.argsort(-vectors[rows] @ vectors[rows].sum(axis=0), kind="stable")].tolist()
    half = (len(ranked) + 1) // 2

    def is_awkward(row: int) -> bool:
        text = texts[row]
        return len(text.split()) not in _PLAIN_WORDS or text.endswith("?") or not text[0].isalpha()

    return [*sorted(ranked[:half], key=is_awkward), *ranked[half:]]
