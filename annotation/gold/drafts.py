"""What a version is made from."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NotRequired, TypedDict

from annotation.models import Version

Row = dict[str, Any]
UNKNOWN = "unknown"
"""As a mode, or as who suggested: an import does not show whether anything was suggested."""


class Source(StrEnum):
    COURSE = "course"
    COHORT = "cohort"
    """Another version's essays, annotated anew."""
    EXPORT = "label_studio_export"
    FILE = "file"


class Provenance(TypedDict):
    source: str
    annotators_per_essay: NotRequired[int]
    top_level_only: NotRequired[bool]
    unfinished_essays: NotRequired[int]
    all_marks: NotRequired[bool]
    suggested_by: NotRequired[list[str]]
    """According to an imported card."""
    replaces: NotRequired[int]
    """The number of the version that a withdrawal retired."""


class Origin(TypedDict):
    """How one essay got its labels. It is kept so that a successor's card can be worked out."""

    votes: list[dict[str, list[str]]]
    """By sentence, each independent annotator's labels. Annotators are numbers."""
    annotators: list[str]
    adjudicated: int
    suggested_by: str


@dataclass(frozen=True)
class Draft:
    """A version's rows and labels, before it is numbered and stored."""

    rows: list[Row]
    provenance: Provenance
    descriptions: dict[str, str] = field(default_factory=dict)
    parents: dict[str, str] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)

    @classmethod
    def of(cls, version: Version) -> "Draft":
        return cls(
            rows_of(version),
            version.provenance,
            version.descriptions,
            version.parents,
            version.origins,
        )

    def without(self, codes: Collection[str]) -> "Draft":
        return replace(
            self,
            rows=[row for row in self.rows if code_of(row) not in codes],
            origins={code: one for code, one in self.origins.items() if code not in codes},
        )


def code_of(row: Row) -> str:
    return str(row["essay_id"] if "essay_id" in row else row["answer_id"])


def rows_of(version: Version) -> list[Row]:
    return [json.loads(line) for line in version.content.split("\n") if line]


def as_json_lines(rows: list[Row]) -> str:
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    # JSON lets these stand, but many readers take them for the end of a line.
    return text.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})
