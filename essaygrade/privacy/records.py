"""Finding the rows that stand for a student, and telling which are known to be one person.

Only the LMS and a confirmed roster match say that. A likeness of name or email is offered to
whoever asks, and never acted on.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Min, Q, QuerySet
from django.utils.translation import gettext as _

from annotation.models import Exclusion
from essaygrade.answers.models import Answer
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Course, Membership, Person, Role, Student, User
from essaygrade.courses.names import is_local_key, words_of
from lti.models import Identity

_STAFF = (Role.INSTRUCTOR, Role.ASSISTANT)
_TOKEN = re.compile(r"(person|student|member|exclusion)-([0-9]{1,18})")


@dataclass(frozen=True)
class Record:
    """A row that stands for a student, as a search lists it."""

    token: str
    name: str
    identifiers: tuple[str, ...]
    place: str

    @property
    def labels(self) -> set[str]:
        """What could name this student outside their own file."""
        return telling(self.name, *self.identifiers)

    @property
    def signs(self) -> set[str]:
        return {" ".join(sorted(words_of(label))) for label in self.labels} - {""}

    def matches(self, query: str) -> bool:
        known = " ".join(words_of(" ".join([self.name, *self.identifiers])))
        return all(word in known for word in words_of(query))


@dataclass
class StudentData:
    """What one course has of one student."""

    course: Course
    people: list[Person] = field(default_factory=list)
    members: list[Membership] = field(default_factory=list)
    own: list[Student] = field(default_factory=list)
    groups: list[Student] = field(default_factory=list)
    """Work that is other members' too."""
    exclusions: list[Exclusion] = field(default_factory=list)

    @property
    def answers(self) -> QuerySet[Answer]:
        return Answer.objects.filter(student__in=self.own)

    @property
    def leaving(self) -> list[Person]:
        """Their roster rows to delete. Someone who has since joined the staff stays."""
        return [one for one in self.people if one.role not in _STAFF]

    @property
    def records(self) -> list[Record]:
        """The records that stand for them.

        Work that is matched to the roster is not named, since it may be anonymous.
        """
        unmatched = [one for one in self.own if not one.people.all()]
        return [
            *map(_of_person, self.people),
            *map(_of_member, self.members),
            *_of_students(self.course.students.filter(pk__in=[one.pk for one in unmatched])),
            *(_of_exclusion(one) for one in self.exclusions if one.student_id is None),
        ]

    @property
    def labels(self) -> set[str]:
        in_files = (label for one in self.own for label in telling(one.name, one.key, one.email))
        return {*in_files, *(label for record in self.records for label in record.labels)}


def telling(*labels: str) -> set[str]:
    """The labels that could identify someone outside one file."""
    return {one for one in labels if len(one) > 1 and not is_local_key(one)}


def records_in(course: Course) -> list[Record]:
    """A course's records: one for each student, or several until they are confirmed as one."""
    people = course.people.filter(~Q(role__in=_STAFF) | Q(students__isnull=False)).distinct()
    listed = course.people.exclude(user=None).values("user")
    members = course.memberships.filter(role=Role.STUDENT).exclude(user__in=listed)
    records = [
        *map(_of_person, people),
        *map(_of_member, members.select_related("user")),
        *_of_students(course.students.filter(people=None)),
        *map(_of_exclusion, course.exclusions.filter(student=None)),
    ]
    return sorted(records, key=lambda one: words_of(one.name))


def lookalikes(held: StudentData) -> list[Record]:
    """The course's other records with the same name, email or student number."""
    tokens = {one.token for one in held.records}
    signs = Record("", "", tuple(held.labels), "").signs
    others = (one for one in records_in(held.course) if one.token not in tokens)
    return [one for one in others if one.signs & signs]


def student_data_in(course: Course, tokens: Collection[str]) -> StudentData:
    return student_data_by_course(tokens, Course.objects.filter(pk=course.pk))[0]


def student_data_by_course(tokens: Collection[str], courses: QuerySet[Course]) -> list[StudentData]:
    """What these courses have of the student whose records these are."""
    if not tokens:
        raise Refused(_("Choose a student first."))
    students = _chosen(Student, "student", tokens, courses)
    if any(one.people.count() > 1 for one in students):
        raise Refused(_("That is a group's work. Choose one of its members."))
    people = _chosen(Person, "person", tokens, courses)
    people += Person.objects.filter(students__in=students)
    members = _chosen(Membership, "member", tokens, courses)
    if any(one.role != Role.STUDENT for one in members):
        raise _gone()
    people, users = _same_in_the_lms(people, {one.user_id for one in members})

    inside = Q(course__in=courses)
    by_course: dict[int, StudentData] = {}

    def held(row: Person | Student | Membership | Exclusion) -> StudentData:
        return by_course.setdefault(row.course_id, StudentData(row.course))

    for person in Person.objects.filter(inside, pk__in=[one.pk for one in people]):
        held(person).people.append(person)
    for member in Membership.objects.filter(inside, user__in=users, role=Role.STUDENT):
        held(member).members.append(member)
    theirs = Q(pk__in=[one.pk for one in students]) | Q(people__in=people)
    work = Student.objects.filter(inside, theirs).distinct().order_by("pk")
    for student in work.prefetch_related("people"):
        is_shared = len(student.people.all()) > 1
        (held(student).groups if is_shared else held(student).own).append(student)
    for exclusion in _chosen(Exclusion, "exclusion", tokens, courses):
        held(exclusion).exclusions.append(exclusion)
    for one in by_course.values():
        on_roster = {person.pk for person in one.people}
        one.exclusions += [
            row
            for row in one.course.exclusions.select_related("student")
            if row not in one.exclusions and (row.student in one.own or on_roster & set(row.people))
        ]
    return [by_course[pk] for pk in sorted(by_course)]


def _chosen(
    model: type[Person | Student | Membership | Exclusion],
    kind: str,
    tokens: Collection[str],
    courses: QuerySet[Course],
) -> list[Any]:
    parsed = [_TOKEN.fullmatch(token) for token in tokens]
    wanted = {int(one[2]) for one in parsed if one and one[1] == kind}
    rows = list(model._default_manager.filter(pk__in=wanted, course__in=courses))
    if len(rows) < len(wanted) or not all(parsed):
        raise _gone()
    return rows


def _gone() -> Refused:
    return Refused(_("There is no such record of a student. It may have been erased already."))


def _same_in_the_lms(people: list[Person], users: set[int]) -> tuple[list[Person], set[int]]:
    """An LMS gives a person one subject in all its courses and deployments."""
    users |= {one.user_id for one in people if one.user_id}
    known = Person.objects.filter(pk__in=[one.pk for one in people])
    identities = Identity.objects.filter(user__in=users)
    subjects = defaultdict(set)
    for platform, subject in (
        *known.values_list("course__lms__deployment__platform", "subject"),
        *identities.values_list("deployment__platform", "subject"),
    ):
        subjects[platform].add(subject)
    if any(len(one) > 1 for one in subjects.values()):
        raise Refused(_("The LMS says that these are different people. Take one at a time."))
    for platform, (subject,) in subjects.items():
        if platform:
            same = Identity.objects.filter(deployment__platform=platform, subject=subject)
            users.update(same.values_list("user", flat=True))
            people += Person.objects.filter(
                course__lms__deployment__platform=platform, subject=subject
            )
    return people, users


def accounts_of(held: StudentData) -> QuerySet[User]:
    users = [*(one.user_id for one in held.members), *(one.user_id for one in held.leaving)]
    return User.objects.filter(pk__in=[pk for pk in users if pk])


def _of_person(person: Person) -> Record:
    place = _("On the roster") if person.role else _("Formerly on the roster")
    return Record(f"person-{person.pk}", str(person), _others(person, person.email), place)


def _of_member(member: Membership) -> Record:
    return Record(f"member-{member.pk}", str(member.user), (), _("Has signed in"))


def _of_students(students: QuerySet[Student]) -> Iterator[Record]:
    for one in students.annotate(title=Min("answers__question__assessment__title")).order_by("pk"):
        place = _("In “%(assessment)s”") % {"assessment": one.title} if one.title else ""
        identifiers = _others(one, one.key, one.email)
        yield Record(f"student-{one.pk}", str(one), identifiers, place or _("Has no answers"))


def _of_exclusion(row: Exclusion) -> Record:
    identifiers = _others(row, row.key, row.email)
    return Record(f"exclusion-{row.pk}", str(row), identifiers, _("Excluded from research"))


def _others(row: object, *identifiers: str) -> tuple[str, ...]:
    return tuple(one for one in dict.fromkeys(identifiers) if one and one != str(row))
