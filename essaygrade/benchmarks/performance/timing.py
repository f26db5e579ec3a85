"""Timing a class at each stage of grading, and setting the times beside their targets."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from essaygrade.answers.records import Kind
from essaygrade.benchmarks.performance.browser import Browser
from essaygrade.benchmarks.performance.rounds import audit_round, essay_round, short_answer_round
from essaygrade.benchmarks.performance.scratch import STAGES, Recipe, built, served

# Milliseconds, for a decision and for a page.
_TARGETS = (150, 300)
_TARGETS_ABOVE_SCALE_1 = (1000, 1000)


def measure(folder: Path, recipe: Recipe, rounds: int) -> Iterator[str]:
    """The report's lines, a stage at a time."""
    for stage, home in built(folder, recipe):
        with served(home) as site:
            browser = Browser(site)
            play(browser, recipe.kind, stage, rounds)
        yield from report(browser, recipe, stage)


def play(browser: Browser, kind: str, stage: str, rounds: int) -> None:
    _read, unread = STAGES[stage]
    # One more, since the first of each request is reported apart.
    for turn in range(rounds + 1):
        (essay_round if kind == Kind.ESSAY else short_answer_round)(browser, turn)
        if unread:
            audit_round(browser, turn)


def report(browser: Browser, recipe: Recipe, stage: str) -> Iterator[str]:
    site, is_essay = browser.site, recipe.kind == Kind.ESSAY
    size = f"essays, {site.rows:,} sentences" if is_essay else "short answers"
    yield (
        f"{site.answers:,} {size} ({site.distinct:,} distinct), {stage}: "
        f"{site.answers - len(site.ungraded):,} marked in {site.actions:,} actions"
    )
    if hasattr(os, "getloadavg"):
        yield f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}"
    targets = _TARGETS if recipe.scale <= 1 else _TARGETS_ABOVE_SCALE_1
    kinds = {"Decision": browser.decisions, "Page": browser.pages}
    for (heading, timed), target in zip(kinds.items(), targets, strict=True):
        yield f"{heading + ', ms':22}{'first':>7}{'then':>6}{'p50':>7}{'p95':>7}{'target':>8}"
        for name, (first, *rest) in timed.items():
            line = f"  {name:20}{first:7.0f}{len(rest):6}"
            if rest:
                median, high = np.percentile(rest, [50, 95])
                line += f"{median:7.0f}{high:7.0f}{target:8}{'  missed' if high > target else ''}"
            yield line
    yield ""
