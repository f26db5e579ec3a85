"""Telling a grader, on the course's page, that answers wait for their second mark."""

from typing import Any

from django.template import Context

from essaygrade.core.page_parts import add_part
from essaygrade.grading.double_marking.sample import waiting_by_question


def register() -> None:
    add_part("course-notices", "grading/double_marking/_notice.html", _waiting)


def _waiting(page: Context) -> dict[str, Any]:
    # The list of a user's courses has this place too.
    member = page.get("member")
    return {"second_marks": waiting_by_question(member).items() if member else ()}
