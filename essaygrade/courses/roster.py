"""The people whom an LMS lists in a course, and whose work each student's answers are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from essaygrade.courses.models import Course, Person, Role, Student
from essaygrade.courses.tombstones import Tombstone, Who, tombstones_of


@dataclass(frozen=True)
class Member:
    subject: str
    role: Role | None
    lms_id: str = ""
    name: str = ""
    email: str = ""


def learners(course: Course) -> QuerySet[Person]:
    return course.people.filter(role=Role.STUDENT)


@transaction.atomic
def replace_roster(course: Course, members: Iterable[Member]) -> None:
    """Store the LMS's list of members.

    Those who have left keep their row, without a role, in case they come back.
    """
    Course.objects.select_for_update().get(pk=course.pk)
    erased, known = tombstones_of(course), set(course.people.values_list("subject", flat=True))
    people = {
        member.subject: Person(
            course=course,
            subject=member.subject,
            role=member.role or "",
            lms_id=member.lms_id,
            name=member.name,
            email=member.email,
        )
        for member in members
        if member.subject in known or not _is_erased(member, erased)
    }
    course.people.update(role="")
    Person.objects.bulk_create(
        people.values(),
        update_conflicts=True,
        unique_fields=["course", "subject"],
        update_fields=["role", "lms_id", "name", "email"],
    )


def _is_erased(member: Member, erased: list[Tombstone]) -> bool:
    """The LMS goes on listing an erased student, and the next pull would bring their work back."""
    who = Who("", member.name, member.email, member.subject, member.lms_id)
    is_staff = member.role in (Role.INSTRUCTOR, Role.ASSISTANT)
    return not is_staff and any(one.is_of(who) for one in erased)


@transaction.atomic
def match_student(student: Student, people: Sequence[Person]) -> None:
    """Say whose work this is: one person's, a group's, or with none nobody's in the course."""
    links = Student.people.through.objects
    # Within one assessment a person is one student, or they would be graded twice.
    links.filter(person__in=people, student__source=student.source).delete()
    student.people.set(people)
    student.is_matched = True
    student.save(update_fields=["is_matched"])
