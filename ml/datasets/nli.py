"""Sentence pairs for natural language inference, in SNLI's and MNLI's own formats."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ml.datasets.errors import DatasetError
from ml.datasets.json_lines import Row, json_rows, numbered_lines

RELATIONS = ("contradiction", "entailment", "neutral")
_NO_CONSENSUS = "-"


class Inference(NamedTuple):
    premise: str
    hypothesis: str
    relation: int
    """A place in RELATIONS."""


def read_inferences(path: Path) -> list[Inference]:
    """The pairs in JSON Lines or tab-separated text, less those whose annotators disagreed."""
    is_json = next(numbered_lines(path))[1].lstrip().startswith("{")
    pairs = []
    for row in json_rows(path) if is_json else _tab_separated(path):
        label = row.text("gold_label")
        if label in RELATIONS:
            texts = row.text("sentence1"), row.text("sentence2")
            pairs.append(Inference(*texts, RELATIONS.index(label)))
        elif label != _NO_CONSENSUS:
            raise row.error(f"“gold_label” must be {', '.join(RELATIONS)} or -, not “{label}”")
    if not pairs:
        raise DatasetError(f"{path} has no labelled pairs.")
    return pairs


def _tab_separated(path: Path) -> Iterator[Row]:
    """Not by the csv module: these files quote nothing, and have unpaired quotation marks."""
    lines = numbered_lines(path)
    header = next(lines)[1].split("\t")
    for number, line in lines:
        yield Row(path, number, dict(zip(header, line.split("\t"), strict=False)))
