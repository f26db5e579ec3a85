"""What an erasure or a course's deletion would take, to be shown before it is confirmed."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256

from django.db.models import Count, Q

from annotation.gold.versions import versions_holding
from annotation.models import Share, Version
from annotation.withdrawal.students import copies_of
from essaygrade.answers.models import Answer, Assessment, Document
from essaygrade.courses.models import Course
from essaygrade.grading.api import standing_marks
from essaygrade.grading.models import Precedent
from essaygrade.grading.release.outbox import delivered
from essaygrade.privacy.mentions import MentionSearch, Remains
from essaygrade.privacy.records import Record, StudentData, lookalikes


@dataclass(frozen=True)
class Work:
    title: str
    answers: int
    """Earlier versions included."""
    documents: int
    marks: int
    is_shared: bool


@dataclass(frozen=True)
class StudentPreview:
    records: list[Record]
    lookalikes: list[Record]
    work: list[Work]
    copied: list[str]
    research_copies: int
    versions: list[str]
    remains: Remains
    is_example: bool
    """Later assessments learn from a question that they answered."""

    @classmethod
    def of(cls, held: StudentData) -> "StudentPreview":
        search, students = MentionSearch(held), [*held.own, *held.groups]
        codes = set(copies_of(students).values_list("code", flat=True))
        work = []
        for student in students:
            answers = student.answers.all()
            assessment = Assessment.objects.filter(questions__answers__student=student).first()
            if assessment:
                documents = Document.objects.filter(answer__in=answers).count()
                marks = standing_marks().filter(answer__in=answers).count()
                is_shared = student in held.groups
                work.append(Work(assessment.title, answers.count(), documents, marks, is_shared))
        return cls(
            held.records,
            lookalikes(held),
            work,
            search.copies().texts,
            len(codes),
            [str(one) for one in versions_holding(codes)],
            search.remains(),
            Precedent.objects.filter(earlier__answers__in=held.answers).exists(),
        )


@dataclass(frozen=True)
class CoursePreview:
    assessments: int
    answers: int
    marks: int
    released: int
    shared: int
    versions: list[str]

    @classmethod
    def of(cls, course: Course) -> "CoursePreview":
        inside = Q(question__assessment__course=course)
        sent = delivered().filter(release__assessment__course=course)
        versions = Version.objects.filter(dataset__course=course, retired_at=None)
        return cls(
            course.assessments.count(),
            Answer.objects.filter(inside, is_current=True).count(),
            standing_marks().filter(answer__question__assessment__course=course).count(),
            sent.aggregate(people=Count("person", distinct=True))["people"],
            Share.objects.filter(inside).count(),
            [str(one) for one in versions],
        )


def fingerprint(by_course: Iterable[StudentData]) -> str:
    """A digest of what an erasure would take.

    A confirmation carries it, so that nothing is erased that the preview did not show.
    """
    shown = [
        (
            [[row.pk for row in rows] for rows in (one.people, one.members, one.own, one.groups)],
            sorted(row.pk for row in one.exclusions),
            list(one.answers.order_by("pk").values_list("pk", flat=True)),
            MentionSearch(one).copies().texts,
        )
        for one in by_course
    ]
    return sha256(repr(shown).encode()).hexdigest()[:10]
