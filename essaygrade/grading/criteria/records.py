"""Criteria apart from any question, as they come from a page, a rubric file or an LMS."""

from dataclasses import dataclass, replace
from decimal import ROUND_UP, Decimal
from hashlib import sha256
from typing import Annotated, Any

from django.utils.translation import gettext as _
from pydantic import Field, TypeAdapter

from essaygrade.answers.models import Question
from essaygrade.answers.points import DIGITS, format_points
from essaygrade.core.errors import Refused
from essaygrade.core.shapes import validated
from essaygrade.grading.decisions.rubric import live_criteria
from essaygrade.grading.decisions.totals import scaled

_Points = Annotated[Decimal, Field(**DIGITS)]


@dataclass(frozen=True)
class LevelRecord:
    name: str
    points: _Points
    description: str = ""
    key: str = ""
    """What tells it from the others where it came from."""


@dataclass(frozen=True)
class CriterionRecord:
    name: str
    description: str = ""
    points: _Points | None = None
    """The most that can be typed. None if it has levels."""
    levels: tuple[LevelRecord, ...] = ()
    key: str = ""

    @property
    def size(self) -> Decimal:
        """The most that it can add or take away."""
        return max([self.points or Decimal(0), *(abs(one.points) for one in self.levels)])

    @property
    def digest(self) -> str:
        levels = sorted(
            (one.key, one.name, one.description, format_points(one.points)) for one in self.levels
        )
        said = self.key, self.name, self.description, format_points(self.points), levels
        return sha256(repr(said).encode()).hexdigest()[:16]

    def scaled(self, ratio: float) -> "CriterionRecord":
        levels = (replace(one, points=scaled(one.points, ratio, ROUND_UP)) for one in self.levels)
        most = self.points and scaled(self.points, ratio, ROUND_UP)
        return replace(self, points=most, levels=tuple(levels))


def records_of(question: Question) -> list[CriterionRecord]:
    """Without the LMS's IDs, which mean nothing in another assignment."""
    return [
        CriterionRecord(
            criterion.name,
            criterion.description,
            criterion.points,
            tuple(
                LevelRecord(one.name, one.points, one.description) for one in criterion.live_levels
            ),
        )
        for criterion in live_criteria(question)
    ]


def read_criteria(stored: object) -> list[CriterionRecord]:
    def fault(place: str) -> Refused:
        return Refused(_("The rubric's criteria have a fault at %(place)s.") % {"place": place})

    return validated(list[CriterionRecord], stored, fault)


def as_json(records: list[CriterionRecord]) -> Any:
    return TypeAdapter(list[CriterionRecord]).dump_python(records, mode="json")
