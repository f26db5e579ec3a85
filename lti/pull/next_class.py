"""Telling when an activity has gone on to another class, as after a course is reset."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.answers.api import rename_assessment, students_of
from essaygrade.courses.models import Course, Role, User
from lti.lms.connector import Activity, Work
from lti.models import ActivityKind, Newcomers, Source, Submission
from lti.pull.sources import request_pull, start_pulling
from lti.pull.submissions import identity_of


def is_another_class(source: Source, works: Sequence[Work], *, is_all: bool) -> bool:
    """Whether the work pulled earlier has all gone, and most of its authors with it.

    Unless `works` is all that there is, only leaving the course shows that an author has gone.
    """
    submissions = Submission.objects.filter(student__in=students_of(source.assessment))
    stored = {one.author_key: identity_of(one.attempt) for one in submissions}
    returned = [work for work in works if work.author_key in stored]
    if not stored or len(returned) == len(works) or source.newcomers == Newcomers.ADMITTED:
        return False
    is_any_kept = any(
        identity_of(attempt.key) == stored[work.author_key]
        for work in returned
        for attempt in work.attempts
    )
    enrolled = {one.author_key for one in submissions.filter(student__people__role=Role.STUDENT)}
    return not is_any_kept and 2 * len(returned if is_all else enrolled) < len(stored)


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
