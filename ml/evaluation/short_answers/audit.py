"""How often the audit's bound holds, over many random orders of the same marks."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ml.audit import Sample
from ml.datasets.questions import GradedQuestion
from ml.evaluation.short_answers.predictions import DefaultModels

_SHARE_READ = 0.2
_SIZES = (50, 100, 200)
_TARGETS = (10, 5)

Errors = NDArray[np.bool_]
"""Per unread mark, whether it is wrong."""


@dataclass(frozen=True)
class Coverage:
    rule: str
    held: float
    """The share of runs in which no more wrong marks remained than the bound said."""
    read: float
    bound: float
    remaining: float
    """Like `bound`, a mean share of all the marks."""


def unread_errors(
    questions: Iterable[GradedQuestion], models: DefaultModels, most_answers: int
) -> dict[str, Errors]:
    """The model's errors once a fifth of each question has been read in the guided order."""
    wrong, confidence, answers = [], [], 0
    for question in questions:
        if answers >= most_answers:
            break
        answers += len(question.answers)
        model = models(question)
        unread = set(range(len(question.answers)))
        for _ in range(round(_SHARE_READ * len(unread))):
            if (row := model.next_to_read()) is not None:
                model.record(row, float(question.correct[row]))
                unread.discard(row)
        credit, sureness = model.predict(), model.confidence()
        wrong += [(credit[row] > 0.5) != question.correct[row] for row in sorted(unread)]
        confidence += [sureness[row] for row in sorted(unread)]
    surest_first = np.array(wrong, bool)[np.argsort(confidence, kind="stable")[::-1]]
    return {"every prediction": surest_first, "the surer half": surest_first[: len(wrong) // 2]}


def simulate(errors: Errors, runs: int, seed: int = 0) -> list[Coverage]:
    """The coverage of every rule for when to stop, on the same random orders."""
    rules: dict[str, Callable[[Errors], int]] = {
        **{f"read {size}": partial(_after, size) for size in _SIZES if size <= len(errors)},
        **{f"stop at {target}%": partial(_satisfied, target) for target in _TARGETS},
        "stop if it ever fails": _first_failure,
    }
    random = np.random.default_rng(seed)
    orders = [random.permutation(errors) for _ in range(runs)]
    return [_coverage(name, rule, orders) for name, rule in rules.items()]


def _coverage(name: str, rule: Callable[[Errors], int], orders: list[Errors]) -> Coverage:
    ends = [(order, rule(order)) for order in orders]
    read, bound, remaining = np.array(
        [(end, _sample(order, end).bound, order[end:].sum()) for order, end in ends]
    ).T
    size = len(orders[0])
    held = (remaining <= bound).mean()
    return Coverage(name, held, read.mean(), bound.mean() / size, remaining.mean() / size)


def _after(size: int, order: Errors) -> int:
    return size


def _satisfied(percent: int, order: Errors) -> int:
    allowed = len(order) * percent // 100
    return _first_within(order, lambda read: allowed)


def _first_failure(order: Errors) -> int:
    """The worst that an instructor could do: only one who knew the errors could stop here."""
    return _first_within(order, lambda read: int(order[read:].sum()) - 1)


def _first_within(order: Errors, allowed: Callable[[int], int]) -> int:
    """The first number of readings whose bound is within `allowed`, or else all of them."""

    def is_within(read: int) -> bool:
        return allowed(read) >= 0 and _sample(order, read).is_within(allowed(read))

    # A clean reading never raises the bound, so it is lowest just before each error.
    start = 0
    for end in [*np.flatnonzero(order).tolist(), len(order)]:
        if is_within(end):
            return start + bisect_left(range(start, end), True, key=is_within)
        start = end + 1
    return len(order)


def _sample(order: Errors, read: int) -> Sample:
    return Sample.from_fixed(len(order), order[:read])
