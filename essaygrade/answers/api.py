"""Storing and removing assessments, questions and answers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.db import transaction
from django.db.models import PROTECT, F, ProtectedError, QuerySet
from django.utils.translation import gettext as _

from essaygrade.answers.comparison import Stored, questions_by_key
from essaygrade.answers.models import Answer, Assessment, Attempt, Document, Question
from essaygrade.answers.records import AnswerRecord, Counting, LmsMark, QuestionRecord
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Course, Student

_OUT_OF_THE_WAY = 1_000_000


def create_assessment(course: Course, title: str) -> Assessment:
    """A new assessment, numbered if its title is taken."""
    return course.assessments.create(title=_free_title(course.assessments.all(), title))


def _free_title(others: QuerySet[Assessment], title: str) -> str:
    taken = set(others.values_list("title", flat=True))
    free, number = title[:240], 1
    while free in taken:
        number += 1
        free = f"{title[:240]} ({number})"
    return free


def lock_assessment(assessment: Assessment) -> None:
    """Hold it and its questions until the transaction ends, so that nobody grades meanwhile.

    Whoever needs more than one question's lock takes them here, first, so none can deadlock.
    """
    if not Assessment.objects.select_for_update(no_key=True).filter(pk=assessment.pk).exists():
        raise Refused(_("This assessment has been deleted."))
    list(assessment.questions.select_for_update(no_key=True).order_by("pk").values_list("pk"))


@transaction.atomic
def delete_assessment(assessment: Assessment) -> None:
    """Remove it with its answers, their marks, and its students. The roster stays."""
    lock_assessment(assessment)
    with _unless_shared():
        students_of(assessment).delete()
        assessment.course.students.filter(source=absentee_source(assessment)).delete()
        assessment.delete()


@contextmanager
def _unless_shared() -> Iterator[None]:
    """A student could no longer withdraw a research copy whose original had gone."""
    try:
        yield
    except ProtectedError:
        raise Refused(
            _("This is shared for research. End that on the course's Research use page first.")
        ) from None


def is_shared(question: Question) -> bool:
    """Whether research use, which is in a higher app, protects it from being deleted."""
    return any(
        relation.related_model._default_manager.filter(**{relation.field.name: question}).exists()
        for relation in Question._meta.related_objects
        if relation.on_delete is PROTECT
    )


def rename_assessment(assessment: Assessment, title: str) -> None:
    assessment.title = _free_title(assessment.course.assessments.exclude(pk=assessment.pk), title)
    assessment.save(update_fields=["title"])


def set_pulled(assessment: Assessment, is_pulled: bool) -> None:
    assessment.is_pulled = is_pulled
    assessment.save(update_fields=["is_pulled"])


def set_counting(assessment: Assessment, counting: Counting) -> None:
    assessment.counting, assessment.is_counting_known = counting, True
    assessment.save(update_fields=["counting", "is_counting_known"])


def set_source_text(question: Question, text: str) -> None:
    Question.objects.filter(pk=question.pk).update(source_text=text)


def remember_choices(
    assessment: Assessment, column_roles: Iterable[tuple[str, str]], skipped: Iterable[str]
) -> None:
    assessment.column_roles = [list(pair) for pair in column_roles]
    assessment.skipped_questions = sorted({*assessment.skipped_questions, *skipped})
    assessment.save(update_fields=["column_roles", "skipped_questions"])


def add_questions(assessment: Assessment, records: Iterable[QuestionRecord]) -> None:
    """Add the questions that the assessment lacks. Those that it has keep their settings.

    A source offers its note once, so that one which the instructor has cleared stays cleared.
    """
    known = questions_by_key(assessment)
    labels = set(assessment.questions.values_list("label", flat=True))
    questions = []
    for record in records:
        if record.key not in known:
            # Labels head the export's columns, so two questions must not share one.
            label, number = record.label, 1
            while label in labels:
                number += 1
                label = f"{record.label} ({number})"
            labels.add(label)
            question = Question(
                assessment=assessment,
                key=record.key,
                label=label,
                text=record.text,
                source_text=record.source_text,
                kind=record.kind,
                max_points=record.max_points,
                is_max_guessed=record.is_max_guessed,
                references=list(record.references),
                note=record.note,
                has_imported_note=bool(record.note),
            )
            questions.append(question)
        elif record.note and not (stored := known[record.key]).has_imported_note:
            stored.note, stored.has_imported_note = stored.note or record.note, True
            stored.save(update_fields=["note", "has_imported_note"])
    Question.objects.bulk_create(questions)


@transaction.atomic
def delete_question(question: Question) -> None:
    """Remove it with its answers and their marks. Later uploads offer it unticked."""
    assessment = question.assessment
    lock_assessment(assessment)
    remember_choices(assessment, assessment.column_roles, question.keys)
    with _unless_shared():
        question.delete()
    students_of(assessment).filter(answers=None).delete()


@transaction.atomic
def add_answers(
    assessment: Assessment,
    new: Sequence[AnswerRecord],
    resubmitted: Sequence[Stored],
) -> list[Stored]:
    """Store first versions, and later ones that supersede the answers paired with them."""
    for _record, superseded in resubmitted:
        Answer.objects.filter(pk=superseded.pk).update(is_current=False)
    versions = [(record, 1) for record in new]
    versions += [(record, superseded.version + 1) for record, superseded in resubmitted]
    records = [record for record, _version in versions]

    students = _students(assessment, records)
    questions = {question.key: question for question in assessment.questions.all()}
    answers = Answer.objects.bulk_create(
        Answer(
            question=questions[record.question_key],
            student=students[record.student.key],
            attempt=record.attempt,
            version=version,
            text=record.text,
            is_readable=record.is_readable,
            is_rough=record.is_rough,
        )
        for record, version in versions
    )
    stored = list(zip(records, answers, strict=True))
    _add_documents(stored)
    return stored


@transaction.atomic
def renumber_attempts(numbers: Mapping[int, int]) -> None:
    """Give answers, by ID, their attempts' new numbers."""
    places = Answer.objects.filter(pk__in=numbers).values_list("pk", "student", "attempt")
    moves = {(student, attempt): numbers[pk] for pk, student, attempt in places}
    for (student, old), new in moves.items():
        Attempt.objects.filter(student=student, number=old).update(number=new + _OUT_OF_THE_WAY)
    for (student, _old), new in moves.items():
        own = Attempt.objects.filter(student=student)
        own.filter(number=new).delete()
        own.filter(number=new + _OUT_OF_THE_WAY).update(number=new)
    # In two steps, since two attempts may change places.
    Answer.objects.filter(pk__in=numbers).update(attempt=F("attempt") + _OUT_OF_THE_WAY)
    for pk, number in numbers.items():
        Answer.objects.filter(pk=pk).update(attempt=number)


def remember_lms_marks(marks: Mapping[Student, Mapping[int, Mapping[str, LmsMark]]]) -> None:
    """Keep what the LMS gave each question, by student, attempt and question key."""
    answers = Answer.objects.filter(student__in=marks)
    answered = set(answers.values_list("student", "attempt").order_by().distinct())
    outdated = [
        one.pk
        for one in Attempt.objects.filter(student__in=marks).select_related("student")
        if one.number in marks[one.student] or (one.student_id, one.number) not in answered
    ]
    Attempt.objects.filter(pk__in=outdated).delete()
    Attempt.objects.bulk_create(
        Attempt(
            student=student,
            number=number,
            lms_marks={
                key: [None if value is None else str(value) for value in mark]
                for key, mark in its.items()
            },
        )
        for student, attempts in marks.items()
        for number, its in attempts.items()
    )


def fill_gaps(stored: Sequence[Stored]) -> None:
    """Keep the originals, names and emails that a later source has and an earlier one lacked."""
    _add_documents(
        (record, answer)
        for record, answer in stored
        if record.text == answer.text and record.is_readable and not answer.documents.all()
    )
    for record, answer in stored:
        student, given = answer.student, record.student
        details = {"name": student.name or given.name, "email": student.email or given.email}
        if details != {"name": student.name, "email": student.email}:
            Student.objects.filter(pk=student.pk).update(**details)


def withdraw_answers(answers: Iterable[Answer]) -> None:
    """Retire answers that have no successor, as when a new attempt draws other questions."""
    Answer.objects.filter(pk__in=[answer.pk for answer in answers]).update(is_current=False)


def reinstate_answers(answers: Iterable[Answer]) -> None:
    """Let withdrawn answers count again. Each must be the last version."""
    Answer.objects.filter(pk__in=[answer.pk for answer in answers]).update(is_current=True)


@transaction.atomic
def absorb_question(kept: Question, absorbed: Question) -> None:
    """Give one question another's answers and keys, and remove that one.

    Where an attempt has answers to both, they become versions of one, the current one last.
    """
    slots = defaultdict(list)
    answers = Answer.objects.filter(question__in=[kept, absorbed]).defer("text")
    for answer in answers.order_by("is_current", "pk"):
        slots[answer.student_id, answer.attempt].append(answer)
    renumbered = []
    for versions in slots.values():
        if len({answer.question_id for answer in versions}) > 1:
            for number, answer in enumerate(versions, 1):
                answer.version = number
                renumbered.append(answer)
    Answer.objects.filter(pk__in=[one.pk for one in renumbered]).update(
        version=F("pk") + _OUT_OF_THE_WAY
    )
    absorbed.answers.update(question=kept)
    Answer.objects.bulk_update(renumbered, ["version"], batch_size=200)

    kept.other_keys = [*kept.other_keys, *absorbed.keys]
    kept.other_maximums |= absorbed.other_maximums | {absorbed.key: str(absorbed.max_points)}
    kept.has_imported_note |= absorbed.has_imported_note
    kept.save(update_fields=["other_keys", "other_maximums", "has_imported_note"])
    Question.objects.filter(pk=absorbed.pk).delete()


def add_student(assessment: Assessment, key: str) -> Student:
    return assessment.course.students.create(source=student_source(assessment), key=key)


def students_of(assessment: Assessment) -> QuerySet[Student]:
    return assessment.course.students.filter(source=student_source(assessment))


def _add_documents(stored: Iterable[Stored]) -> None:
    for record, answer in stored:
        # One at a time, since a class's scans together would outgrow a single statement.
        for one in record.documents:
            Document.objects.create(
                answer=answer,
                name=one.name,
                content=one.content,
                digest=one.digest,
                text=one.text,
                problem=one.problem,
            )


def _students(assessment: Assessment, records: Iterable[AnswerRecord]) -> dict[str, Student]:
    owner = {"course": assessment.course, "source": student_source(assessment)}
    students = {student.key: student for student in Student.objects.filter(**owner)}
    missing = {
        one.key: Student(**owner, key=one.key, name=one.name, email=one.email)
        for one in (record.student for record in records)
        if one.key not in students
    }
    Student.objects.bulk_create(missing.values())
    return students | missing


def student_source(assessment: Assessment) -> str:
    # "Row 3" or "17" in one assessment's file need not be the same person as in another's.
    # Pulled students have it too, so that a pull can join an upload.
    return f"file:{assessment.pk}"


def absentee_source(assessment: Assessment) -> str:
    """That of the rows which stand for people who handed in nothing.

    It is not the assessment's own, so that no upload, pull or match meets them.
    """
    return f"absent:{assessment.pk}"
