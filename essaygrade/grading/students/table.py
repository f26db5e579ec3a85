"""The rows of the table of students, as one grader may see and search them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from essaygrade.answers.api import students_of
from essaygrade.answers.models import Answer, Assessment
from essaygrade.courses.models import Person, Student
from essaygrade.courses.names import words_of
from essaygrade.grading.decisions.scope import Scope
from essaygrade.grading.lms_record import HandIn, record_of
from essaygrade.grading.release.statuses import Status, statuses_in
from essaygrade.grading.release.zeros import Missing, missing_in
from essaygrade.grading.team.anonymity import code_name


@dataclass(frozen=True)
class Row:
    student: Student
    label: str
    identifier: str
    status: Status
    hand_in: HandIn | None
    """That of the last attempt."""


@dataclass(frozen=True)
class MissingRow:
    missing: Missing
    status: Status | None
    """That of their zero."""
    has_stray_zero: bool
    """One that was released and then taken back."""


class Table:
    def __init__(self, assessment: Assessment, scope: Scope, *, shows_names: bool) -> None:
        self.assessment, self.record = assessment, record_of(assessment)
        self._scope, self._shows_names = scope, shows_names
        # Under anonymous marking a student's name is the LMS's stand-in, and nothing else is told.
        self._identifies = shows_names and not self.record.is_anonymous

    @cached_property
    def statuses(self) -> dict[int, Status]:
        return statuses_in(self.assessment, self.record)

    @property
    def students(self) -> QuerySet[Student]:
        answers = Answer.objects.filter(
            self._scope.condition(), question__assessment=self.assessment
        )
        return students_of(self.assessment).filter(pk__in=answers.order_by().values("student"))

    @property
    def people(self) -> QuerySet[Person]:
        """Those on the roster whom the grader may see."""
        if self._scope.limit and self._scope.is_limited:
            return self._scope.limit.people.all()
        return self.assessment.course.people.all()

    def label(self, student: Student) -> str:
        return str(student) if self._shows_names else code_name(student.pk)

    def identifier(self, student: Student) -> str:
        known = [student.key, student.email] if self._identifies else []
        return " · ".join(one for one in dict.fromkeys(known) if one and one != str(student))

    def members(self, student: Student) -> list[Person]:
        """Of a group."""
        if not self._identifies or student.people.count() < 2:
            return []
        return list(self.people.filter(students=student))

    def rows(self, query: str) -> list[Row]:
        """While names are hidden only codes are searched, or a search would tell whose one is."""
        matches, hand_ins = _matcher(query), self.record.hand_ins()
        on_roster = self._on_roster() if query and self._identifies else {}
        rows = []
        for one in self.students:
            label, identifier = self.label(one), self.identifier(one)
            if one.pk in self.statuses and matches([label, identifier, *on_roster.get(one.pk, ())]):
                dates = hand_ins.get(one.pk, {})
                last = dates[max(dates)] if dates else None
                rows.append(Row(one, label, identifier, self.statuses[one.pk], last))
        return sorted(rows, key=lambda row: (words_of(row.label), row.student.pk))

    def missing_rows(self, query: str) -> list[MissingRow]:
        matches, seen = _matcher(query), set(self.people.values_list("pk", flat=True))
        sent = self.assessment.zeros.filter(student__deliveries__delivered_at__isnull=False)
        released = set(sent.values_list("person", flat=True))
        return [
            MissingRow(
                one,
                self.statuses.get(one.zero.student_id) if one.zero else None,
                not one.has_zero and one.person.pk in released,
            )
            for one in missing_in(self.assessment, self.record)
            if one.person.pk in seen
            and matches([one.person.name, one.person.email, one.person.lms_id] * self._identifies)
        ]

    def _on_roster(self) -> dict[int, list[str]]:
        """By student, what the roster calls them or their group's members."""
        people = {
            pk: rest for pk, *rest in self.people.values_list("pk", "name", "email", "lms_id")
        }
        labels: dict[int, list[str]] = defaultdict(list)
        for student, person in students_of(self.assessment).values_list("pk", "people"):
            labels[student] += people.get(person, ())
        return labels


def _matcher(query: str) -> Callable[[Iterable[str]], bool]:
    words = words_of(query)

    def matches(labels: Iterable[str]) -> bool:
        known = " ".join(words_of(" ".join(labels))) if words else ""
        return all(word in known for word in words)

    return matches
