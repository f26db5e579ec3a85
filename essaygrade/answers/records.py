"""The plain records that every source of answers produces and the one import path takes."""

from dataclasses import dataclass, field
from decimal import Decimal

from django.db import models


class Kind(models.TextChoices):
    SHORT = "short", "Short answer"
    ESSAY = "essay", "Essay"


@dataclass(frozen=True)
class StudentRecord:
    key: str
    name: str = ""
    email: str = ""

    def is_other_than(self, name: str, email: str) -> bool:
        """Whether this is plainly not that person. A corrected spelling is the same person."""
        if self.email and self.email.lower() == email.lower():
            return False
        if self.name and name:
            return set(self.name.casefold().split()).isdisjoint(name.casefold().split())
        return bool(self.email and email)


@dataclass(frozen=True)
class QuestionRecord:
    key: str
    """Identifies the question in every later import from the same source."""
    label: str
    text: str
    kind: Kind
    max_points: Decimal
    references: tuple[str, ...] = ()
    name: str = ""
    """What the source calls it: its ID, else its text, else its column's header."""
    source_text: str = ""
    """The text before the instructor edited it."""


@dataclass(frozen=True)
class DocumentRecord:
    """A file that a student handed in."""

    name: str
    content: bytes = field(repr=False)
    text: str = ""
    problem: str = ""
    """Why its text, or part of it, could not be read."""


@dataclass(frozen=True)
class AnswerRecord:
    student: StudentRecord
    question_key: str
    text: str
    points: Decimal | None = None
    feedback: str = ""
    place: str = ""
    """Where the source has it, for messages: "row 12"."""
    documents: tuple[DocumentRecord, ...] = ()
    """The originals. Their text is already part of `text`."""


@dataclass(frozen=True)
class ClassRecords:
    questions: list[QuestionRecord]
    answers: list[AnswerRecord]
    warnings: list[str] = field(default_factory=list)
