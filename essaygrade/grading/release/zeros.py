"""Zeros for those on the roster who handed in nothing. Work that arrives takes a zero's place."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from essaygrade.answers.api import absentee_source, lock_assessment, students_of
from essaygrade.answers.models import Answer, Assessment
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Person, Student, User
from essaygrade.courses.roster import learners
from essaygrade.grading.lms_record import Absence, LmsRecord, record_of
from essaygrade.grading.models import Delivery, Zero

# It is compared with later releases, so it is never translated.
NOTE = "Nothing was handed in."


@dataclass(frozen=True)
class Missing:
    """Someone on the roster who has no answers here."""

    person: Person
    absence: Absence
    zero: Zero | None
    """It may have been taken back."""

    @property
    def has_zero(self) -> bool:
        return self.zero is not None and not self.zero.is_taken_back

    @property
    def can_be_given_zero(self) -> bool:
        return not self.has_zero and not self.absence.objection


def without_answers(assessment: Assessment) -> QuerySet[Person]:
    return learners(assessment.course).exclude(pk__in=_authors(assessment))


def standing_zeros(assessment: Assessment) -> QuerySet[Zero]:
    zeros = assessment.zeros.filter(is_taken_back=False).exclude(person__in=_authors(assessment))
    return zeros if zeros.exists() and not record_of(assessment).is_anonymous else zeros.none()


def why_unlisted(assessment: Assessment, record: LmsRecord) -> str:
    """Why it cannot be said who handed in nothing, or ""."""
    if not record.has_roster:
        return _("It takes this class's roster, from an LMS, to know who handed in nothing.")
    if record.is_anonymous:
        return _(
            "Marking is anonymous, and a list of who handed in nothing would help to tell who "
            "wrote what. Reveal identities in the LMS and pull again."
        )
    return _why_unmatched(assessment)


def missing_in(assessment: Assessment, record: LmsRecord) -> list[Missing]:
    """Also those who were given zero and have since left the course."""
    absences = record.absences()
    zeros = {one.person_id: one for one in assessment.zeros.select_related("given_by")}
    with_zero = assessment.course.people.filter(pk__in=standing_zeros(assessment).values("person"))
    people = (
        with_zero if why_unlisted(assessment, record) else with_zero | without_answers(assessment)
    )
    return [Missing(one, absences.get(one.pk, Absence()), zeros.get(one.pk)) for one in people]


def objections_to_zeros(assessment: Assessment) -> dict[int, str]:
    """By student, why a zero that has been given does not count for now."""
    zeros = list(standing_zeros(assessment).values_list("student", "person"))
    if not zeros:
        return {}
    unmatched, absences = _why_unmatched(assessment), record_of(assessment).absences()
    return {
        student: reason
        for student, person in zeros
        if (reason := unmatched or absences.get(person, Absence()).objection)
    }


@transaction.atomic
def give_zeros(actor: User, assessment: Assessment, person_ids: Collection[int]) -> set[int]:
    """Give zero to those of these people who may have one. Returns those who now have it."""
    lock_assessment(assessment)
    record, wanted = record_of(assessment), set(person_ids)
    if reason := why_unlisted(assessment, record):
        raise Refused(reason)
    chosen = [one for one in missing_in(assessment, record) if one.person.pk in wanted]
    given = {"given_by": actor, "given_at": timezone.now(), "is_taken_back": False}
    due = [one for one in chosen if one.can_be_given_zero]
    assessment.zeros.filter(person__in=[one.person for one in due]).update(**given)
    people = [one.person for one in due if one.zero is None]
    Zero.objects.bulk_create(
        Zero(assessment=assessment, person=person, student=student, **given)
        for person, student in zip(people, _stand_ins(assessment, people), strict=True)
    )
    return {one.person.pk for one in chosen if one.has_zero or one.can_be_given_zero}


@transaction.atomic
def take_back_zeros(assessment: Assessment, person_ids: Collection[int]) -> int:
    """Returns how many of these people had ever been given one."""
    lock_assessment(assessment)
    return assessment.zeros.filter(person__in=person_ids).update(is_taken_back=True)


def without_lapsed_zeros(deliveries: list[Delivery]) -> list[Delivery]:
    """A student is not shown a zero that was taken back, or that their work has replaced."""
    return [
        one
        for one in deliveries
        if one.marks
        or standing_zeros(one.release.assessment).filter(student=one.student_id).exists()
    ]


def _authors(assessment: Assessment) -> QuerySet[Person]:
    """Of any version, so that a zero does not come back when late work is withdrawn."""
    wrote = Answer.objects.filter(question__assessment=assessment).order_by().values("student")
    return Person.objects.filter(students__in=wrote).order_by()


def _why_unmatched(assessment: Assessment) -> str:
    if not students_of(assessment).filter(is_matched=False).exists():
        return ""
    return _("Some work from a file is not matched to the roster, and could be anyone's. Match it.")


def _stand_ins(assessment: Assessment, people: list[Person]) -> list[Student]:
    """Each is known as their classmates are in the export, as nearly as the roster allows."""
    owner = {"course": assessment.course, "source": absentee_source(assessment)}
    taken, students = set(Student.objects.filter(**owner).values_list("key", flat=True)), []
    for one in people:
        key = (one.lms_id if assessment.is_pulled else one.email[:255]) or one.subject
        key = f"{key[:230]} ({one.pk})" if key in taken else key
        taken.add(key)
        students.append(Student(**owner, key=key, name=one.name, email=one.email, is_matched=True))
    Student.objects.bulk_create(students)
    link = Student.people.through
    link.objects.bulk_create(
        link(student=student, person=person)
        for student, person in zip(students, people, strict=True)
    )
    return students
