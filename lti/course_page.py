"""What an LMS adds to a course and its pages."""

from typing import Any

from django.db.models import prefetch_related_objects
from django.template import Context

from essaygrade.answers.api import students_of
from essaygrade.core.page_parts import add_part
from essaygrade.courses.models import MANAGED_ELSEWHERE
from essaygrade.jobs.api import latest_jobs
from lti.job_kinds import PULL_JOB


def register() -> None:
    MANAGED_ELSEWHERE.append(lambda course: hasattr(course, "lms"))
    add_part("answer-sources", "lti/parts/pull_button.html")
    add_part("answer-sources-hint", "lti/parts/pull_hint.html")
    add_part("assessment-buttons", "lti/parts/assessment_buttons.html")
    add_part("assessment-notices", "lti/parts/assessment_notices.html", _pull_and_unmatched)
    add_part("assessment-links", "lti/parts/assessment_links.html", _unmatched)
    add_part("assessment-exports", "lti/parts/export_link.html")
    add_part("assessment-finish", "lti/parts/finish_buttons.html")
    add_part("release-buttons", "lti/release/_preview_button.html")
    add_part("audit-buttons", "lti/parts/release_button.html")


def _pull_and_unmatched(page: Context) -> dict[str, Any]:
    assessment = page["section"].assessment
    # The first section loads every section's.
    prefetch_related_objects([one.assessment for one in page["sections"]], "source")
    pulls = latest_jobs(PULL_JOB, [assessment.pk]) if page["course"].is_managed_elsewhere else {}
    return {"job": pulls.get(assessment.pk)} | _unmatched(page)


def _unmatched(page: Context) -> dict[str, Any]:
    students = students_of(page["section"].assessment).filter(is_matched=False)
    return {"unmatched": page["course"].is_managed_elsewhere and students.count()}
