"""What must outlast a restore over a site: its log, and whatever students have had taken out."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from annotation.models import Exclusion
from essaygrade.answers.erased_rows import records_of
from essaygrade.courses.models import (
    Course,
    ErasedPerson,
    Event,
    LogEntry,
    Membership,
    Person,
    Role,
    Student,
    User,
)
from essaygrade.courses.tombstones import Tombstone, Who
from essaygrade.grading.models import PrivateLink
from essaygrade.operations.backups.shut_out import ShutOut
from essaygrade.operations.backups.withdrawals import Withdrawals
from essaygrade.privacy.erasing import erase_student_data
from essaygrade.privacy.records import student_data_by_course
from essaygrade.private_links.links import keep_later_changes
from lti.models import Identity


@dataclass(frozen=True)
class Carried:
    """Rows of the site that is being replaced.

    It may be older than the backup, so they count only where its log has what the backup's lacks.
    """

    courses: dict[int, datetime]
    entries: list[LogEntry]
    tombstones: list[ErasedPerson]
    withdrawals: Withdrawals
    links: list[PrivateLink]
    shut_out: ShutOut
    records: set[str]
    """The students' records that it has, which are therefore not erased."""

    @classmethod
    def gather(cls) -> "Carried":
        kinds = {"student": Student, "person": Person, "member": Membership, "exclusion": Exclusion}
        return cls(
            dict(Course.objects.values_list("pk", "created_at")),
            list(LogEntry.objects.select_related("actor", "course").order_by("pk")),
            list(ErasedPerson.objects.all()),
            Withdrawals.gather(),
            list(PrivateLink.objects.all()),
            ShutOut.gather(),
            {
                f"{kind}-{pk}"
                for kind, model in kinds.items()
                for pk in model._default_manager.values_list("pk", flat=True)
            },
        )

    @transaction.atomic
    def replay(self) -> list[str]:
        """Apply the log and the erasures to the restored site, and return notes to show."""
        # The backup may be another site's, where a number means another course.
        restored = Course.objects.filter(pk__in=self.courses)
        same = {one.pk: one for one in restored if one.created_at == self.courses[one.pk]}
        ours = {one.at for one in self.entries}
        erasures = LogEntry.objects.filter(event=Event.STUDENT_ERASED)
        unknown_here = {one.course_id for one in erasures if one.at not in ours}
        added, again = self._keep_log(same), 0
        for course in same.values():
            since = [one for one in added if one.course_id == course.pk]
            events = {one.event for one in since}
            if Event.ERASED_READMITTED in events and course.pk not in unknown_here:
                course.erased_people.all().delete()
            if events & {Event.STUDENT_ERASED, Event.ERASED_READMITTED}:
                again += self._erase_again(course)
            self.withdrawals.replay(course, since)
        self.withdrawals.remove_researchers(added)
        keep_later_changes(self.links, same.values())
        notes = [f"Records of erased students, erased again: {again:,}."] * bool(again)
        notes += self.shut_out.replay(added)
        lost = {one.course_number or 0 for one in added if one.event == Event.STUDENT_ERASED}
        for course in Course.objects.filter(pk__in=lost - {*self.courses}):
            notes.append(
                f"Course {course.pk} had been deleted, and with it the record of who was erased "
                "from it. Erase those students again, or delete the course again."
            )
        return notes

    def _keep_log(self, same: dict[int, Course]) -> list[LogEntry]:
        known = set(LogEntry.objects.values_list("at", "event"))
        accounts = dict(User.objects.values_list("username", "pk"))
        added = [one for one in self.entries if (one.at, one.event) not in known]
        for entry in added:
            if entry.course and entry.course_id not in same:
                entry.course_title, entry.course = entry.course.title, None
            if entry.actor:
                name = entry.actor.username
                entry.actor_id = accounts.get(name)
                entry.actor_name = "" if name in accounts else name
            entry.pk = None
        return LogEntry.objects.bulk_create(added)

    def _erase_again(self, course: Course) -> int:
        # Signs are hashed under a key of the row's own, so equal ones mean the same row.
        restored = list(course.erased_people.values_list("signs", flat=True))
        ours = [one for one in self.tombstones if one.course_id == course.pk]
        rows = [one for one in ours if one.signs not in restored]
        for row in rows:
            row.pk = None
            row.save()
        standing = [Tombstone(row) for row in rows if not row.is_readmitted]
        tombstones, count = [one for one in standing if one.is_readable], 0
        this_course = Course.objects.filter(pk=course.pk)
        for token, who in _records_in(course).items() if tombstones else ():
            is_erased = token not in self.records and any(one.is_of(who) for one in tombstones)
            # An earlier record may have taken this one along.
            if is_erased and token in _records_in(course):
                erase_student_data(student_data_by_course([token], this_course))
                count += 1
        return count


def _records_in(course: Course) -> dict[str, Who]:
    records = {f"person-{one.pk}": Who.on_roster(one) for one in course.people.all()}
    members = dict(course.memberships.filter(role=Role.STUDENT).values_list("user", "pk"))
    for one in Identity.objects.filter(user__in=members):
        records[f"member-{members[one.user_id]}"] = Who(subject=one.subject)
    for student in course.students.filter(people=None):
        records[f"student-{student.pk}"] = records_of(student)[0]
    for row in course.exclusions.filter(student=None):
        records[f"exclusion-{row.pk}"] = Who(row.key, row.name, row.email)
    return records
