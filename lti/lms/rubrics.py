"""An assignment's rubric in the LMS: what it is as criteria, and how a mark fills it in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import QuerySet
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from pydantic import TypeAdapter

from essaygrade.grading.api import CriterionRecord, LevelRecord
from essaygrade.grading.models import Criterion
from essaygrade.grading.release.counting import rounded
from essaygrade.grading.release.results import RubricCell
from essaygrade.grading.release.totals import Grade
from lti.lms.gradebook import Fields, Gradebook, points_field
from lti.models import ActivityKind, CourseLink, Source
from lti.protocol.errors import LmsError

_LONGEST_NAME = 60
_LONGEST_DESCRIPTION = 5000


@dataclass(frozen=True)
class Band:
    """A level, as the LMS has it."""

    key: str
    text: str
    score: Decimal
    description: str = ""


@dataclass(frozen=True)
class Filling:
    """What a rubric holds for one criterion."""

    band: Band | None
    score: Decimal | None
    remark: str = ""


@dataclass(frozen=True)
class Row:
    """A criterion, as the LMS has it."""

    key: str
    text: str
    description: str = ""
    bands: Sequence[Band] = ()
    most: Decimal | None = None
    """If its score is typed. It then has no bands."""
    zero: Decimal | None = Decimal(0)
    """The score that adds nothing to the grade. None if no score of this row adds anything."""

    def worth(self, score: Decimal) -> Decimal:
        return Decimal(0) if self.zero is None else score - self.zero

    @property
    def best(self) -> Decimal:
        return self.worth(self.most or max(one.score for one in self.bands))

    @property
    def labels(self) -> dict[str, Band]:
        """Its bands, each by a different line of text."""
        names = _names(one.text for one in self.bands)
        pairs = zip(names, self.bands, strict=True)
        return {f"{name} ({points_field(band.score)})": band for name, band in pairs}

    def written(self, filling: Filling) -> str:
        """A field's text: the level or the score, and below that the remark."""
        label = next((text for text, one in self.labels.items() if one == filling.band), "")
        return f"{label or points_field(filling.score)}\n{filling.remark}".strip()

    def parsed(self, text: str) -> Filling:
        label, _newline, remark = text.partition("\n")
        if band := self.labels.get(label):
            return Filling(band, band.score, remark)
        if self.most is None or not label.replace(".", "", 1).isdecimal():
            raise LmsError(_("The rubric has changed since the preview. Preview again."))
        return Filling(None, Decimal(label), remark)


@dataclass(frozen=True)
class Rubric:
    rows: Sequence[Row]
    most: Decimal
    """The sum of the rows' worths that the LMS takes for full marks."""
    gives_grade: bool = True
    """Filling it in sets the grade."""
    takes_plain_zero: bool = False
    """The LMS takes a grade beside a rubric that is left empty."""

    def records(self) -> list[CriterionRecord]:
        return [
            CriterionRecord(
                name,
                _described(name, row.text, row.description),
                row.most and rounded(row.most),
                _levels(row),
                row.key,
            )
            for name, row in zip(self._row_names, self.rows, strict=True)
        ]

    def fields(self, fillings: Mapping[str, Filling]) -> Fields:
        """`fillings` are by the rows' keys."""
        return {
            name: row.written(fillings[row.key]) if row.key in fillings else ""
            for name, row in self._by_field.items()
        }

    def fillings(self, fields: Fields) -> dict[str, Filling]:
        """The reverse of `fields`, for a rubric that is filled in whole."""
        return {row.key: row.parsed(fields.get(name, "")) for name, row in self._by_field.items()}

    def filled_for(self, grade: Grade, out_of: Decimal) -> dict[str, Filling]:
        """The rubric as a mark fills it in, or LmsError if the LMS would get another grade from it.

        It is empty if no level was chosen and the LMS needs none.
        """
        cells = grade.marks[-1].get("rubric", {}) if grade.marks else {}
        if not cells and not self.gives_grade:
            return {}
        if self.cannot_say_zero(grade):
            if self.takes_plain_zero:
                return {}
            raise LmsError(
                _(
                    "Even the lowest levels of the LMS's rubric give points. Override their grade "
                    "with 0 in its gradebook, and then release."
                )
            )
        if not cells and not grade.total:
            # Nobody rates a blank, and only the lowest levels can make a rubric say zero.
            fillings = {row.key: _lowest(row) for row in self.rows}
        else:
            named = zip(self._row_names, self.rows, strict=True)
            fillings = {row.key: _filling(name, row, cells.get(row.key)) for name, row in named}
        earned = sum(
            (row.worth(fillings[row.key].score or Decimal(0)) for row in self.rows), Decimal(0)
        )
        theirs = rounded(max(earned, Decimal(0)) * out_of / self.most)
        if self.gives_grade and theirs != grade.total:
            raise LmsError(
                _(
                    "The LMS would make %(theirs)s of these levels, but the total here is "
                    "%(ours)s. Its rubric has no place for arguments, an adjustment, typed "
                    "points or points changed here. Give the arguments 0 points, clear the essay's "
                    "adjustment and typed points, or press “Use the LMS's rubric” on the Criteria "
                    "page."
                )
                % {"theirs": points_field(theirs), "ours": points_field(grade.total)}
            )
        return fillings

    def cannot_say_zero(self, grade: Grade) -> bool:
        """Whether the grade is a zero with no levels, and the lowest ones would give more."""
        if grade.total or (grade.marks and grade.marks[-1].get("rubric")):
            return False
        return sum(row.worth(_lowest(row).score or Decimal(0)) for row in self.rows) > 0

    def why_not(self, criteria: Iterable[Criterion]) -> str:
        """Why ratings on these criteria cannot fill it in, or ""."""
        if {one.lms_digest for one in criteria} == {one.digest for one in self.records()}:
            return ""
        return _(
            "The rubric in the LMS is no longer the one that the criteria here came from. Pull "
            "again, and use it on the question's Criteria page."
        )

    @property
    def _row_names(self) -> list[str]:
        return _names(row.text for row in self.rows)

    @property
    def _by_field(self) -> dict[str, Row]:
        # A field's name is stored and compared later, so it is not translated.
        return {
            f"Rubric: {name}": row for name, row in zip(self._row_names, self.rows, strict=True)
        }


class RubricGradebook(Gradebook):
    """One whose grades go with a filled-in rubric."""

    rubric: Rubric


_STORED = TypeAdapter[Rubric | None](Rubric | None)


def remember_rubric(source: Source, gradebook: Gradebook) -> None:
    """So that a page can tell, without asking the LMS, whom a release would hold back."""
    rubric = gradebook.rubric if isinstance(gradebook, RubricGradebook) else None
    source.rubric = _STORED.dump_python(rubric, mode="json")
    Source.objects.filter(pk=source.pk).update(rubric=source.rubric)


def remembered_rubric(source: Source) -> Rubric | None:
    return _STORED.validate_python(source.rubric)


def criteria_from(link: CourseLink, assignment_id: str) -> QuerySet[Criterion]:
    """The criteria in use that came from this assignment's rubric."""
    source = {"course": link.course_id, "kind": ActivityKind.ASSIGNMENT}
    source |= {"activity_id": assignment_id, "is_ended": False}
    inside = {f"question__assessment__source__{name}": value for name, value in source.items()}
    return Criterion.objects.filter(**inside, is_deleted=False).exclude(lms_key="")


def _filling(name: str, row: Row, cell: RubricCell | None) -> Filling:
    if cell and row.most and not cell["level"]:
        share = Decimal(cell["points"]) / (Decimal(cell["out_of"]) or 1)
        return Filling(None, rounded(share * row.most), cell["remark"])
    band = next((one for one in row.bands if cell and one.key == cell["level"]), None)
    if not (cell and band):
        told = _(
            "The LMS's rubric needs one of its own levels for “%(name)s”. Choose it in the essay."
        )
        raise LmsError(told % {"name": name})
    return Filling(band, band.score, cell["remark"])


def _lowest(row: Row) -> Filling:
    band = min(row.bands, key=lambda one: one.score, default=None)
    return Filling(band, band.score if band else Decimal(0))


def _levels(row: Row) -> tuple[LevelRecord, ...]:
    return tuple(
        LevelRecord(
            name,
            rounded(row.worth(band.score)),
            _described(name, band.text, band.description),
            band.key,
            round(row.worth(band.score), 8),
        )
        for name, band in zip(_names(one.text for one in row.bands), row.bands, strict=True)
    )


def _names(texts: Iterable[str]) -> list[str]:
    """Short and all different, although an LMS allows a paragraph, a repeat or nothing."""
    names: list[str] = []
    for text in texts:
        first = " ".join(text.strip().partition("\n")[0].split())
        name = brief = Truncator(first).chars(_LONGEST_NAME, truncate="…") or "–"
        number = 1
        while name.casefold() in map(str.casefold, names):
            number += 1
            name = f"{brief} {number}"
        names.append(name)
    return names


def _described(name: str, text: str, description: str) -> str:
    """With whatever of the text did not fit in the name."""
    whole = "" if text.split() == name.split() else text
    return "\n".join(filter(None, [whole.strip(), description.strip()]))[:_LONGEST_DESCRIPTION]
