"""Every short-answer model on the paper's split and on the official ones."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ml.datasets.questions import GradedQuestion, Questions
from ml.evaluation.short_answers.contenders import CONTENDERS, NotRun, Setup
from ml.evaluation.short_answers.credit_metrics import CreditMetrics, measure_credit
from ml.evaluation.short_answers.predictions import marks_for
from ml.siamese.grader import NO_OPINION

PAPERS_SPLIT = "80/10/10"


@dataclass(frozen=True)
class ModelResult:
    metrics: CreditMetrics | None
    note: str
    """What ran, or why nothing did."""


@dataclass(frozen=True)
class SplitResult:
    name: str
    answers: int
    questions: int
    unseen_questions: int
    resampled: str
    has_part_marks: bool
    also_in_train: int
    """Answers with the id and text of a train answer, which no fair test has."""
    models: dict[str, ModelResult]


def compare_models(
    setup: Setup, tests: Mapping[str, Questions], models: Iterable[str] = CONTENDERS
) -> Iterator[SplitResult]:
    """A result for the paper's split of `setup.train`, then one for each of `tests`."""
    models = list(dict.fromkeys(models))
    yield _split_result(PAPERS_SPLIT, setup.tenths.test, setup.tenths.train, setup, models)
    for name, test in tests.items():
        yield _split_result(name, test, setup.train, setup, models)


def _split_result(
    name: str, test: Questions, train: Questions, setup: Setup, models: list[str]
) -> SplitResult:
    # A model is handed the marked question and the test answers' text, and so no test label.
    pairs = [(marks_for(key, question, train), question) for key, question in test.items()]
    unseen = sum(not marked.answers for marked, _ in pairs)
    by_question = 2 * unseen > len(pairs)

    def result(model: str) -> ModelResult:
        try:
            contender = CONTENDERS[model](setup, train)
        except NotRun as reason:
            return ModelResult(None, f"not run: {reason}")
        predicted = [contender.predict(marked, question.answers) for marked, question in pairs]
        skipped = sum(one is None for one in predicted)
        if skipped == len(pairs):
            return ModelResult(None, "does not apply: needs graded answers to the question")
        credit = [
            np.full(len(question.answers), NO_OPINION) if one is None else np.array(one, float)
            for one, question in zip(predicted, test.values(), strict=True)
        ]
        gaps = f"; {NO_OPINION} where a question is unseen" if skipped else ""
        metrics = measure_credit(list(test.values()), credit, by_question, setup.seed)
        return ModelResult(metrics, contender.description + gaps)

    return SplitResult(
        name,
        answers=sum(len(question.answers) for question in test.values()),
        questions=len(pairs),
        unseen_questions=unseen,
        resampled="questions" if by_question else "answers",
        has_part_marks=any(question.scores != question.correct for question in test.values()),
        also_in_train=sum(len(_identified(marked) & _identified(one)) for marked, one in pairs),
        models={model: result(model) for model in models},
    )


def _identified(question: GradedQuestion) -> set[tuple[str, str]]:
    return {pair for pair in zip(question.answer_ids, question.answers, strict=True) if pair[0]}
