"""Labelled short answers (CSV) and labelled sentences (JSON Lines); see docs/benchmarks.md."""

import csv
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


class DatasetError(Exception):
    pass


@dataclass
class GradedQuestion:
    text: str
    references: list[str]
    answers: list[str] = field(default_factory=list)
    correct: list[bool] = field(default_factory=list)


@dataclass
class LabelledCohort:
    prompt: str
    essays: list[list[str]]
    labels: list[set[str]]
    """A set per sentence, in the order of the essays."""


def read_graded_questions(path: Path) -> dict[str, GradedQuestion]:
    questions: dict[str, GradedQuestion] = {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    _require(path, rows, ["question_id", "question", "reference_answer", "answer", "correct"])
    for row in rows:
        if row["correct"] not in ("0", "1"):
            raise DatasetError(f"{path}: “correct” must be 0 or 1, not “{row['correct']}”.")
        references = row["reference_answer"].split(" ||| ")
        question = questions.setdefault(
            row["question_id"], GradedQuestion(row["question"], references)
        )
        question.answers.append(row["answer"])
        question.correct.append(row["correct"] == "1")
    return questions


def read_test_splits(folder: Path) -> dict[str, dict[str, GradedQuestion]]:
    paths = sorted(folder.glob("test-*.csv"))
    if not paths:
        raise DatasetError(f"{folder} has no test-*.csv file.")
    return {path.stem: read_graded_questions(path) for path in paths}


def read_labelled_cohorts(path: Path) -> list[LabelledCohort]:
    with path.open(encoding="utf-8-sig") as file:
        try:
            rows = [json.loads(line) for line in file if line.strip()]
        except json.JSONDecodeError as error:
            raise DatasetError(f"{path} is not JSON Lines: {error.msg}.") from error
    _require(path, rows, ["cohort", "prompt", "essay_id", "position", "text", "labels"])
    cohorts: dict[str, dict[str, list[dict[str, Any]]]] = {}
    for row in sorted(rows, key=lambda row: row["position"]):
        cohorts.setdefault(row["cohort"], {}).setdefault(row["essay_id"], []).append(row)
    return [
        LabelledCohort(
            prompt=next(iter(essays.values()))[0]["prompt"],
            essays=[[row["text"] for row in essay] for essay in essays.values()],
            labels=[set(row["labels"]) for essay in essays.values() for row in essay],
        )
        for essays in cohorts.values()
    ]


def _require(path: Path, rows: list[Any], names: Iterable[str]) -> None:
    if not rows:
        raise DatasetError(f"{path} has no rows.")
    for name in names:
        if any(not isinstance(row, dict) or row.get(name) is None for row in rows):
            raise DatasetError(f"{path}: every row needs “{name}”.")
