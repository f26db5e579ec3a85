"""The students in a file who were erased from the course."""

from collections import defaultdict
from collections.abc import Iterable

from essaygrade.answers.api import student_source, students_of
from essaygrade.answers.models import Assessment
from essaygrade.answers.records import AnswerRecord, StudentRecord
from essaygrade.courses.models import Course, Student
from essaygrade.courses.tombstones import Tombstone, Who, tombstones_of


def erased_among(
    course: Course, assessment: Assessment | None, answers: Iterable[AnswerRecord]
) -> dict[StudentRecord, list[Tombstone]]:
    """The answers' students who were erased, with their tombstones.

    Nobody whom the assessment has now is among them.
    """
    if not (tombstones := tombstones_of(course)):
        return {}
    stored = set(students_of(assessment).values_list("key", flat=True)) if assessment else set()
    source = student_source(assessment) if assessment else ""
    written = defaultdict(list)
    for answer in answers:
        if answer.student.key not in stored:
            written[answer.student].append(answer.text)
    found = {}
    for student, texts in written.items():
        who = Who(student.key, student.name, student.email, source=source, texts=texts)
        if theirs := [one for one in tombstones if one.is_of(who)]:
            found[student] = theirs
    return found


def records_of(student: Student) -> list[Who]:
    """The stored student, and the people whose work it is."""
    texts = list(student.answers.values_list("text", flat=True))
    own = Who(student.key, student.name, student.email, source=student.source, texts=texts)
    return [own, *map(Who.on_roster, student.people.all())]
