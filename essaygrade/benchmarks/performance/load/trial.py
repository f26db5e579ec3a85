"""One run of the load benchmark, and its report."""

import os
import secrets
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from django.core.management.base import CommandError

from essaygrade.benchmarks.performance.isolation import result_of, scratch_environment
from essaygrade.benchmarks.performance.load import database
from essaygrade.benchmarks.performance.load.ledger import lost_writes
from essaygrade.benchmarks.performance.load.people import (
    DECISION,
    OTHER,
    PAGE,
    UPLOAD,
    Grader,
    Instructor,
)
from essaygrade.benchmarks.performance.load.processes import running_site, tracebacks
from essaygrade.benchmarks.performance.load.visitor import Tally

_FAULTS_SHOWN = 10


@dataclass(frozen=True)
class Plan:
    graders: int
    seconds: float
    students: int
    pause: float
    database_url: str = ""
    redis_url: str = ""
    workers: int = 0
    processes: int = 1


@dataclass(frozen=True)
class Outcome:
    tallies: list[Tally]
    stored: database.Stored
    logged: list[str]
    began: datetime
    ended: datetime


def measure(folder: Path, plan: Plan) -> Iterator[str]:
    """The report's lines. It ends with a `CommandError` if anything failed or was lost."""
    env = scratch_environment(folder) | {"ESSAYGRADE_SECRET_KEY": secrets.token_urlsafe(50)}
    env |= {"DATABASE_URL": plan.database_url, "REDIS_URL": plan.redis_url}
    stage = result_of(env, database.fill, folder, plan.graders, plan.students)
    apart = f"web processes: {plan.processes}, workers: {plan.workers}"
    layout = apart if plan.workers else "one process"
    yield (
        f"{plan.graders} graders for {plan.seconds:g} s, pausing {plan.pause:g} s; "
        f"{plan.students} students; {stage.database}, {layout}"
    )
    with running_site(env, folder, plan.workers, plan.processes) as address:
        graders = [Grader(address, stage, number, plan.pause) for number in range(plan.graders)]
        instructor = Instructor(address, stage, plan.students)
        instructor.warm_up()
        people: list[Grader | Instructor] = [instructor, *graders]
        began, deadline = datetime.now(UTC), time.monotonic() + plan.seconds
        with ThreadPoolExecutor(len(people)) as threads:
            tallies = list(threads.map(lambda one: one.repeat(one.step, deadline), people))
        ended = datetime.now(UTC)
    if hasattr(os, "getloadavg"):
        yield f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}"
    stored = result_of(env, database.read_back)
    yield from report(Outcome(tallies, stored, tracebacks(folder), began, ended))


def report(outcome: Outcome) -> Iterator[str]:
    tallies, stored = outcome.tallies, outcome.stored
    yield f"{'Milliseconds':30}{'count':>7}{'p50':>7}{'p95':>7}{'p99':>7}{'most':>7}"
    requests = 0
    for kind in (PAGE, DECISION, UPLOAD, OTHER):
        if times := [one for tally in tallies for one in tally.milliseconds[kind]]:
            requests += len(times)
            figures = "".join(f"{one:7.0f}" for one in np.percentile(times, [50, 95, 99, 100]))
            yield f"  {kind:29}{len(times):6}{figures}"
    writes = [write for tally in tallies for write in tally.writes]
    errors = [*(error for tally in tallies for error in tally.errors), *stored.failures]
    # A request's traceback is the same error again, so the logs count only if nothing else does.
    errors, lost = errors or outcome.logged, lost_writes(writes, stored.rows)
    seconds = (outcome.ended - outcome.began).total_seconds()
    finished = sum(outcome.began < end <= outcome.ended for _, end in stored.analyses if end)
    yield f"Requests: {requests}, {requests / seconds:.1f} a second"
    yield f"Analyses: {finished} finished; one was running {_analysing(outcome):.0%} of the time"
    yield f"Acknowledged writes: {sum(write.is_acknowledged for write in writes)}"
    yield f"Conflicts: {sum(tally.conflicts for tally in tallies)}"
    yield f"Errors: {len(errors)}"
    yield f"Lost writes: {len(lost)}"
    for faults in (lost, errors, [] if errors is outcome.logged else outcome.logged):
        yield from list(dict.fromkeys(faults))[:_FAULTS_SHOWN]
    if errors or lost:
        raise CommandError("There were errors or lost writes.")


def _analysing(outcome: Outcome) -> float:
    """The share of the run. Analyses come in the order in which they began, and may overlap."""
    seconds, counted_until = 0.0, outcome.began
    for start, end in outcome.stored.analyses:
        start, end = max(start, counted_until), min(end or outcome.ended, outcome.ended)
        if start < end:
            seconds, counted_until = seconds + (end - start).total_seconds(), end
    return seconds / (outcome.ended - outcome.began).total_seconds()
