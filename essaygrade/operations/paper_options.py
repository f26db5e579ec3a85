"""The options for the short-answer paper's models, which `train` and `benchmark short` share."""

from argparse import ArgumentParser
from pathlib import Path

from essaygrade.operations.numbers import at_least
from ml.siamese import EPOCHS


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
