"""The names and numbers that are masked in one course's research copies."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from annotation.masking import Masker, Subjects
from essaygrade.answers.models import Question
from essaygrade.courses.models import Course
from ml.text.languages import detect_language


class Roster(NamedTuple):
    """The names, identifiers and listed phrases to mask in a course."""

    names: list[str]
    identifiers: list[str]
    listed: list[str]

    @classmethod
    def of(cls, course: Course) -> "Roster":
        """Collect them from the LMS and every upload, with those who have left and the staff."""
        rows = [
            *course.students.values_list("name", "key", "email"),
            *course.people.values_list("name", "lms_id", "email"),
            *course.exclusions.values_list("name", "key", "email"),
        ]
        names = {
            *(row[0] for row in rows),
            *course.memberships.values_list("user__display_name", flat=True),
        }
        listed = sorted(course.masked_names.values_list("text", flat=True))
        return cls(sorted(names), sorted({one for row in rows for one in row[1:]}), listed)

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()

    def masker(
        self,
        texts: Iterable[str],
        question: str = "",
        *,
        is_prose: bool = True,
        detects: bool = True,
    ) -> Masker:
        """A masker for these answers to that question."""
        texts = list(texts)
        return Masker(
            self.names,
            self.identifiers,
            detect_language(texts or [question]),
            listed=self.listed,
            subjects=Subjects.of(question, texts) if detects else None,
            is_prose=is_prose,
        )


NO_ROSTER = Roster([], [], [])


def masker_for(question: Question) -> Masker:
    """A question's masker, the same for the instructor's preview and for every copy."""
    texts = question.current_answers().values_list("text", flat=True)
    asked = " ".join([str(question), *question.references])
    return Roster.of(question.assessment.course).masker(texts, asked, is_prose=question.is_essay)


def masked_title(course: Course, title: str) -> str:
    return Roster.of(course).masker([], title).mask(title)[:200]
