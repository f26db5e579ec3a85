"""Timing the site's own second-stage jobs. Each is work for a process of its own."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from essaygrade.answers.records import AnswerRecord, ClassRecords, Kind, QuestionRecord
from ml.datasets.questions import read_graded_questions


@dataclass(frozen=True)
class Step:
    name: str
    seconds: float
    pairs: int
    """How many the cross-encoder read."""


Ready = Callable[[list[Step]], None]


def short_answers(ready: Ready, file: Path, size: int) -> None:
    """The file's first answers, each under its own question."""
    from essaygrade.benchmarks.performance.classes import MadeClass
    from essaygrade.benchmarks.performance.staging import run_waiting_jobs

    questions: list[QuestionRecord] = []
    answers: list[AnswerRecord] = []
    for key, one in read_graded_questions(file).items():
        if not (texts := one.answers[: size - len(answers)]):
            break
        asked = QuestionRecord(key, key, one.text, Kind.SHORT, Decimal(1), tuple(one.references))
        questions.append(asked)
        answers += MadeClass(asked, texts).records().answers
    steps = _analysed(ClassRecords(questions, answers))
    ready([*steps, _timed(f"Reading {len(answers)} short answers", run_waiting_jobs)])


def essays(ready: Ready, file: Path, size: int, claim: str) -> None:
    from essaygrade.answers.models import Question
    from essaygrade.benchmarks.performance.classes import essays_of
    from essaygrade.benchmarks.performance.staging import read_candidates, run_waiting_jobs
    from essaygrade.courses.models import User
    from essaygrade.grading.essays.arguments import create_argument
    from essaygrade.grading.essays.essay_class import Essays
    from essaygrade.jobs.kinds import Queue
    from essaygrade.jobs.tasks import work_through

    made = essays_of([file], size)
    steps = _analysed(made.records())
    steps.append(_timed(f"Parting the clusters of {len(made.texts)} essays", run_waiting_jobs))
    question = Question.objects.get()

    def open_page() -> object:
        """Asking what is unread sets the worker to it."""
        return Essays(question, question.analysis).unread

    def suggest() -> None:
        create_argument(User.objects.get(), question, "New", Decimal(1), description=claim)
        open_page()
        work_through(Queue.URGENT)
        open_page()

    open_page()
    steps.append(_timed("A new argument's first suggestions", suggest))
    ready([*steps, _timed("Reading its candidates", lambda: read_candidates(question))])


def _analysed(records: ClassRecords) -> list[Step]:
    """Load both models, and run the first stage."""
    from essaygrade.analysis.job_kinds import ANALYSIS_JOB
    from essaygrade.analysis.second_stage.cross_encoding import site_cross_encoder
    from essaygrade.core.commands import migrate
    from essaygrade.core.errors import Refused
    from essaygrade.jobs.api import finish
    from essaygrade.jobs.models import Job
    from essaygrade.operations.demo import load_demo
    from ml.entailment import CrossEncoderUnavailable

    migrate()
    load_demo("Benchmark", {"Benchmark": records})
    for job in Job.objects.filter(kind=ANALYSIS_JOB):
        finish(job)
    try:
        return [_timed("Loading the second model", site_cross_encoder)]
    except CrossEncoderUnavailable as error:
        raise Refused(str(error)) from error


def _timed(name: str, work: Callable[[], object]) -> Step:
    from essaygrade.analysis.models import Reading

    before, started = Reading.objects.count(), time.perf_counter()
    work()
    return Step(name, time.perf_counter() - started, Reading.objects.count() - before)
