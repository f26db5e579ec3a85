"""A place in the LMS that grades are released to, and how its contents are compared with ours."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NotRequired, TypedDict

from django.utils.translation import gettext_noop

from essaygrade.answers.points import format_points
from essaygrade.answers.readers.text import from_paragraphs
from essaygrade.core.shapes import NumberOrNone, Shape
from essaygrade.courses.models import Person
from essaygrade.grading.release.counting import rounded
from essaygrade.grading.release.totals import Grade
from lti.protocol.errors import LmsError
from lti.protocol.replies import parse

GRADE = gettext_noop("Grade")
COMMENT = gettext_noop("Comment")
RESUBMITTED = gettext_noop(
    "They have changed their work or submitted again since this was pulled. To grade the new "
    "work, press Pull again on the course's page."
)
OVERRIDE = gettext_noop("Override in the gradebook")
"""A field that only the instructor can write. A release can but find it as it should be."""

OF_MEMBER = " of group member "
"""In the name of a field that belongs to another member of the recipient's group."""
_POINTS = re.compile(r"[\d.]+( / [\d.]+)?")

Fields = dict[str, str]
"""What a write replaces, by names that the instructor can read. An empty field is ""."""


class Part(TypedDict):
    """A question of a quiz attempt, whoever marks it. Stored as JSON, so points are strings."""

    question_key: str
    worth: str
    """Empty if the LMS does not say, and another part then stands for it in the sum."""
    mark: str | None
    """The LMS's own, as it wrote it."""
    by_hand: NotRequired[bool]
    """A person gave that mark in the LMS."""


class _Marked(Shape):
    mark: NumberOrNone


def mark_of(part: Part) -> Decimal | None:
    """The part's mark as a number, or LmsError.

    It is checked only where it counts, so that one student's odd mark does not stop a pull.
    """
    return parse(_Marked, {"mark": part["mark"]}).mark


@dataclass(frozen=True)
class PulledAttempt:
    number: int
    """Its place among those that can count, from 1. It is not the LMS's number."""
    key: dict[str, Any]
    """What the connector stored, to find it again."""
    parts: Sequence[Part]


@dataclass(frozen=True)
class Recipient:
    person: Person
    attempts: Sequence[PulledAttempt]
    """Oldest first. There are none if their answers came from a file."""
    out_of: Decimal
    team: list[Person]
    """Everyone whose work it is."""
    releaser: str = ""
    """The REST identifier of the instructor who releases it."""
    graders: Mapping[tuple[int, str], str] = field(default_factory=dict)
    """That of whoever gave each mark, if known, by attempt's number and the LMS's question key."""

    @property
    def attempt(self) -> dict[str, Any]:
        """The key of the last attempt, which is an assignment's only one."""
        return self.attempts[-1].key if self.attempts else {}


@dataclass(frozen=True)
class Entry:
    """What the gradebook holds for one person."""

    fields: Fields
    comments: list[str] = field(default_factory=list)
    """Oldest first, in a gradebook that appends them."""
    automatic: Fields = field(default_factory=dict)
    """Values that the LMS gave by itself, which may be replaced without asking."""
    warning: str = ""
    """A reason to ask before writing."""
    obstacle: str = ""
    """Why nothing can be written."""
    is_overridden: bool = False
    """The course's gradebook has a grade of its own in place of the activity's."""
    hidden: str = ""
    """Why the student cannot see the grade."""
    note: str = ""
    raw: Any = None
    """What the gradebook's own `write` needs."""


class Stale(LmsError):
    """The gradebook refused a write, having changed since it was read. Nothing was written."""


@dataclass(frozen=True)
class Step:
    """Something that the instructor must do in the LMS's gradebook for the course total to hold."""

    text: str
    is_done: bool | None = None
    """None if the LMS does not tell."""


class Gradebook(ABC):
    key: str
    destination: str
    notes: list[str]
    states: Sequence[tuple[str, str]] = ()
    """The workflow states that a release can set, with their labels. The default is first."""
    refuses_stale_writes = False
    """If so, a write that may have been lost can be repeated at once."""
    takes_only_total = False
    """It is a quiz's, but marks given to the quiz's questions do not show in its fields."""

    def choose_state(self, state: str) -> None:  # noqa: B027
        """Take one of `states`, before `notes` or `wanted` is asked for."""

    def preload(self) -> None:  # noqa: B027
        """Get ready to read everyone's entry. Those that are read again must be fresh."""

    def why_hidden(self, recipient: Recipient) -> str:
        """Why the student cannot see the grade just now, or "" if they surely can."""
        return self.read(recipient).hidden

    @abstractmethod
    def wanted(self, recipient: Recipient, grade: Grade) -> tuple[Fields, str]:
        """The fields as they should be, and a comment to append."""

    @abstractmethod
    def read(self, recipient: Recipient) -> Entry: ...

    @abstractmethod
    def write(self, recipient: Recipient, entry: Entry, fields: Fields, comment: str) -> None:
        """Change `entry`, just read, to hold these. A field that is left out keeps its value."""


def points_field(number: object) -> str:
    return "" if number is None else format_points(rounded(Decimal(str(number))))


def reads_alike(one: str, other: str) -> bool:
    """Text that comes back as HTML has lost its spacing and invisible characters."""
    return from_paragraphs([one]).split() == from_paragraphs([other]).split()


def differing(entry: Entry, fields: Fields) -> list[str]:
    return [
        name for name, text in fields.items() if not reads_alike(entry.fields.get(name, ""), text)
    ]


def has_other_grade(entry: Entry, released: Fields) -> bool:
    """Whether someone has changed this person's own points since they were released."""
    own = {name: text for name, text in released.items() if OF_MEMBER not in name}
    points = {name: text for name, text in own.items() if _POINTS.fullmatch(text)}
    return (entry.is_overridden and OVERRIDE not in released) or bool(differing(entry, points))


def foreign(entry: Entry, fields: Fields, expected: Fields) -> list[str]:
    """The fields that a write would change although they hold something unexpected."""
    return [
        name
        for name in differing(entry, fields)
        if not reads_alike(entry.fields.get(name, ""), expected.get(name, ""))
    ]


def lacks_comment(entry: Entry, comment: str, superseded: str = "") -> bool:
    """Whether the comment has yet to be appended.

    Going back to an earlier wording adds it again, since the last comment is what counts.
    """
    for held in reversed(entry.comments):
        if reads_alike(held, comment):
            return False
        if superseded and reads_alike(held, superseded):
            break
    return bool(comment)
