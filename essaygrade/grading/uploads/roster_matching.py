"""Matching a file's students to the roster: proposed here, confirmed by the instructor."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.answers.api import students_of
from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Person, Student
from essaygrade.courses.names import spellings
from essaygrade.courses.roster import match_student


@dataclass(frozen=True)
class Proposal:
    person: Person | None
    reason: str
    is_doubtful: bool = False


def propose(students: Sequence[Student], people: Sequence[Person]) -> dict[Student, Proposal]:
    """Propose a person for each student, by email and then by name.

    Whatever could be two people, or two rows, is left open.
    """
    by_email, by_name = defaultdict(list), defaultdict(list)
    for person in people:
        by_email[person.email.lower()].append(person)
        for spelling in spellings(person.name):
            by_name[spelling].append(person)

    def proposal(student: Student) -> Proposal:
        email = student.email or (student.key if "@" in student.key else "")
        with_email = by_email[email.lower()] if email else []
        if len(with_email) == 1:
            return Proposal(with_email[0], _("Same email"))
        named = {one for spelling in spellings(str(student)) for one in by_name[spelling]}
        named = named & set(with_email) if with_email else named
        named = {one for one in named if one.lms_id == student.key} or named
        if len(named) != 1:
            return Proposal(None, _("Several people have this name") if named else _("No match"))
        person = named.pop()
        if email and person.email and not with_email:
            return Proposal(person, _("Same name, but another email"), is_doubtful=True)
        return Proposal(person, _("Same name"))

    proposals = {student: proposal(student) for student in students}
    claims = Counter(one.person for one in proposals.values() if one.person)
    contested = Proposal(None, _("Another row looks like the same person"))
    return {
        student: contested if one.person and claims[one.person] > 1 else one
        for student, one in proposals.items()
    }


@transaction.atomic
def confirm_matches(assessment: Assessment, choices: Mapping[Student, Sequence[Person]]) -> None:
    """Save who each student is. An empty choice says that the student is nobody in this course."""
    Assessment.objects.select_for_update(no_key=True).get(pk=assessment.pk)
    others = students_of(assessment).exclude(pk__in=[student.pk for student in choices])
    claims = Counter(person for people in choices.values() for person in people)
    claims.update(Person.objects.filter(students__in=others))
    if twice := [str(person) for person, count in claims.items() if count > 1]:
        raise Refused(
            _("Chosen for more than one row: %(people)s. Nothing was saved.")
            % {"people": ", ".join(twice)}
        )
    for student, people in choices.items():
        match_student(student, people)
