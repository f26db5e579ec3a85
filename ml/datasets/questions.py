"""Labelled short answers, as CSV or XML; see docs/researchers/papers.md."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ml.datasets.errors import DatasetError
from ml.datasets.graded_files import REFERENCE_SEPARATOR, paths_of_tests, read_rows, train_path

_TRUTHS = {"0": False, "0.0": False, "false": False, "1": True, "1.0": True, "true": True}


@dataclass
class GradedQuestion:
    text: str
    references: list[str]
    answers: list[str] = field(default_factory=list)
    correct: list[bool] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    """From 0 to 1: the share of the question's full marks. Left out, it follows `correct`."""
    labels: list[str] = field(default_factory=list)
    answer_ids: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.scores = self.scores or [float(correct) for correct in self.correct]
        self.labels = self.labels or [""] * len(self.answers)
        self.answer_ids = self.answer_ids or [""] * len(self.answers)

    def subset(self, rows: Iterable[int]) -> "GradedQuestion":
        """The same question with only these answers."""
        rows = list(rows)
        return GradedQuestion(
            self.text,
            self.references,
            [self.answers[row] for row in rows],
            [self.correct[row] for row in rows],
            [self.scores[row] for row in rows],
            [self.labels[row] for row in rows],
            [self.answer_ids[row] for row in rows],
        )


Questions = Mapping[str, GradedQuestion]
"""By question id."""


def read_graded_questions(path: Path) -> dict[str, GradedQuestion]:
    """Questions by id, from a CSV file, one of SemEval's XML files, or a folder of those.

    A test-*.csv takes each question's full marks from the train.csv beside it too, since it may
    itself have no answer with full marks.
    """
    questions = _read_with_points(path)
    train: dict[str, GradedQuestion] = {}
    has_points = any(one.scores != one.correct for one in questions.values())
    if has_points and path.match("test-*.csv") and path.with_name("train.csv").is_file():
        train = _read_with_points(path.with_name("train.csv"))
    for key, question in questions.items():
        full = _full_marks(question, train.get(key, question))
        question.scores = [points / full for points in question.scores]
    return questions


def read_train_split(folder: Path) -> dict[str, GradedQuestion]:
    return read_graded_questions(train_path(folder))


def read_test_splits(folder: Path) -> dict[str, dict[str, GradedQuestion]]:
    paths = paths_of_tests(folder)
    if not paths:
        raise DatasetError(f"{folder} has no test-*.csv file, nor SemEval's test-* folders.")
    return {name: read_graded_questions(path) for name, path in paths.items()}


def learnable(questions: Iterable[GradedQuestion]) -> list[GradedQuestion]:
    """The questions, if a model can be trained on them."""
    questions = list(questions)
    if len({correct for question in questions for correct in question.correct}) < 2:
        raise DatasetError("The answers to train on must include correct and incorrect ones.")
    return questions


def _read_with_points(path: Path) -> dict[str, GradedQuestion]:
    """With the scores as the file gives them."""
    questions: dict[str, GradedQuestion] = {}
    for place, row in read_rows(path).items():
        key, correct = row["question_id"], _TRUTHS.get(row["correct"].casefold())
        if not key:
            raise DatasetError(f"{place}: “question_id” is empty.")
        if correct is None:
            raise DatasetError(f"{place}: “correct” must be 0 or 1, not “{row['correct']}”.")
        references = row["reference_answer"].split(REFERENCE_SEPARATOR)
        question = questions.setdefault(key, GradedQuestion(row["question"], references))
        if row["question"] not in ("", question.text):
            raise DatasetError(f"{place}: an earlier row has another question under “{key}”.")
        question.answers.append(row["answer"])
        question.correct.append(correct)
        question.scores.append(_points(place, row["score"]) if "score" in row else float(correct))
        question.labels.append(row.get("label", ""))
        question.answer_ids.append(row.get("answer_id", ""))
    return questions


def _points(place: str, cell: str) -> float:
    try:
        points = float(cell.replace(",", "."))
    except ValueError:
        points = math.nan
    if not 0 <= points < math.inf:
        raise DatasetError(f"{place}: “score” must be a number from 0 up, not “{cell}”.")
    return points


def _full_marks(*splits: GradedQuestion) -> float:
    """The highest score; but if nobody was correct, nobody need have had full marks."""
    highest = max(score for split in splits for score in split.scores)
    is_reached = highest and any(any(split.correct) for split in splits)
    return highest if is_reached else max(highest, 1)
