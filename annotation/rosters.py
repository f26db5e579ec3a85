"""The names and numbers that are masked in one course's research copies."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from annotation.masking import Masker
from essaygrade.courses.models import Course
from ml.text.languages import detect_language


class Roster(NamedTuple):
    names: list[str]
    identifiers: list[str]

    @classmethod
    def of(cls, course: Course) -> "Roster":
        """From the LMS and from every upload, with those who have left and the staff."""
        rows = [
            *course.students.values_list("name", "key", "email"),
            *course.people.values_list("name", "lms_id", "email"),
            *course.exclusions.values_list("name", "key", "email"),
        ]
        names = {
            *(row[0] for row in rows),
            *course.memberships.values_list("user__display_name", flat=True),
            *course.masked_names.values_list("text", flat=True),
        }
        return cls(sorted(names), sorted({one for row in rows for one in row[1:]}))

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()

    def masker(self, language: str, *, is_prose: bool = True) -> Masker:
        return Masker(self.names, self.identifiers, language, is_prose=is_prose)


def masker_for(course: Course, texts: Iterable[str], *, is_prose: bool = True) -> Masker:
    return Roster.of(course).masker(detect_language(texts), is_prose=is_prose)
