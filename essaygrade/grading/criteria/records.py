"""Criteria apart from any question, as they come from a page, a rubric file or an LMS."""

from dataclasses import dataclass, replace
from decimal import Decimal
from hashlib import sha256
from typing import Annotated, Any

from django.utils.translation import gettext as _
from pydantic import Field, TypeAdapter

from essaygrade.answers.models import Question
from essaygrade.answers.points import DIGITS, format_points
from essaygrade.core.errors import Refused
from essaygrade.core.shapes import validated
from essaygrade.grading.decisions.rubric import live_criteria
from essaygrade.grading.models.worth import EXACT_DIGITS, Worth

_Points = Annotated[Decimal, Field(**DIGITS)]
# PostgreSQL cannot store a NUL.
_Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
_Exact = Annotated[Decimal, Field(**EXACT_DIGITS)]


@dataclass(frozen=True)
class LevelRecord(Worth):
    name: _Text
    points: _Points
    description: _Text = ""
    key: str = ""
    """What tells it from the others where it came from."""
    exact: _Exact | None = None


@dataclass(frozen=True)
class CriterionRecord(Worth):
    name: _Text
    description: _Text = ""
    points: _Points | None = None
    """The most that can be typed. None if it has levels."""
    levels: tuple[LevelRecord, ...] = ()
    key: str = ""
    exact: _Exact | None = None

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

    def times(self, ratio: float) -> "CriterionRecord":
        levels = tuple(replace(one, **one.scaled(ratio)) for one in self.levels)
        return replace(self, levels=levels, **self.scaled(ratio))


def records_of(question: Question) -> list[CriterionRecord]:
    """Without the LMS's IDs, which mean nothing in another assignment."""
    return [
        CriterionRecord(
            criterion.name,
            criterion.description,
            criterion.points,
            tuple(
                LevelRecord(one.name, one.points, one.description, exact=one.exact)
                for one in criterion.live_levels
            ),
            exact=criterion.exact,
        )
        for criterion in live_criteria(question)
    ]


def read_criteria(stored: object) -> list[CriterionRecord]:
    def fault(place: str) -> Refused:
        return Refused(_("The rubric's criteria have a fault at %(place)s.") % {"place": place})

    return validated(list[CriterionRecord], stored, fault)


def as_json(records: list[CriterionRecord]) -> Any:
    return TypeAdapter(list[CriterionRecord]).dump_python(records, mode="json")
