"""Tying an assessment to an activity in the LMS, and asking for pulls."""

from collections.abc import Collection

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext

from essaygrade.answers.api import (
    create_assessment,
    rename_assessment,
    set_counting,
    set_pulled,
    students_of,
)
from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.core.wording import grouped
from essaygrade.courses.models import Course, User
from essaygrade.jobs.api import enqueue
from lti.job_kinds import PULL_JOB
from lti.lms.connector import Activity, Connector
from lti.models import ActivityKind, Source
from lti.protocol.errors import LmsError

_ENDED = gettext_noop(
    "This is an earlier class's work. Its activity in the LMS now has another class."
)


def find_activity(connector: Connector, kind: str, activity_id: str) -> Activity:
    """The activity, from the course's own list, since the credential may reach other courses."""
    for activity in connector.listed:
        if (activity.kind, activity.id) == (kind, activity_id):
            return activity
    raise LmsError(_("That assignment or quiz is not in this course, or has been deleted."))


def refresh_source(connector: Connector, source: Source) -> Activity:
    if source.is_ended:
        raise Refused(_(_ENDED))
    activity = find_activity(connector, source.kind, source.activity_id)
    # Only what has changed is written, since every student's page comes this way.
    if (counting := connector.counting(activity)) != source.assessment.counting:
        set_counting(source.assessment, counting)
    if (source.max_points, source.is_anonymous) != (activity.max_points, activity.is_anonymous):
        source.max_points, source.is_anonymous = activity.max_points, activity.is_anonymous
        source.save(update_fields=["max_points", "is_anonymous"])
    return activity


@transaction.atomic
def start_pulling(
    actor: User, course: Course, activity: Activity, into: Assessment | None = None
) -> Source:
    """Tie the activity to an assessment, and queue its pull.

    The assessment is new, or `into`, which was uploaded from a file of the same activity.
    """
    Course.objects.select_for_update(no_key=True).get(pk=course.pk)
    identity = {"course": course, "kind": activity.kind, "activity_id": activity.id}
    source = Source.objects.filter(**identity, is_ended=False).first()
    if source is None:
        if into:
            _require_joinable(into, activity)
        source = Source.objects.create(
            **identity,
            assessment=into or create_assessment(course, activity.title),
            requested_by=actor,
        )
        set_pulled(source.assessment, True)
    request_pull(actor, source)
    return source


@transaction.atomic
def request_pull(actor: User, source: Source, replaceable: Collection[int] = ()) -> None:
    """Queue a pull.

    `replaceable` are the students whose graded answers a newer submission may supersede.
    """
    if source.is_ended:
        raise Refused(_(_ENDED))
    source.requested_by, source.replaceable = actor, list(replaceable)
    source.save(update_fields=["requested_by", "replaceable"])
    enqueue(source.course, PULL_JOB, source.assessment_id)


@transaction.atomic
def stop_pulling(source: Source) -> None:
    set_pulled(source.assessment, False)
    source.delete()


def keep_graded(source: Source) -> None:
    """Stop asking about these resubmissions. Their release still asks."""
    Source.objects.filter(pk=source.pk).update(kept=source.withheld)


def finish_pull(source: Source, activity: Activity, notes: list[str], withheld: list[int]) -> None:
    if source.pulled_at is None:
        rename_assessment(source.assessment, activity.title)
    Source.objects.filter(pk=source.pk).update(
        notes=notes,
        withheld=withheld,
        kept=[one for one in source.kept if one in withheld],
        pulled_at=timezone.now(),
        newcomers="",
    )
    # A choice made while this pull ran is for the next one.
    Source.objects.filter(pk=source.pk, replaceable=source.replaceable).update(replaceable=[])


def require_matched(assessment: Assessment, activity: Activity) -> None:
    """Refuse a pull while a file's row is unmatched, since it could add that person again."""
    open_rows = [
        student
        for student in students_of(assessment).filter(is_matched=False)
        if not (activity.is_anonymous and student.is_nameless)
    ]
    if open_rows:
        count = len(open_rows)
        raise Refused(
            ngettext(
                "“%(assessment)s” has %(count)s student from a file. Match them to the roster "
                "first, so that the pull adds nobody twice.",
                "“%(assessment)s” has %(count)s students from a file. Match them to the roster "
                "first, so that the pull adds nobody twice.",
                count,
            )
            % {"assessment": assessment, "count": grouped(count)}
        )


def _require_joinable(assessment: Assessment, activity: Activity) -> None:
    if Source.objects.filter(assessment=assessment).exists():
        raise Refused(
            _("“%(assessment)s” is pulled from another activity.") % {"assessment": assessment}
        )
    if activity.kind == ActivityKind.ASSIGNMENT and assessment.questions.count() > 1:
        raise Refused(
            _("“%(assessment)s” has several questions, and an assignment has one.")
            % {"assessment": assessment}
        )
    require_matched(assessment, activity)
