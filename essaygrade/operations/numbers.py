"""Types for the commands' numeric options."""

import math
from argparse import ArgumentTypeError
from collections.abc import Callable

# NumPy takes no larger seed.
_MOST = 2**32 - 1


def at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= _MOST):
            raise ArgumentTypeError(f"must be a whole number from {least} to {_MOST}")
        return int(text)

    return whole_number


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError("must be a number above 0")
    return float(text)
