"""An upper bound on the wrong marks among those that nobody read. See docs/researchers/models.md.

Each reading is drawn uniformly from the marks that are unread at that moment. If a share p of
those is wrong, a bet that stakes c on the drawn mark being right multiplies its wealth by
(1 - c·wrong) / (1 - c·p). That is fair, so by Ville's inequality the wealth ever reaches 20 with
probability at most 5%, whatever happens to the marks between draws.

The wealth rises with every p. Supposing that some number of wrong marks remains puts a floor under
each earlier p, and so under the wealth; the number is ruled out if even that floor reaches 20.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

RISK = 0.05

# High stakes win on a clean sample and low ones on a sample with many errors, so all are played.
_STAKES = (np.arange(20) + 0.5) / 20
# The rest of the wealth is kept for bets that begin once marks have changed. Without them, errors
# in marks that have all been replaced would weigh on the bound for ever.
_FIRST_SHARE = 0.9

Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Reading:
    pool: int
    """How many marks it was drawn from."""
    wrong: bool | None
    """None if that is not known, which is held against the bound as an error is."""
    since: int = 0
    """The first draw from which this mark was in the pool unchanged. Draws count from 0."""
    follows_change: bool = False
    """Marks had joined the pool since the draw before."""


@dataclass(frozen=True)
class Sample:
    """The readings so far, as an entry per draw, and how many marks are still unread."""

    unread: int
    pools: Numbers
    losses: Numbers
    found: Numbers
    """The marks in that draw's pool that have since been found wrong."""
    absent: Numbers
    """The marks unread now that were not in that draw's pool."""
    starts: Sequence[int] = ()

    @classmethod
    def of(cls, readings: Sequence[Reading], unread_since: Sequence[int]) -> "Sample":
        """`unread_since` has a `Reading.since` for each mark that is still unread."""
        count = len(readings)
        errors = [number for number, one in enumerate(readings) if one.wrong]
        joined = _up_to([readings[number].since for number in errors], count)
        return cls(
            unread=len(unread_since),
            pools=np.array([one.pool for one in readings], float),
            losses=np.array([one.wrong is not False for one in readings], float),
            found=joined - _up_to([number + 1 for number in errors], count),
            absent=len(unread_since) - _up_to(unread_since, count),
            starts=[number for number, one in enumerate(readings) if number and one.follows_change],
        )

    @classmethod
    def from_fixed(cls, population: int, wrong: Sequence[bool] | NDArray[np.bool_]) -> "Sample":
        """For marks that did not change meanwhile: whether each one read was wrong, in order."""
        if len(wrong) > population:
            raise ValueError("more marks were read than there are")
        return cls(population, *np.zeros((4, 0)))._extended(np.asarray(wrong, float))

    @cached_property
    def bound(self) -> int:
        """At most this many unread marks are wrong, with 95% confidence at all times at once."""
        return bisect_left(range(1, self.unread + 1), True, key=self._rules_out)

    def is_within(self, allowed: int) -> bool:
        """Whether `bound <= allowed`, which is quicker to tell than the bound."""
        return allowed >= self.unread or self._rules_out(allowed + 1)

    def more_to_read(self, allowed: int, error_rate: float = 0) -> int:
        """How many more readings bring the bound to `allowed`, if this share of them is wrong."""

        def suffices(more: int) -> bool:
            return self._extended(np.full(min(more, self.unread), error_rate)).is_within(allowed)

        # Doubling first, since a trial costs as much as it has readings.
        enough = 1
        while not suffices(enough):
            enough *= 2
        return bisect_left(range(enough), True, key=suffices)

    def _extended(self, wrong: Numbers) -> "Sample":
        later = np.cumsum(wrong[::-1])[::-1]
        # Which unread marks the draws take is not known. As an estimate, they take all kinds alike.
        left = 1 - len(wrong) / max(self.unread, 1)
        present = 1 - self.absent / max(self.unread, 1)
        return Sample(
            unread=self.unread - len(wrong),
            pools=np.concatenate([self.pools, self.unread - np.arange(len(wrong))]),
            losses=np.concatenate([self.losses, wrong]),
            found=np.concatenate([self.found + wrong.sum() * present, later]),
            absent=np.concatenate([self.absent * left, np.zeros(len(wrong))]),
            starts=self.starts,
        )

    def _rules_out(self, remaining: int) -> bool:
        if not len(self.pools):
            return False
        shares = (np.maximum(remaining - self.absent, 0) + self.found) / self.pools
        starts = [0, *self.starts]
        gains = np.add.reduceat(-np.log(1 - np.outer(_STAKES, shares)), starts, axis=1)
        gains += np.outer(np.log(1 - _STAKES), np.add.reduceat(self.losses, starts))
        # A row per stake, and a column for the bets that begin at each start.
        wealth = np.cumsum(gains[:, ::-1], axis=1)[:, ::-1]
        later = np.arange(1, len(starts))
        weights = np.append(_FIRST_SHARE, (1 - _FIRST_SHARE) / (later * (later + 1)))
        total = np.logaddexp.reduce(wealth + np.log(weights / len(_STAKES)), axis=None)
        return bool(total >= -np.log(RISK))


def _up_to(numbers: Sequence[int], draws: int) -> Numbers:
    """For each draw, how many of the numbers are at most its own."""
    counts = np.bincount(np.asarray(numbers, int), minlength=draws)
    return np.cumsum(counts[:draws], dtype=float)
