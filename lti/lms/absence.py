"""Asking an LMS about someone who has no answers here."""

from abc import ABC, abstractmethod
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


class Enquiry(ABC):
    def preload(self) -> None:  # noqa: B027
        """Get ready to be asked about many people, whose replies may then be of this moment."""

    @abstractmethod
    def about(self, person: Person) -> Told: ...
