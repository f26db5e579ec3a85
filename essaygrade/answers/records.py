"""The plain records that every source of answers produces and the one import path takes."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple, TypeVar

from django.db import models
from django.utils.translation import gettext_lazy as _

from essaygrade.courses.names import could_be_one_person

T = TypeVar("T")


class Kind(models.TextChoices):
    SHORT = "short", _("Short answer")
    ESSAY = "essay", _("Essay")


class Counting(models.TextChoices):
    """How a student's several attempts make one grade."""

    FIRST = "first", _("The first attempt")
    LAST = "last", _("The last attempt")
    HIGHEST = "highest", _("The highest attempt")
    AVERAGE = "average", _("The average of the attempts")

    @property
    def needs_every_attempt(self) -> bool:
        return self in (Counting.HIGHEST, Counting.AVERAGE)

    def counted(self, attempts: Sequence[T]) -> list[T]:
        """Of attempts, oldest first, those that can count."""
        if self.needs_every_attempt:
            return list(attempts)
        return list(attempts[:1] if self == Counting.FIRST else attempts[-1:])

    def total(self, totals: Sequence[Decimal]) -> Decimal:
        """The grade from the attempts' totals, oldest first."""
        counted = self.counted(totals)
        if self == Counting.AVERAGE:
            return sum(counted, Decimal(0)) / len(counted)
        return max(counted)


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
            return not could_be_one_person(self.name, name)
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
    is_choice: bool = False
    """The source says that students picked their answers, so the LMS has marked them."""
    is_max_guessed: bool = False
    note: str = ""
    """What the source tells graders."""


@dataclass(frozen=True)
class Decoding:
    """How a file that is not Unicode was read."""

    encoding: str
    samples: tuple[bytes, ...] = field(repr=False)
    stray_line: int | None = None
    """Where a file that is mostly UTF-8 first is not, unless its encoding was chosen."""


@dataclass(frozen=True)
class DocumentRecord:
    """A file that a student handed in."""

    name: str
    content: bytes = field(repr=False)
    text: str = ""
    problem: str = ""
    """Why its text, or part of it, could not be read."""
    decoding: Decoding | None = None

    @property
    def digest(self) -> str:
        """The original's hash. Empty without one, as for a link or a failed download."""
        return hashlib.sha256(self.content).hexdigest() if self.content else ""

    def flagged(self, problem: str) -> "DocumentRecord":
        """The same document, with one more problem."""
        return replace(self, problem=f"{self.problem} {problem}".strip())


class LmsMark(NamedTuple):
    """What the LMS has given an answer, as far as the source says."""

    points: Decimal | None = None
    out_of: Decimal | None = None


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
    is_rough: bool = False
    """From a source that loses paragraph breaks, letter case or attached files."""
    attempt: int = 1
    """Its place among the student's attempts that can count, oldest first."""
    lms_mark: LmsMark = LmsMark()
    """It never becomes a mark here, but helps to tell which attempt is the highest."""
    is_resent: bool = False
    """The LMS says that it was handed in at the same moment as what is stored."""

    @property
    def is_readable(self) -> bool:
        """Whether `text` is the whole answer."""
        return not any(document.problem for document in self.documents)

    @property
    def is_blank(self) -> bool:
        return not self.text and self.is_readable


@dataclass(frozen=True)
class ClassRecords:
    questions: list[QuestionRecord]
    answers: list[AnswerRecord]
    warnings: list[str] = field(default_factory=list)
    source: str = ""
    """What the file was recognised as."""
    has_attempts: bool = False
    """Each student's answers are whole attempts at a quiz."""
    goes_by_slot: bool = False
    """Questions are told apart by position, which is wrong if they were shuffled or drawn."""
    counting: Counting | None = None
    """The rule for several attempts by which a file was read, if one was chosen."""
    has_stored_numbers: bool = False
    """Its attempts are numbered as the stored ones are, so none needs to be recognised."""
    decodings: tuple[Decoding, ...] = ()
    """One for each file that is not Unicode."""
