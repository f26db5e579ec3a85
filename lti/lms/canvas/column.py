"""The tool's own column in Canvas's gradebook."""

from typing import Any

from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.courses.models import User
from lti.lms.canvas.grades import plain_comment
from lti.lms.column import Column
from lti.lms.gradebook import (
    COMMENT,
    GRADE,
    Entry,
    Fields,
    Grade,
    Recipient,
)
from lti.models import CourseLink


class CanvasColumn(Column):
    """The tool's column in Canvas.

    Every score's comment is appended, and every score counts as a submission unless told.
    """

    def __init__(
        self, link: CourseLink, assessment: Assessment, instructor: User, *, retries: bool
    ) -> None:
        super().__init__(link, assessment, instructor, retries=retries)
        self.notes.append(
            _(
                "A grade typed into this column before essaygrade's first for that student stays, "
                "and cannot be seen from here."
            )
        )

    def wanted(self, recipient: Recipient, grade: Grade) -> tuple[Fields, str]:
        fields, _ = super().wanted(recipient, grade)
        comment = plain_comment(fields.pop(COMMENT))
        return fields, comment

    def read(self, recipient: Recipient) -> Entry:
        entry = super().read(recipient)
        return Entry({GRADE: entry.fields[GRADE]}, [entry.fields[COMMENT]], raw=entry.raw)

    def extras(self, entry: Entry, fields: Fields, comment: str) -> dict[str, Any]:
        submission = {
            "new_submission": False,
            # Results do not show a grade typed in Canvas before the tool's first score.
            "prioritize_non_tool_grade": not entry.raw,
        }
        said = {"comment": comment} if comment else {}
        return {"https://canvas.instructure.com/lti/submission": submission} | said
