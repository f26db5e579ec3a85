"""Why a student's complete marks may not go out yet. Every way of releasing asks here."""

from collections.abc import Callable, Mapping

from essaygrade.answers.models import Assessment

HOLDS: list[Callable[[Assessment], Mapping[int, str]]] = []
"""An app adds what gives, by student, a reason of its own to hold them back."""


def holds_in(assessment: Assessment) -> dict[int, str]:
    """By student, the reason to hold them back."""
    return {pk: why for find in HOLDS for pk, why in find(assessment).items()}
