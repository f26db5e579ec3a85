"""Previewing and releasing to private links. With no LMS to wait for, neither needs a job."""

from hashlib import sha256

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from essaygrade.answers.api import lock_assessment
from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.courses import log
from essaygrade.courses.models import Event, Student, User
from essaygrade.grading.api import require_confirmed_maximums
from essaygrade.grading.models import Delivery, DeliveryState, Release
from essaygrade.grading.release import deliveries, outbox
from essaygrade.grading.release.totals import FinalGrades
from essaygrade.private_links.links import give_link

_GRADEBOOK = "links"


def last_released(assessment: Assessment) -> dict[int, Delivery]:
    """By student."""
    rows = outbox.delivered().filter(release__assessment=assessment, person=None)
    return {row.student_id: row for row in rows.select_related("student", "release__assessment")}


class Preview:
    """What a release would give each student now. It stores nothing."""

    def __init__(self, assessment: Assessment) -> None:
        self.release = Release(assessment=assessment, gradebook=_GRADEBOOK)
        self.earlier = last_released(assessment)
        # The same totals as in a file for an LMS, with the same students held back.
        grades, rows = FinalGrades(assessment), {}
        for student, grade in grades.complete.items():
            row = rows[student.pk] = self._row(student)
            row.marks, row.total, row.working = grade.marks, grade.total, grade.working
            row.out_of, last = grades.out_of, self.earlier.get(student.pk)
            if last and deliveries.as_shown(last) == deliveries.as_shown(row):
                deliveries.preview_unchanged(row, "")
            else:
                deliveries.preview_ready(row)
        gone = [
            (last.student, _("They have no answer here now.")) for last in self.earlier.values()
        ]
        for student, reason in [*grades.left_out, *gone]:
            if student.pk not in rows:
                rows[student.pk] = self._row(student)
                deliveries.preview_held(rows[student.pk], reason)
        self.rows = list(rows.values())
        self.ready = [row for row in self.rows if row.state == DeliveryState.READY]

    @property
    def fingerprint(self) -> str:
        """Of all that would go out, so that only what the instructor was shown does."""
        going = [(row.student_id, deliveries.as_shown(row)) for row in self.ready]
        return sha256(ascii(going).encode()).hexdigest()

    def _row(self, student: Student) -> Delivery:
        return Delivery(release=self.release, student=student, label=str(student))


@transaction.atomic
def release(actor: User, assessment: Assessment, fingerprint: str) -> int:
    """Release the rows that were ready in the preview, and return how many."""
    lock_assessment(assessment)
    assessment.refresh_from_db()
    preview = Preview(assessment)
    if preview.fingerprint != fingerprint or not preview.ready:
        raise Refused(_("Something has changed since the preview. Check it again."))
    require_confirmed_maximums(assessment)
    stored = preview.release
    stored.previewed_by, stored.previewed_at = actor, timezone.now()
    stored.save()
    Delivery.objects.bulk_create(preview.ready)
    count = deliveries.queue(stored.deliveries.all(), actor)
    for row in preview.ready:
        give_link(row.student_id)
        deliveries.deliver(row, "", "")
    log.record(Event.RELEASED, actor, assessment.course, assessment=assessment.pk, students=count)
    return count
