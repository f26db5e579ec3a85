"""Where an assessment's grades go, and to whom."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.answers.records import Counting
from essaygrade.courses.models import Person, Student, User
from essaygrade.grading.api import standing_marks
from essaygrade.grading.models import Delivery
from essaygrade.grading.release import outbox
from lti.lms import vendors
from lti.lms.absence import Enquiry
from lti.lms.column import Column, NoGradebook
from lti.lms.connector import Activity, Connector
from lti.lms.gradebook import (
    RESUBMITTED,
    Entry,
    Gradebook,
    Part,
    PulledAttempt,
    Recipient,
    Step,
    has_other_grade,
)
from lti.lms.question_keys import QuestionKeys
from lti.models import Arrangement, Identity, Source, Submission
from lti.protocol.errors import LmsError
from lti.pull.absentees import absence_of, ask_about
from lti.pull.sources import refresh_source


class Destination:
    def __init__(
        self,
        assessment: Assessment,
        instructor: User,
        *,
        retries: bool = True,
        connector: Connector | None = None,
    ) -> None:
        self._assessment, self._instructor = assessment, instructor
        link = assessment.course.lms
        dialect = vendors.dialect_of(link.platform)
        self.column: Gradebook = NoGradebook()
        if link.line_items_url:
            self.column = dialect.column(link, assessment, instructor, retries=retries)
        self.gradebook: Gradebook = self.column
        self.source = Source.objects.filter(assessment=assessment).first()
        self._activity: Activity | None = None
        if self.source:
            self.source.assessment = assessment
            self._connector = connector or vendors.connector(link, instructor, retries=retries)
            self._activity = refresh_source(self._connector, self.source)
            self.gradebook = self._connector.gradebook(self._activity, self.column)
        else:
            self.gradebook.notes.append(
                _("These answers came from a file, so the total covers only the questions here.")
            )
        self.is_anonymous = self.source is not None and self.source.is_anonymous
        self.state = ""
        if states := dict(self.gradebook.states):
            arrangement = Arrangement.objects.filter(
                assessment=assessment, state__in=states
            ).first()
            self.state = arrangement.state if arrangement else next(iter(states))
            self.gradebook.choose_state(self.state)

    @cached_property
    def leftover(self) -> Column | None:
        """The tool's column, if there is one although the activity itself takes the grades."""
        if self.gradebook is self.column or not isinstance(self.column, Column):
            return None
        try:
            return self.column if self.column.url else None
        except LmsError:
            # After a term's end Canvas lists no columns, but still takes grades.
            if self.last_deliveries(self.column):
                raise
            return None

    @cached_property
    def displaced(self) -> dict[str, Decimal]:
        """By REST identifier, grades in an assignment that no longer counts, as the column does."""
        if self._activity and isinstance(self.gradebook, Column):
            return self.gradebook.grades_in(self._activity)
        return {}

    def steps(self) -> list[Step]:
        """What the instructor must do in the gradebook, so that the work counts once."""
        if self.leftover and self._activity:
            gone = _(
                "Releasing moves each grade out of “%(column)s”, and deletes that column once it "
                "is empty."
            )
            return [
                *self.leftover.steps_back(self._activity),
                Step(gone % {"column": self.leftover.label}),
            ]
        return self.gradebook.steps(self._activity) if isinstance(self.gradebook, Column) else []

    def recipient(self, delivery: Delivery) -> Recipient:
        assert delivery.person
        submissions = Submission.objects.filter(student=delivery.student_id)
        attempts = [PulledAttempt(one.number, one.attempt, one.parts) for one in submissions]
        return Recipient(
            delivery.person,
            attempts,
            delivery.out_of or Decimal(0),
            list(delivery.student.people.all()),
        )

    def signed(self, delivery: Delivery) -> Recipient:
        """The recipient, with who gave each mark and who releases them."""
        recipient, graders = self.recipient(delivery), {}
        given = self._graders[delivery.student_id]
        for attempt in recipient.attempts:
            for part in attempt.parts:
                key = part["question_key"]
                if grader := given.get((attempt.number, self._keys.ours(key))):
                    graders[attempt.number, key] = grader
        releaser = self._lms_ids.get(delivery.released_by_id or self._instructor.pk, "")
        return replace(recipient, releaser=releaser, graders=graders)

    def read(self, delivery: Delivery) -> Entry:
        """What the gradebook holds, with a warning if the work that was graded is superseded."""
        recipient = self.recipient(delivery)
        entry = self.gradebook.read(recipient)
        is_superseded = _(RESUBMITTED) in entry.warning or (
            self._activity
            and self.gradebook is self.column
            and recipient.attempts
            and self._connector.has_newer_work(self._activity, recipient)
        )
        if is_superseded and Counting(self._assessment.counting).needs_every_attempt:
            unpulled = _("They have an attempt that can count and is not here. Pull again.")
            return replace(entry, obstacle=entry.obstacle or unpulled)
        is_withheld = self.source and delivery.student_id in self.source.withheld
        if (is_superseded or is_withheld) and _(RESUBMITTED) not in entry.warning:
            return replace(entry, warning=f"{entry.warning} {_(RESUBMITTED)}".strip())
        return entry

    def why_no_zero(self, person: Person) -> str:
        """Why a zero for handing in nothing cannot go out for them, as the LMS says just now."""
        if self.source is None:
            return ""
        is_column = self.gradebook is self.column
        absence = absence_of(ask_about(self._enquiry, self.source, person, is_column=is_column))
        return absence.objection or absence.refusal

    def refresh_dates(self, student: Student) -> None:
        """Store their due date and extension as the LMS has them now."""
        authors = list(student.people.all())
        for row in Submission.objects.filter(student=student) if self.source and authors else ():
            if now := self._class_enquiry.dates(authors, row.submitted_at):
                Submission.objects.filter(pk=row.pk).update(
                    due_at=now.due_at, extended_until=now.extended_until, is_late=now.is_late
                )

    def is_shown(self, delivery: Delivery) -> bool:
        """Whether the LMS surely shows its student the grade that was released."""
        recipient, key = self.recipient(delivery), delivery.release.gradebook
        if key == NoGradebook.key:
            # A quiz's total has the LMS's own marks in it.
            activity = self._activity
            return not (activity and self._connector.hides_grades(activity, recipient.person))
        gradebook = next((one for one in (self.gradebook, self.column) if one.key == key), None)
        if gradebook is None or gradebook.why_hidden(recipient):
            return False
        try:
            return not has_other_grade(gradebook.read(recipient), delivery.fields)
        except LmsError:
            # After a term's end Canvas still shows the column, but closes it to the tool.
            return True

    def current_parts(self, recipient: Recipient) -> list[Sequence[Part]]:
        if not (self._activity and any(attempt.parts for attempt in recipient.attempts)):
            return []
        return self._connector.current_parts(self._activity, recipient)

    def last_deliveries(self, gradebook: Gradebook) -> dict[int | None, Delivery]:
        """By person, what was last released to that gradebook."""
        delivered = outbox.delivered().filter(
            release__assessment=self._assessment, release__gradebook=gradebook.key
        )
        return {one.person_id: one for one in delivered}

    @cached_property
    def _enquiry(self) -> Enquiry:
        assert self._activity
        return self._connector.enquiry(self._activity)

    @cached_property
    def _class_enquiry(self) -> Enquiry:
        assert self._activity
        enquiry = self._connector.enquiry(self._activity)
        enquiry.preload()
        return enquiry

    @cached_property
    def _keys(self) -> QuestionKeys:
        assert self.source
        return QuestionKeys(self.source)

    @cached_property
    def _lms_ids(self) -> dict[int, str]:
        graders = self._assessment.course.memberships.values("user")
        return dict(Identity.objects.filter(user__in=graders).values_list("user", "lms_id"))

    @cached_property
    def _graders(self) -> dict[int, dict[tuple[int, str], str]]:
        marks = standing_marks().filter(answer__question__assessment=self._assessment)
        graders: dict[int, dict[tuple[int, str], str]] = defaultdict(dict)
        for student, attempt, key, actor in marks.values_list(
            "answer__student", "answer__attempt", "answer__question__key", "action__actor"
        ):
            graders[student][attempt, key] = self._lms_ids.get(actor, "")
        return graders
