"""What must outlast a restore over a site: its log, and whatever students have had taken out."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from annotation.models import Exclusion, MaskedName, Pseudonym, Share
from annotation.remasking import remask_course
from annotation.withdrawal import end_research, erase_copies, erase_excluded
from essaygrade.answers.erased import records_of
from essaygrade.answers.models import Question
from essaygrade.courses.erased import Tombstone, Who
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
from essaygrade.operations.privacy.erasing import erase_holdings
from essaygrade.operations.privacy.records import holdings_of
from lti.models import Identity


@dataclass(frozen=True)
class Carried:
    """Rows of the site that is being replaced."""

    courses: dict[int, datetime]
    entries: list[LogEntry]
    tombstones: list[ErasedPerson]
    exclusions: list[Exclusion]
    masked: list[MaskedName]
    withdrawn: set[str]
    unshared: set[int]
    records: set[str]
    """The students' records that it has, which are therefore not erased."""

    @classmethod
    def gather(cls) -> "Carried":
        kinds = {"student": Student, "person": Person, "member": Membership, "exclusion": Exclusion}
        return cls(
            dict(Course.objects.values_list("pk", "created_at")),
            list(LogEntry.objects.select_related("actor", "course").order_by("pk")),
            list(ErasedPerson.objects.all()),
            list(Exclusion.objects.select_related("excluded_by")),
            list(MaskedName.objects.all()),
            set(Pseudonym.objects.filter(answer=None).values_list("code", flat=True)),
            set(Question.objects.filter(share=None).values_list("pk", flat=True)),
            {
                f"{kind}-{pk}"
                for kind, model in kinds.items()
                for pk in model._default_manager.values_list("pk", flat=True)
            },
        )

    @transaction.atomic
    def replay(self) -> list[str]:
        """On the restored site. Returns what the administrator should know."""
        # The backup may be another site's, where a number means another course.
        restored = Course.objects.filter(pk__in=self.courses)
        same = {one.pk: one for one in restored if one.created_at == self.courses[one.pk]}
        added = self._keep_log(same)
        again = sum(self._erase_again(course) for course in same.values())
        for course in same.values():
            self._withdraw_again(course)
        notes = [f"Records of erased students, erased again: {again:,}."] * bool(again)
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
        # The replaced site's are the later word, on readmissions too.
        course.erased_people.all().delete()
        rows = ErasedPerson.objects.bulk_create(
            one for one in self.tombstones if one.course_id == course.pk
        )
        standing = [Tombstone(row) for row in rows if not row.is_readmitted]
        tombstones, count = [one for one in standing if one.is_readable], 0
        this_course = Course.objects.filter(pk=course.pk)
        for token, who in _records_in(course).items() if tombstones else ():
            is_erased = token not in self.records and any(one.is_of(who) for one in tombstones)
            # An earlier record may have taken this one along.
            if is_erased and token in _records_in(course):
                erase_holdings(holdings_of([token], this_course))
                count += 1
        return count

    def _withdraw_again(self, course: Course) -> None:
        instructor = course.memberships.filter(role=Role.INSTRUCTOR).first()
        for row in (one for one in self.exclusions if one.course_id == course.pk):
            by = User.objects.filter(username=row.excluded_by.username).first()
            by = by or (instructor.user if instructor else User.objects.earliest("pk"))
            student = course.students.filter(pk=row.student_id or 0).first()
            details = {"key": row.key, "name": row.name, "email": row.email, "student": student}
            if not course.exclusions.filter(**details).exists():
                course.exclusions.create(**details, people=row.people, excluded_by=by)
        for entry in (one for one in self.masked if one.course_id == course.pk):
            course.masked_names.get_or_create(text=entry.text)
        copies = Pseudonym.objects.filter(answer__question__assessment__course=course)
        gone = self.withdrawn.intersection(copies.values_list("code", flat=True))
        erase_copies(Pseudonym.objects.filter(code__in=gone))
        erase_excluded(course)
        for share in Share.objects.filter(question__assessment__course=course):
            if share.question_id in self.unshared:
                end_research(share)
        remask_course(course)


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
