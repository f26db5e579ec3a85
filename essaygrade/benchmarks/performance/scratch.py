"""The workbench benchmark's scratch homes. Models are imported late; see `isolation`."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from essaygrade.benchmarks.performance.isolation import child, result_of, scratch_environment

STAGES = {"early": (0.01, 0.0), "late": (0.3, 0.3)}
"""The shares of the class that have been read, and accepted unread."""


@dataclass(frozen=True)
class Recipe:
    kind: str
    files: tuple[Path, ...]
    scale: float

    @property
    def name(self) -> str:
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in self.files)).hexdigest()
        return f"{self.kind}-{self.scale:g}-{digest[:8]}"


@dataclass(frozen=True)
class Site:
    """What a grader needs to know of a served class."""

    address: str
    sign_in: str
    course: str
    assessment: str
    question: str
    answers: int
    distinct: int
    rows: int
    actions: int
    ungraded: list[int]
    rubric: list[int]
    searches: list[str]


def built(folder: Path, recipe: Recipe) -> Iterator[tuple[str, Path]]:
    """Each stage's home. Those that an earlier run left in the folder are used again."""
    earlier = None
    for stage in STAGES:
        home = folder / recipe.name / stage
        if not home.exists():
            draft = _fresh(home.with_name("draft"), earlier)
            result_of(scratch_environment(draft), _build, recipe, stage)
            draft.rename(home)
        yield stage, (earlier := home)


@contextmanager
def served(home: Path) -> Iterator[Site]:
    """A new server on a copy of the home, so that each run starts from the same grading."""
    copy = _fresh(home.with_name("served"), home)
    try:
        with child(scratch_environment(copy), _serve) as site:
            yield site
    finally:
        shutil.rmtree(copy)


def describe(address: str) -> Site:
    from django.urls import reverse

    from essaygrade.answers.models import Question
    from essaygrade.benchmarks.performance.staging import searches
    from essaygrade.courses.models import User
    from essaygrade.courses.sign_in_links import sign_in_path
    from essaygrade.grading.decisions.marks import marked_ids

    question = Question.objects.get()
    course, answers = question.assessment.course_id, question.answers.order_by()
    rubric = question.arguments if question.is_essay else question.rubric_items
    analysis = question.analysis
    return Site(
        address=address,
        sign_in=sign_in_path(User.objects.get()),
        course=reverse("course", args=[course]),
        assessment=reverse("audit", args=[course, question.assessment_id]).removesuffix("audit"),
        question=reverse("question", args=[course, question.pk]),
        answers=answers.count(),
        distinct=answers.values("text").distinct().count(),
        rows=(analysis.sentences if question.is_essay else analysis.suggestions).count(),
        actions=question.actions.count(),
        ungraded=sorted(set(answers.values_list("pk", flat=True)) - marked_ids(question)),
        rubric=list(rubric.values_list("pk", flat=True)),
        searches=searches(question),
    )


def _fresh(home: Path, source: Path | None) -> Path:
    shutil.rmtree(home, ignore_errors=True)
    if source:
        shutil.copytree(source, home)
    else:
        home.mkdir(parents=True)
    return home


def _build(ready: Callable[[None], None], recipe: Recipe, stage: str) -> None:
    from django.db import connection

    from essaygrade.answers.models import Question
    from essaygrade.benchmarks.performance import classes, staging
    from essaygrade.core.commands import migrate

    migrate()
    made = classes.make_class(recipe.kind, recipe.files, recipe.scale)
    if not Question.objects.exists():
        staging.set_up(made)
    staging.grade(made, *STAGES[stage])
    connection.close()
    ready(None)


def _serve(ready: Callable[[Site], None]) -> None:
    from essaygrade.core.commands import LOOPBACK, migrate
    from essaygrade.operations.serving import server

    migrate()
    server.serve(server.listen(LOOPBACK, 0), lambda address: ready(describe(address)))
