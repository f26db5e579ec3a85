"""Gold files: sentences labelled with their arguments. See docs/researchers/papers.md."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from ml.datasets.csv_rows import csv_rows
from ml.datasets.errors import DatasetError
from ml.datasets.files import File
from ml.datasets.json_lines import Row, json_rows

COLUMNS = ("cohort", "prompt", "essay_id", "position", "text", "labels")


@dataclass
class LabelledCohort:
    prompt: str
    essays: list[list[str]]
    labels: list[set[str]]
    """A set per sentence, in the order of the essays."""
    name: str = ""
    descriptions: dict[str, str] = field(default_factory=dict)
    """What each label means, for those of the cohort's labels that have been described."""
    essay_ids: list[str] = field(default_factory=list, compare=False)

    @property
    def sentences(self) -> list[str]:
        return [sentence for essay in self.essays for sentence in essay]

    @property
    def label_names(self) -> list[str]:
        return sorted(set().union(*self.labels))

    @property
    def shares_a_label(self) -> bool:
        """Whether two sentences share a label. If not, retrieval and clustering find nothing."""
        return sum(map(len, self.labels)) > len(self.label_names)

    def labels_by_essay(self) -> list[list[set[str]]]:
        labels = iter(self.labels)
        return [list(islice(labels, len(essay))) for essay in self.essays]


def read_labelled_cohorts(path: Path) -> list[LabelledCohort]:
    """A gold file's cohorts, with the descriptions in NAME.labels.json if that lies beside it."""
    described = path.with_suffix(".labels.json")
    return cohorts_of(
        labelled_rows(path), read_descriptions(described) if described.exists() else {}
    )


def labelled_rows(path: File) -> Iterator[Row]:
    return _table_rows(path) if path.name.lower().endswith(".csv") else json_rows(path)


def cohorts_of(rows: Iterable[Row], described: Mapping[str, str]) -> list[LabelledCohort]:
    prompts: dict[str, str] = {}
    cohorts: dict[str, dict[str, dict[int, tuple[str, set[str]]]]] = {}
    for row in rows:
        name, essay_id, prompt = row.key("cohort"), row.key("essay_id"), row.text("prompt")
        position = row.get("position", (int,), "a whole number")
        if prompts.setdefault(name, prompt) != prompt:
            raise row.error(f"cohort “{name}” had another prompt on an earlier {row.unit}")
        essay = cohorts.setdefault(name, {}).setdefault(essay_id, {})
        if position in essay:
            raise row.error(f"essay “{essay_id}” already has a sentence at position {position}")
        essay[position] = row.text("text"), _labels(row)

    found = []
    for name, by_id in cohorts.items():
        essays = [[essay[position] for position in sorted(essay)] for essay in by_id.values()]
        cohort = LabelledCohort(
            prompts[name],
            [[text for text, _ in essay] for essay in essays],
            [labels for essay in essays for _, labels in essay],
            name,
            essay_ids=list(by_id),
        )
        cohort.descriptions = {
            label: described[label] for label in cohort.label_names if label in described
        }
        found.append(cohort)
    return found


def _table_rows(path: File) -> Iterator[Row]:
    rows = csv_rows(path, COLUMNS)
    if not rows:
        raise DatasetError(f"{path} has no rows.")
    for number, cells in rows.items():
        row = Row(path, number, dict(cells), "row")
        for name, written in (("position", cells["position"]), ("labels", cells["labels"] or "[]")):
            # What is left as text is then refused by name.
            with suppress(ValueError):
                row.fields[name] = json.loads(written)
        yield row


def _labels(row: Row) -> set[str]:
    labels = row.get("labels", (list,), 'a list of names, such as ["cost", "health"]')
    if not all(type(label) in (str, int) and str(label).strip() for label in labels):
        raise row.error("“labels” must be a list of names")
    return {str(label) for label in labels}


def read_descriptions(path: File) -> dict[str, str]:
    try:
        described = json.loads(path.read_bytes())
    except ValueError as error:
        raise DatasetError(f"{path} is not JSON: {error}.") from error
    if not isinstance(described, dict) or any(type(one) is not str for one in described.values()):
        raise DatasetError(f"{path} must be one JSON object that gives each label a description.")
    return described
