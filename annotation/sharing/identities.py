"""Recognising one person across a course's assessments, each of which has its own students."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from annotation.models import Exclusion
from essaygrade.answers.erased_rows import records_of
from essaygrade.courses.models import Course, Student
from essaygrade.courses.names import could_be_one_person, is_local_key, words_of
from essaygrade.courses.tombstones import Tombstone


@dataclass(frozen=True)
class Identity:
    """What is known of who a student is."""

    student_id: int | None
    people: frozenset[int]
    email: str
    name: str
    key: str

    @classmethod
    def of(cls, student: Student) -> "Identity":
        people = [person.pk for person in student.people.all()]
        return cls._normal(student.pk, people, student.email, student.name, student.key)

    @classmethod
    def excluded_by(cls, row: Exclusion) -> "Identity":
        people = list(row.people)
        # They may have been matched to the roster since.
        if row.student and len(matched := row.student.people.all()) == 1:
            people.append(matched[0].pk)
        return cls._normal(row.student_id, people, row.email, row.name, row.key)

    @classmethod
    def _normal(
        cls, student_id: int | None, people: Iterable[int], email: str, name: str, key: str
    ) -> "Identity":
        key = "" if is_local_key(key) else key.casefold()
        email = email.casefold() or (key if "@" in key else "")
        name = "" if is_local_key(name) else name
        if not name and " " in key:
            name = key
        return cls(student_id, frozenset(people), email, " ".join(sorted(words_of(name))), key)

    @property
    def signs(self) -> list[tuple[str, object]]:
        """What it can be recognised by. Two identities that share none of these are two people."""
        named = [(one, getattr(self, one)) for one in ("student_id", "email", "name", "key")]
        return [*(sign for sign in named if sign[1]), *(("person", pk) for pk in self.people)]

    def is_author_of(self, other: "Identity") -> bool:
        """Whether this person wrote the other's work.

        The strongest sign that both have decides, so that namesakes stay apart.
        """
        if self.student_id == other.student_id:
            return True
        if self.people and other.people:
            return not self.people.isdisjoint(other.people)
        if self.email and self.email == other.email:
            return True
        if self.key and self.key == other.key:
            return not (self.name and other.name) or could_be_one_person(self.name, other.name)
        are_told_apart = (self.email and other.email) or _are_numbers(self.key, other.key)
        return bool(self.name) and self.name == other.name and not are_told_apart


def students_of(course: Course) -> QuerySet[Student]:
    return course.students.prefetch_related("people").order_by("name", "key", "pk")


def work_of(course: Course, identities: Iterable[Identity]) -> list[Student]:
    """The course's students who are one of these people, or a group that has one of them."""
    wanted = list(identities)
    everyone = {student: Identity.of(student) for student in students_of(course)} if wanted else {}
    by_sign = defaultdict(list)
    for student, identity in everyone.items():
        for sign in identity.signs:
            by_sign[sign].append(student)

    def authored(people: Iterable[Identity]) -> set[Student]:
        return {
            student
            for one in people
            for student in {student for sign in one.signs for student in by_sign[sign]}
            if one.is_author_of(everyone[student])
        }

    found = authored(wanted)
    # One upload can tie a name to an email, and another know only that email.
    found |= authored(everyone[one] for one in found if len(everyone[one].people) < 2)
    return [student for student in everyone if student in found]


def excluded_students(course: Course) -> list[Student]:
    rows = course.exclusions.prefetch_related("student__people")
    identities = list(map(Identity.excluded_by, rows))
    if returned := course.erased_people.filter(is_readmitted=True):
        tombstones = list(map(Tombstone, returned))
        for student in students_of(course):
            if any(one.is_of(who) for who in records_of(student) for one in tombstones):
                identities.append(Identity.of(student))
    return work_of(course, identities)


def one_of_each(students: Iterable[Student]) -> list[Student]:
    """The students, with each person listed once.

    Someone who is still listed twice is found through either entry.
    """
    listed: dict[object, Student] = {}
    for student in students:
        one = Identity.of(student)
        listed.setdefault(one.people or one.email or (one.key or student.pk, one.name), student)
    return list(listed.values())


def _are_numbers(key: str, other: str) -> bool:
    """Two student numbers of one format, as opposed to a number and another system's id."""
    shapes = {re.sub(r"\d", "0", one) for one in (key, other)}
    return len(shapes) == 1 and "0" in shapes.pop()
