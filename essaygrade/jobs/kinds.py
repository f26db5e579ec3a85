"""The kinds of job and the recurring checks. An app registers its own in `job_kinds.py`."""

from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext_lazy as _


class Queue(models.TextChoices):
    MODEL = "model", _("Analyses, benchmarks and Label Studio")
    URGENT = "urgent", _("Searches and descriptions")
    LMS = "lms", _("Rosters, pulls and releases")
    MAIL = "mail", _("Mail")


@dataclass(frozen=True)
class JobKind:
    handler: str
    """The dotted path of a function that takes a `Run`. Only a worker imports it."""
    queue: Queue = Queue.MODEL
    is_low_priority: bool = False
    """Grading goes on meanwhile, so it waits for the other jobs in its queue."""
    adds_answers: bool = False
    """The course's page refreshes itself until it has ended."""


KINDS: dict[str, JobKind] = {}
SCHEDULES: list[str] = []
"""Dotted paths of functions that a worker calls every few seconds, to queue what is due."""


def register(name: str, kind: JobKind) -> str:
    """Add a kind of job, and return the name by which it is queued and stored."""
    KINDS[name] = kind
    return name


def low_priority_kinds() -> set[str]:
    return {name for name, kind in KINDS.items() if kind.is_low_priority}
