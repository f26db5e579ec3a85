"""What an LMS has said of an assessment besides its answers. The app that pulls provides it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from django.utils.formats import date_format
from django.utils.timesince import timesince
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment


@dataclass(frozen=True)
class HandIn:
    """When one attempt was handed in and due, as far as the LMS says."""

    submitted_at: datetime | None
    due_at: datetime | None
    extended_until: datetime | None
    is_late: bool

    @property
    def late_by(self) -> str:
        """In words, or "" if the dates do not tell."""
        due = self.extended_until or self.due_at
        if not (due and self.submitted_at) or self.submitted_at - due < timedelta(minutes=1):
            return ""
        return timesince(due, self.submitted_at)


@dataclass(frozen=True)
class Absence:
    """What the LMS says of someone who has no answers here."""

    objection: str = ""
    """Why they must not be given zero now."""
    caution: str = ""
    """What to know before giving them one."""
    refusal: str = ""
    """Why a release cannot take their zero to the LMS."""
    is_date_known: bool = False
    """Whether an extension of theirs would have been seen."""


class LmsRecord:
    """This base class is the record of an assessment in a course without an LMS."""

    has_roster = False
    """Whether the course's roster is that of the class which was set this work."""
    is_anonymous = False
    """If so the methods give nothing, since a date or a group can tell who an author is."""
    pulled_at: datetime | None = None
    max_points: Decimal | None = None
    rubric: object = None
    """The one that a release fills in. Grading only notices when it changes."""

    def hand_ins(self) -> dict[int, dict[int, HandIn]]:
        """By student and attempt."""
        return {}

    def groups(self) -> dict[int, list[str]]:
        """By student, the names of their groups and sections."""
        return {}

    def absences(self) -> dict[int, Absence]:
        """By person on the roster."""
        return {}

    def withheld(self) -> dict[int, str]:
        """By student, why their total must not go out unless the LMS is asked first."""
        return {}

    def unreachable(self) -> dict[int, str]:
        """By student, why a release has nobody in the LMS to give their total to."""
        return {}


RECORDS: list[Callable[[Assessment], LmsRecord]] = []
"""An app that brings work from an LMS adds what makes its record."""


def record_of(assessment: Assessment) -> LmsRecord:
    return RECORDS[0](assessment) if RECORDS else LmsRecord()


def when(moment: datetime) -> str:
    """With its zone, which need not be the one that the LMS shows."""
    local = localtime(moment)
    return f"{date_format(local, _('j F Y'))}, {local:%H:%M %Z}"
