"""The options for the short-answer paper's models, which `train` and `benchmark short` share."""

from argparse import ArgumentParser, ArgumentTypeError
from functools import partial
from pathlib import Path

from ml.siamese import EPOCHS


def add_paper_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--vectors", type=Path, help="a GloVe or word2vec file, for the paper's models"
    )
    parser.add_argument(
        "--epochs",
        type=partial(_at_least, 1),
        default=EPOCHS,
        help=f"the most that a network is trained for (default {EPOCHS})",
    )
    parser.add_argument(
        "--seed", type=partial(_at_least, 0), default=0, help="for the split and the training"
    )


def _at_least(least: int, text: str) -> int:
    if not (text.isdecimal() and least <= int(text) < 2**32):
        raise ArgumentTypeError(f"must be a whole number from {least} to {2**32 - 1}")
    return int(text)
