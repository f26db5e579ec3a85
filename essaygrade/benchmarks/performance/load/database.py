"""Filling the scratch database before the run, and reading it after.

Models are imported late; see `isolation`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from essaygrade.benchmarks.performance.load.ledger import Row, mark_value


@dataclass(frozen=True)
class Stage:
    """What the graders need to know of the staged course: paths, for the most part."""

    database: str
    instructor: str
    graders: list[str]
    course: str
    quiz_id: int
    short_questions: list[str]
    essay_question: str
    essays: list[int]
    arguments: list[int]


@dataclass(frozen=True)
class Stored:
    rows: list[Row]
    analyses: list[tuple[datetime, datetime | None]]
    """When each began and ended."""
    failures: list[str]


def fill(ready: Callable[[Stage], None], folder: Path, graders: int, students: int) -> None:
    from django.db import connection
    from django.urls import reverse

    from essaygrade.answers.models import Question
    from essaygrade.answers.readers import read_file
    from essaygrade.answers.records import Kind
    from essaygrade.benchmarks.performance.load.files import ClassFiles, student_keys
    from essaygrade.benchmarks.performance.staging import name_arguments, run_waiting_jobs
    from essaygrade.core.commands import migrate
    from essaygrade.courses.api import set_role
    from essaygrade.courses.models import Role, User
    from essaygrade.courses.sign_in_links import sign_in_path
    from essaygrade.operations.demo import load_demo

    _require_empty()
    migrate()
    files, classes = ClassFiles(), {}
    for kind, make in ((Kind.SHORT, files.quiz), (Kind.ESSAY, files.essays)):
        (file := folder / f"{kind}.csv").write_bytes(make(student_keys(students)))
        classes[kind.value] = read_file(file, kind=kind)
    instructor, course = load_demo("Benchmark", classes)
    run_waiting_jobs()
    *short, essay = Question.objects.all()
    name_arguments(instructor, essay)
    users = [User.objects.create(username=f"grader{number}") for number in range(graders)]
    for user in users:
        set_role(course, user, Role.ASSISTANT)
    *short_paths, essay_path = (
        reverse("question", args=[course.pk, q.pk]) for q in [*short, essay]
    )
    stage = Stage(
        database=connection.display_name,
        instructor=sign_in_path(instructor),
        graders=[sign_in_path(user) for user in users],
        course=reverse("course", args=[course.pk]),
        quiz_id=short[0].assessment_id,
        short_questions=short_paths,
        essay_question=essay_path,
        essays=list(essay.answers.values_list("pk", flat=True)),
        arguments=list(essay.arguments.values_list("pk", flat=True)),
    )
    connection.close()
    ready(stage)


def read_back(ready: Callable[[Stored], None]) -> None:
    from django.db.models import Count

    from essaygrade.benchmarks.performance.load.files import LATE
    from essaygrade.courses.models import Student
    from essaygrade.grading.decisions.passages import Passage
    from essaygrade.grading.models import Evidence, Mark
    from essaygrade.jobs.models import Job, State

    rows = []
    for mark in Mark.objects.select_related("action", "decided_in").order_by("pk"):
        action = mark.decided_in or mark.action
        value = mark_value(None if mark.follows_arguments else mark.points, mark.feedback)
        subject = f"answer {mark.answer_id}"
        rows.append(
            Row(action.page, subject, value, action.pk, mark.is_current, mark.is_individual)
        )
    for one in Evidence.objects.select_related("action").order_by("pk"):
        subject = f"argument {one.argument_id} in {Passage.of(one)}"
        value = "confirm" if one.present else "reject"
        rows.append(Row(one.action.page, subject, value, one.action_id, one.is_current))
    late = Student.objects.filter(key__startswith=LATE).annotate(count=Count("answers"))
    rows += [Row(one.key, one.key, f"{one.count} answers") for one in late]

    analyses = Job.objects.filter(kind="analysis").order_by("started_at")
    spans = [(job.started_at, job.finished_at) for job in analyses if job.started_at]
    failed = Job.objects.filter(state=State.FAILED)
    ready(Stored(rows, spans, [f"A job ({job.kind}) failed: {job.error}" for job in failed]))


def _require_empty() -> None:
    """What holds anything at all may be a real site's."""
    from django.conf import settings
    from django.db import Error, connection

    from essaygrade.core.errors import Refused

    try:
        if connection.introspection.table_names(include_views=True):
            raise Refused("That database has tables in it. Make an empty one for each run.")
    except Error as error:
        raise Refused(f"Cannot open that database: {error}") from error
    if settings.REDIS_URL:
        from redis import Redis, RedisError

        try:
            if Redis.from_url(settings.REDIS_URL, socket_timeout=5).dbsize():
                raise Refused("That Redis database has keys in it. Give an empty one.")
        except RedisError as error:
            raise Refused(f"Cannot open that Redis database: {error}") from error
