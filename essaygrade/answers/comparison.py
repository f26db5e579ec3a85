"""How a source's records relate to what is already stored. Nothing is written here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from django.utils.translation import gettext as _

from essaygrade.answers.attempts import renumbered
from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.answers.readers.questions import stable_key
from essaygrade.answers.records import AnswerRecord, ClassRecords, QuestionRecord, StudentRecord
from essaygrade.answers.versions import (
    is_cleaner_copy,
    is_fuller_copy,
    is_poorer_copy,
    is_same,
    would_lose_files,
)
from essaygrade.courses.models import Course, Student

Stored = tuple[AnswerRecord, Answer]

# Shorter answers, such as "yes", are alike by chance.
_TELLING_WORDS = 3


@dataclass
class Comparison:
    new: list[AnswerRecord] = field(default_factory=list)
    unchanged: list[Stored] = field(default_factory=list)
    changed: list[Stored] = field(default_factory=list)
    outdated: list[Stored] = field(default_factory=list)
    """Blank where an answer is stored, the same as an earlier version, or without its files."""
    mistaken: list[Stored] = field(default_factory=list)
    """Under the key of a stored student who is plainly someone else."""
    renumbered: dict[int, int] = field(default_factory=dict)
    """By answer's ID, the number that its attempt has in the source, if that is another."""

    @property
    def tidied(self) -> set[Answer]:
        """The changed answers whose words are the same. A mark is worth more than such a change."""
        return {old for new, old in self.changed if old.is_current and is_cleaner_copy(new, old)}

    @property
    def problem(self) -> str:
        if not self.mistaken:
            return ""
        record, answer = self.mistaken[0]
        ours, theirs = record.student, answer.student
        return _(
            "In %(place)s, “%(key)s” is %(given)s, but in this assessment it is %(stored)s. "
            "Correct the ID, or ignore the ID column if it only numbers the rows."
        ) % {
            "place": record.place,
            "key": ours.key,
            "given": ours.name or ours.email,
            "stored": theirs.name or theirs.email,
        }


def compare(
    assessment: Assessment | None, records: Iterable[AnswerRecord], *, trust_outdated: bool = False
) -> Comparison:
    """Sort the records. With `trust_outdated`, the outdated ones count as changed."""
    rows = Answer.objects.filter(question__assessment=assessment).order_by("version")
    stored = list(rows.select_related("student").prefetch_related("question", "documents"))
    by_key = {answer.student.key: answer for answer in stored}
    students = _KnownStudents(answer.student for answer in by_key.values())
    resolved = [replace(given, student=students.resolve(given.student)) for given in records]

    comparison = Comparison(renumbered=renumbered(stored, resolved))
    versions = defaultdict(list)
    for answer in stored:
        attempt = comparison.renumbered.get(answer.pk, answer.attempt)
        versions[answer.question.key, answer.student.key, attempt].append(answer)
    for record in resolved:
        known = versions[record.question_key, record.student.key, record.attempt]
        namesake = by_key.get(record.student.key)
        if namesake and record.student.is_other_than(namesake.student.name, namesake.student.email):
            comparison.mistaken.append((record, namesake))
        elif not known:
            comparison.new.append(record)
        elif not known[-1].is_current:
            comparison.changed.append((record, known[-1]))
        elif is_same(record, known[-1]) or is_poorer_copy(record, known[-1]):
            comparison.unchanged.append((record, known[-1]))
        elif not trust_outdated and _is_outdated(record, known):
            comparison.outdated.append((record, known[-1]))
        else:
            comparison.changed.append((record, known[-1]))
    return comparison


def undrawn(assessment: Assessment, records: ClassRecords, comparison: Comparison) -> list[Answer]:
    """Stored answers to questions that their student's attempt in `records` did not draw."""
    newer = [*comparison.new, *(record for record, _ in comparison.changed)]
    students = {record.student.key for record in newer}
    everything = compare(assessment, records.answers)
    given = {old for _, old in everything.unchanged + everything.changed + everything.outdated}
    stored = Answer.objects.filter(question__assessment=assessment, is_current=True)
    answers = stored.select_related("student", "question")
    return [one for one in answers if one.student.key in students and one not in given]


def likely_assessment(course: Course, records: ClassRecords) -> Assessment | None:
    """The assessment that these records are another upload of, judged by shared answers."""
    written = [record for record in records.answers if _is_written(record)] or records.answers
    by_key = {question.key: question for question in records.questions}
    for assessment in course.assessments.filter(questions__key__in=by_key).distinct().reverse():
        shared = assessment.questions.filter(key__in=by_key)
        if any(is_reworded(question, by_key[question.key]) for question in shared):
            continue
        comparison = compare(assessment, written)
        same, changed = _alike_and_unlike(comparison)
        if same and (not changed or _telling(same) > _telling(changed)):
            return assessment
    return None


def is_reworded(question: Question, record: QuestionRecord) -> bool:
    """Whether the source now gives another text for this key: it may be another question."""
    texts = {stable_key(question.source_text), stable_key(record.source_text)}
    return len(texts - {""}) == 2


def same_answers(
    questions: Sequence[Question], given: Mapping[str, Sequence[AnswerRecord]]
) -> dict[str, Question]:
    """By key, the question that already holds most of its answers, as after a reworded header."""
    holders = defaultdict(list)
    by_pk = {question.pk: question for question in questions}
    rows = Answer.objects.filter(question__in=questions if given else [])
    for pk, student, text in rows.values_list("question", "student__key", "text"):
        holders[student, text].append(by_pk[pk])
    found = {}
    for key, records in given.items():
        written = dict.fromkeys((one.student.key, one.text) for one in records if one.text)
        counts = Counter(question for one in written for question in holders.get(one, ()))
        for question, count in counts.most_common(1):
            if count > 0.8 * len(written):
                found[key] = question
    return found


def _is_outdated(record: AnswerRecord, known: Sequence[Answer]) -> bool:
    if would_lose_files(record, known[-1]):
        return True
    is_earlier = any(is_same(record, one) or is_poorer_copy(record, one) for one in known)
    return record.is_blank or (is_earlier and record.is_readable)


def _is_written(record: AnswerRecord) -> bool:
    return bool(record.text) or any(document.content for document in record.documents)


def _alike_and_unlike(comparison: Comparison) -> tuple[list[Stored], list[Stored]]:
    """The answers that speak for the records being another copy of an assessment, and against."""
    alike = list(comparison.unchanged)
    unlike: list[Stored] = []
    for pair in comparison.outdated:
        (unlike if would_lose_files(*pair) else alike).append(pair)
    for record, answer in comparison.changed:
        if not is_fuller_copy(record, answer):
            unlike.append((record, answer))
        elif answer.text:
            alike.append((record, answer))
    return alike, unlike


def _telling(stored: Iterable[Stored]) -> int:
    return sum(len(one.text.split()) >= _TELLING_WORDS or bool(one.documents) for one, _ in stored)


class _KnownStudents:
    """Recognises a student whose ID was added or left out since the last upload."""

    def __init__(self, students: Iterable[Student]) -> None:
        self._keys: set[str] = set()
        self._by_email = defaultdict(list)
        self._by_folded_name = {}
        for student in students:
            self._keys.add(student.key)
            self._by_email[student.email.lower()].append(student)
            if student.key == student.name:
                self._by_folded_name[student.key.casefold()] = student

    def resolve(self, record: StudentRecord) -> StudentRecord:
        if record.key in self._keys:
            return record
        with_email = self._by_email[record.email.lower()] if "@" in record.email else []
        # Siblings can share an address, so the names must not tell them apart.
        by_name = replace(record, email="")
        if len(with_email) == 1 and not by_name.is_other_than(with_email[0].name, ""):
            return replace(record, key=with_email[0].key)
        recased = self._by_folded_name.get(record.key.casefold())
        return replace(record, key=recased.key) if recased else record
