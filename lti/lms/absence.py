"""Asking an LMS whether someone has handed in, and by when they must."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from essaygrade.courses.models import Person
from lti.models import Found


@dataclass(frozen=True)
class Told:
    """What an LMS says of one person in one activity. The fields are an `Absentee`'s."""

    found: Found
    due_at: datetime | None = None
    is_extended: bool = False
    is_date_known: bool = True
    refusal: str = ""
    """Why the activity's own gradebook cannot be sent a zero. The tool's column always can."""


@dataclass(frozen=True)
class Circumstances:
    """When work was handed in and due, and who is to mark it, as far as the LMS says."""

    submitted_at: datetime | None = None
    due_at: datetime | None = None
    extended_until: datetime | None = None
    is_late: bool = False
    marker: str = ""
    """The REST identifier of the allocated marker."""


class Enquiry(ABC):
    def preload(self) -> None:  # noqa: B027
        """Get ready to be asked about many people, whose replies may then be of this moment."""

    @abstractmethod
    def about(self, person: Person) -> Told:
        """Of someone who has no answers here."""

    @abstractmethod
    def dates(self, authors: Sequence[Person], handed_in: datetime | None) -> Circumstances | None:
        """Those of pulled work as they are now, or None if the LMS no longer lists it."""
