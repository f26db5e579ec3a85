"""Previewing and releasing an assessment's marks. Jobs fill the outbox and send it."""

from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import BigIntegerField, F, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.core.wording import grouped
from essaygrade.courses.models import User
from essaygrade.grading.decisions.questions import require_confirmed_maximums
from essaygrade.grading.job_kinds import PREVIEW_JOB, RELEASE_JOB
from essaygrade.grading.models import Delivery, DeliveryState, Release
from essaygrade.grading.release import deliveries
from essaygrade.grading.release.holds import holds_in
from essaygrade.grading.release.results import Result, results_of
from essaygrade.jobs.api import enqueue, latest_jobs
from essaygrade.jobs.models import Job, State

RELEASED = (DeliveryState.DELIVERED, DeliveryState.UNCHANGED)


@transaction.atomic
def request_preview(actor: User, assessment: Assessment) -> Release:
    """Start a preview, unless the last is still at work.

    Of earlier rows, only those sent are kept.
    """
    Assessment.objects.select_for_update(no_key=True).get(pk=assessment.pk)
    latest = assessment.releases.last()
    if latest and (job := job_of(latest)) and job.is_active:
        return latest
    earlier = Delivery.objects.filter(release__assessment=assessment)
    earlier.filter(sent_at=None, delivered_at=None).delete()
    deliveries.fail(earlier)
    assessment.releases.filter(deliveries=None).delete()
    preview = Release.objects.create(assessment=assessment, previewed_by=actor)
    enqueue(assessment.course, PREVIEW_JOB, preview.pk)
    return preview


@transaction.atomic
def store_preview(preview: Release, rows: Sequence[Delivery]) -> None:
    """Store a preview's rows, unless another run of its job already has."""
    if (
        Release.objects.select_for_update(no_key=True)
        .filter(pk=preview.pk, previewed_at=None)
        .exists()
    ):
        preview.previewed_at = timezone.now()
        preview.save()
        Delivery.objects.bulk_create(rows)


@transaction.atomic
def release_marks(actor: User, preview: Release, overwrite: Collection[int] = ()) -> int:
    """Queue the rows that are ready or failed, and the conflicts whose IDs are in `overwrite`."""
    assessment = Assessment.objects.select_for_update(no_key=True).get(pk=preview.assessment_id)
    if preview != assessment.releases.last():
        raise Refused(_("There is a newer preview. Check that one before releasing."))
    if (job := job_of(preview)) and job.is_active:
        raise Refused(_("Grades are being sent already."))
    require_confirmed_maximums(assessment)
    chosen = deliveries.releasable(preview, overwrite)
    if changed := outdated(assessment, chosen):
        count = len(changed)
        raise Refused(
            ngettext(
                "The marks or roster matches of %(count)s student have changed since this "
                "preview. Nothing was sent; preview again.",
                "The marks or roster matches of %(count)s students have changed since this "
                "preview. Nothing was sent; preview again.",
                count,
            )
            % {"count": grouped(count)}
        )
    count = deliveries.queue(chosen, actor)
    if not count:
        raise Refused(_("Nothing here is ready to release. Tick a row to overwrite its grade."))
    enqueue(assessment.course, RELEASE_JOB, preview.pk)
    return count


def outdated(assessment: Assessment, rows: QuerySet[Delivery]) -> list[Delivery]:
    """The rows that no longer say what the student's marks are, or whose they are."""
    return _outdated(assessment, results_of(assessment), rows)


def changed_since(preview: Release) -> int:
    """How many students a new preview would show otherwise, going by what is stored here."""
    results, rows = results_of(preview.assessment), preview.deliveries.all()
    newcomers = {result.student.pk for result in results} - {row.student_id for row in rows}
    return len(newcomers | {row.student_id for row in _outdated(preview.assessment, results, rows)})


def _outdated(
    assessment: Assessment, results: list[Result], rows: QuerySet[Delivery]
) -> list[Delivery]:
    by_student, held = {result.student.pk: result for result in results}, holds_in(assessment)

    def is_current(row: Delivery) -> bool:
        result = by_student.get(row.student_id)
        if result is None or result.marks != row.marks:
            return False
        people = [person.pk for person in result.student.people.all()]
        is_theirs = row.person_id in people if people else row.person_id is None
        return is_theirs and (row.total is None or not (result.ungraded or row.student_id in held))

    return [row for row in rows if not is_current(row)]


def job_of(preview: Release) -> Job | None:
    kind = RELEASE_JOB if preview.previewed_at else PREVIEW_JOB
    return latest_jobs(kind, [preview.pk]).get(preview.pk)


def delivered() -> QuerySet[Delivery]:
    """The rows that reached a gradebook, oldest first, so that a dictionary keeps the latest."""
    return Delivery.objects.filter(state=DeliveryState.DELIVERED).order_by("delivered_at", "pk")


def delivered_to(assessment: Assessment) -> int:
    """How many people have been given a grade."""
    rows = delivered().filter(release__assessment=assessment)
    # By private link there is no person. Negated, a student's ID cannot equal a person's.
    return (
        rows.order_by()
        .values(to=Coalesce("person", -F("student"), output_field=BigIntegerField()))
        .distinct()
        .count()
    )


def stop_sending(reason: str) -> int:
    """Fail every release that is under way on the site, and return how many grades were queued."""
    Job.objects.filter(kind=RELEASE_JOB, state__in=(State.QUEUED, State.RUNNING)).update(
        state=State.FAILED, error=reason, finished_at=timezone.now()
    )
    deliveries.writer_lost(deliveries.queued())
    return deliveries.fail(deliveries.queued(), reason)
