"""Where an assessment's grades go, and to whom."""

from dataclasses import replace
from decimal import Decimal

from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.courses.models import Student, User
from essaygrade.grading.models import Delivery
from essaygrade.grading.release import outbox
from lti.lms import vendors
from lti.lms.column import NoGradebook
from lti.lms.gradebook import RESUBMITTED, Entry, Gradebook, Part, Recipient
from lti.models import Source, Submission
from lti.pull.sources import refresh_source


class Destination:
    def __init__(self, assessment: Assessment, instructor: User) -> None:
        self._assessment = assessment
        link = assessment.course.lms
        dialect = vendors.dialect_of(link.platform)
        self.gradebook: Gradebook = (
            dialect.column(link, assessment) if link.line_items_url else NoGradebook()
        )
        self._column = self.gradebook
        self.source = Source.objects.filter(assessment=assessment).first()
        if self.source:
            self._connector = vendors.connector(link, instructor)
            self._activity = refresh_source(self._connector, self.source)
            self.gradebook = self._connector.gradebook(self._activity, self._column)
        else:
            self.gradebook.notes.append(
                _(
                    "These answers came from a file, so the total covers only the questions here. "
                    "If the LMS has a column for the same work, give one of the two no weight."
                )
            )
        self.is_anonymous = self.source is not None and self.source.is_anonymous

    def recipient(self, delivery: Delivery) -> Recipient:
        assert delivery.person
        submission = Submission.objects.filter(student=delivery.student_id).first()
        return Recipient(
            delivery.person,
            submission.attempt if submission else {},
            submission.parts if submission else [],
            delivery.out_of or Decimal(0),
            list(delivery.student.people.all()),
        )

    def read(self, delivery: Delivery) -> Entry:
        """What the gradebook holds, with a warning if the work that was graded is superseded."""
        recipient = self.recipient(delivery)
        entry = self.gradebook.read(recipient)
        is_superseded = self.source and (
            delivery.student_id in self.source.withheld
            or self.gradebook is self._column
            and recipient.attempt
            and self._connector.has_newer_work(self._activity, recipient)
        )
        if is_superseded and _(RESUBMITTED) not in entry.warning:
            return replace(entry, warning=f"{entry.warning} {_(RESUBMITTED)}".strip())
        return entry

    def current_parts(self, student: Student) -> list[Part] | None:
        submission = Submission.objects.filter(student=student).first()
        if submission is None or not submission.parts:
            return None
        return self._connector.current_parts(submission.attempt, submission.parts)

    def last_deliveries(self) -> dict[int | None, Delivery]:
        """By person, what was last released to this same gradebook."""
        delivered = outbox.delivered().filter(
            release__assessment=self._assessment, release__gradebook=self.gradebook.key
        )
        return {one.person_id: one for one in delivered}
