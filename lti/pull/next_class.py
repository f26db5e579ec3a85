"""Telling when an activity has gone on to another class, as after a course is reset."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.answers.api import rename_assessment, students_of
from essaygrade.courses.models import Course, User
from lti.lms.connector import Activity, Work
from lti.models import ActivityKind, Newcomers, Source, Submission
from lti.pull.sources import request_pull, start_pulling


def is_another_class(source: Source, works: Sequence[Work]) -> bool:
    """Whether the work pulled earlier has all gone, and most of its authors with it."""
    submissions = Submission.objects.filter(student__in=students_of(source.assessment))
    stored = {one.author_key: one for one in submissions}
    if not (stored and works) or source.newcomers == Newcomers.ADMITTED:
        return False
    returned = [work for work in works if work.author_key in stored]
    is_any_kept = any(
        attempt.key == stored[work.author_key].attempt
        for work in returned
        for attempt in work.attempts
    )
    return not is_any_kept and 2 * len(returned) < len(stored) and len(returned) < len(works)


def ask_about_newcomers(source: Source) -> None:
    Source.objects.filter(pk=source.pk).update(newcomers=Newcomers.ASKED)


@transaction.atomic
def admit_newcomers(actor: User, source: Source) -> None:
    Source.objects.filter(pk=source.pk).update(newcomers=Newcomers.ADMITTED)
    request_pull(actor, source)


@transaction.atomic
def start_next_class(actor: User, source: Source) -> None:
    """Keep the assessment as it is under a dated title, and pull into a new one."""
    Course.objects.select_for_update(no_key=True).get(pk=source.course_id)
    asked = Source.objects.filter(pk=source.pk, newcomers=Newcomers.ASKED)
    if not asked.update(is_ended=True, newcomers=""):
        return
    title = source.assessment.title
    dated = _("%(title)s, until %(date)s") % {
        "title": title,
        "date": f"{source.pulled_at:%Y-%m-%d}",
    }
    rename_assessment(source.assessment, dated)
    activity = Activity(ActivityKind(source.kind), source.activity_id, title, source.max_points)
    start_pulling(actor, source.course, activity)
