"""The options that the commands share, and the types of the numeric ones."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from ml.siamese import EPOCHS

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


def add_paper_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--vectors", type=Path, help="a GloVe or word2vec file, for the paper's models"
    )
    parser.add_argument(
        "--epochs",
        type=at_least(1),
        default=EPOCHS,
        help=f"the most that a network is trained for (default {EPOCHS})",
    )
    parser.add_argument(
        "--seed", type=at_least(0), default=0, help="for the split and the training"
    )
