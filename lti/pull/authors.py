"""Which of an assessment's students a pulled submission belongs to."""

from collections import defaultdict
from dataclasses import dataclass, replace

from essaygrade.answers.api import add_student, students_of
from essaygrade.courses.models import Person, Student
from essaygrade.courses.roster import match_student
from essaygrade.courses.tombstones import tombstones_of
from lti.lms.connector import Work
from lti.models import Source, Submission


@dataclass(frozen=True)
class Placed:
    student: Student
    work: Work


class Authors:
    def __init__(self, source: Source) -> None:
        self._source, self._erased = source, tombstones_of(source.course)
        students = students_of(source.assessment).prefetch_related("people")
        self._by_key = {student.key: student for student in students}
        self._by_person = {one: student for student in students for one in student.people.all()}
        submissions = Submission.objects.filter(student__in=students)
        self._author_keys = dict(submissions.values_list("student", "author_key"))
        self._by_author = {
            self._author_keys[one.pk]: one for one in students if one.pk in self._author_keys
        }

    def place(self, work: Work) -> list[Placed]:
        """The work with the student it belongs to.

        There are several only if a file has already given a group's members a row each.
        """
        work, has_lost_member = self._without_erased(work)
        members: dict[Student | None, list[Person]] = defaultdict(list)
        for person in work.people:
            student = self._by_person.get(person)
            if student and self._author_keys.get(student.pk, work.author_key) != work.author_key:
                student = None  # They have moved to another group.
            members[student].append(person)
        if newcomers := members.pop(None, []):
            student = next(iter(members), None) or self._unclaimed(work) or self._new(work)
            members[student] += newcomers
        placed = []
        for student, people in members.items():
            assert student
            linked = set(student.people.all())
            # One who has left the course is still an author, for exporting and erasing.
            authors = [*people, *(one for one in linked - set(people) if not one.role)]
            if set(authors) != linked:
                match_student(student, authors)
            self._author_keys[student.pk] = work.author_key
            # The group's name in the LMS may be an erased member's.
            if not student.lost_member:
                self._name(student, work, people)
                if has_lost_member:
                    student.lost_member = True
                    student.save(update_fields=["lost_member"])
            placed.append(Placed(student, work))
        return placed

    def _without_erased(self, work: Work) -> tuple[Work, bool]:
        """The LMS still counts an erased student in their group, which may be named after them."""
        absent = set(work.members) - {person.lms_id for person in work.people}
        found = {lms_id: one for lms_id in absent for one in self._erased if one.has_lms_id(lms_id)}
        if not found:
            return work, False
        is_named = any(one.is_named_in(work.alias) for one in found.values())
        attempts = [
            replace(one, key={name: one.key[name] for name in one.key if name not in found})
            for one in work.attempts
        ]
        alias = work.author_key if is_named else work.alias
        return replace(work, attempts=attempts, alias=alias), True

    def _unclaimed(self, work: Work) -> Student | None:
        if known := self._by_author.get(work.author_key):
            return known
        # An anonymous download and the API call a student by the same stand-in.
        student = self._by_key.get(work.alias) if self._source.is_anonymous else None
        return student if student and not student.is_matched and student.is_nameless else None

    def _new(self, work: Work) -> Student:
        key = (work.alias or work.people[0].lms_id)[:200]
        if key in self._by_key:
            key = f"{key} ({work.author_key})"
        self._by_key[key] = add_student(self._source.assessment, key)
        return self._by_key[key]

    def _name(self, student: Student, work: Work, people: list[Person]) -> None:
        is_alone = len(people) == 1 and not self._source.is_anonymous
        name = people[0].name if is_alone and len(work.people) > 1 else work.alias or people[0].name
        email = people[0].email if is_alone else ""
        if (student.name, student.email) != (name, email):
            student.name, student.email = name, email
            student.save(update_fields=["name", "email"])
