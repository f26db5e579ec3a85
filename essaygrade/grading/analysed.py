"""Loading a class while a new analysis may be replacing the one that the request found."""

from collections.abc import Callable, Sized
from typing import TypeVar

from essaygrade.analysis.api import current_analysis
from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Question

T = TypeVar("T", bound=Sized)


def from_latest(
    question: Question, analysis: Analysis, load: Callable[[Analysis], T]
) -> tuple[Analysis, T]:
    """A replaced analysis has no rows left, and would show as a class with nothing to grade."""
    while not len(loaded := load(analysis)):
        newer = current_analysis(question)
        if newer is None or newer == analysis:
            break
        analysis = newer
    return analysis, loaded
