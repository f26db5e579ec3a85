"""How a source's records relate to what is already stored. Nothing is written here."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Decimal

from django.utils.translation import gettext as _

from essaygrade.answers.attempts import attempt_of, new_numbers
from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.answers.readers.questions import stable_key
from essaygrade.answers.records import AnswerRecord, ClassRecords, QuestionRecord, StudentRecord
from essaygrade.answers.versions import (
    has_same_files,
    is_cleaner_copy,
    is_fuller_copy,
    is_poorer_copy,
    is_same,
    may_be_reread,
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
    """With those that have been withdrawn, and are to count again."""
    changed: list[Stored] = field(default_factory=list)
    outdated: list[Stored] = field(default_factory=list)
    """Blank where an answer is stored, the same as an earlier version, or without its files."""
    mistaken: list[Stored] = field(default_factory=list)
    """Under the key of a stored student who is plainly someone else."""
    twice: list[AnswerRecord] = field(default_factory=list)
    """A second answer in one attempt to one question, as when both of two merged ones have one."""
    renumbered: dict[int, int] = field(default_factory=dict)
    """By answer's ID, the number that its attempt has in the source, if that is another."""
    other_attempts: list[Answer] = field(default_factory=list)
    """The current answers in stored attempts that the source, which has their student, lacks."""
    given: list[AnswerRecord] = field(default_factory=list)
    """All the source's records, skipped questions' too, under the stored keys."""

    @property
    def returning(self) -> list[Answer]:
        return [answer for _, answer in self.unchanged if not answer.is_current]

    @property
    def tidied(self) -> set[Answer]:
        """The changed answers whose words are the same. A mark is worth more than such a change."""
        return {old for new, old in self.changed if old.is_current and is_cleaner_copy(new, old)}

    @property
    def reread(self) -> list[Stored]:
        """The changed answers whose work may be the same, and only read in another way."""
        return [
            (new, old) for new, old in self.changed if old.is_current and may_be_reread(new, old)
        ]

    @property
    def problem(self) -> str:
        if self.twice:
            record = self.twice[0]
            return _(
                "%(student)s has two answers to what is one question in this assessment. Leave "
                "one of them out."
            ) % {"student": record.student.name or record.student.key}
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
    source = ClassRecords([], list(records))
    return _compare(
        assessment, source, {one.question_key for one in source.answers}, trust_outdated
    )


def compare_class(
    assessment: Assessment | None, records: ClassRecords, *, trust_outdated: bool = False
) -> Comparison:
    """Sort the answers to the records' questions. Other answers only help to recognise attempts."""
    return _compare(assessment, records, {one.key for one in records.questions}, trust_outdated)


def _compare(
    assessment: Assessment | None, source: ClassRecords, keys: Container[str], trust_outdated: bool
) -> Comparison:
    held, questions = _held(assessment), questions_by_key(assessment)
    students = _KnownStudents(answers[0].student for answers in held.values())
    resolved = [replace(one, student=students.resolve(one.student)) for one in source.answers]
    comparison = Comparison(given=_following_merges(questions, resolved)[0])
    if not source.has_stored_numbers:
        _align_attempts(comparison, held, source)

    versions = defaultdict(list)
    for student, answers in held.items():
        for answer in answers:
            attempt = comparison.renumbered.get(answer.pk, answer.attempt)
            versions[answer.question.key, student, attempt].append(answer)
    ticked = (one for one in resolved if one.question_key in keys)
    included, comparison.twice = _following_merges(questions, ticked)
    for record in included:
        known = versions[record.question_key, record.student.key, record.attempt]
        namesake = held[record.student.key][-1] if record.student.key in held else None
        if namesake and record.student.is_other_than(namesake.student.name, namesake.student.email):
            comparison.mistaken.append((record, namesake))
        elif not known:
            comparison.new.append(record)
        elif _is_unchanged(record, known[-1]):
            comparison.unchanged.append((record, known[-1]))
        elif known[-1].is_current and not trust_outdated and _is_outdated(record, known):
            comparison.outdated.append((record, known[-1]))
        else:
            comparison.changed.append((record, known[-1]))
    return comparison


def questions_by_key(assessment: Assessment | None) -> dict[str, Question]:
    """Its questions, also by the keys of those that were merged into them."""
    questions = assessment.questions.all() if assessment else ()
    return {key: question for question in questions for key in question.keys}


def _held(assessment: Assessment | None) -> dict[str, list[Answer]]:
    """By student's key, every stored answer, oldest version first."""
    rows = Answer.objects.filter(question__assessment=assessment).order_by("version")
    held = defaultdict(list)
    for answer in rows.select_related("student").prefetch_related("question", "documents"):
        held[answer.student.key].append(answer)
    return dict(held)


def _following_merges(
    questions: Mapping[str, Question], records: Iterable[AnswerRecord]
) -> tuple[list[AnswerRecord], list[AnswerRecord]]:
    """One record for each question and attempt, and those for which there is no room.

    Where a source still has both of two merged questions, the answer that is written counts.
    """
    twice = []
    found: dict[tuple[str, int, str], AnswerRecord] = {}
    for record in records:
        question = questions.get(record.question_key)
        if question and question.key != record.question_key:
            record = _moved(record, question)
        slot = record.student.key, record.attempt, record.question_key
        earlier = found.setdefault(slot, record)
        if earlier is record or (record.is_blank and not record.points):
            continue
        if earlier.is_blank:
            found[slot] = record
        else:
            twice.append(record)
    return list(found.values()), twice


def _moved(record: AnswerRecord, question: Question) -> AnswerRecord:
    points, out_of = record.points, question.other_maximums.get(record.question_key)
    if points and out_of:
        exact = points * question.max_points / Decimal(out_of)
        points = exact.quantize(Decimal("0.01"), ROUND_HALF_UP)
    return replace(record, question_key=question.key, points=points)


def _align_attempts(
    comparison: Comparison, held: Mapping[str, list[Answer]], source: ClassRecords
) -> None:
    given = defaultdict(list)
    for record in comparison.given:
        given[record.student.key].append(record)
    asked = {record.question_key for record in comparison.given}
    for student, records in given.items():
        answers = held.get(student, [])
        current = [answer for answer in answers if answer.is_current]
        # A plain table of other questions adds to the attempts that are here.
        is_rival = source.has_attempts or any(one.question.key in asked for one in answers)
        # A file may hold only some attempts, so one that differs never overwrites another.
        rule = source.counting if is_rival else None
        has_several = len({answer.attempt for answer in current}) > 1
        sets_aside = rule is not None and (rule.needs_every_attempt or has_several)
        numbers = new_numbers(answers, records, asked, sets_aside=sets_aside) if answers else {}
        comparison.renumbered |= {
            one.pk: numbers[one.attempt] for one in answers if numbers[one.attempt] != one.attempt
        }
        if rule:
            theirs = {record.attempt for record in records}
            comparison.other_attempts += [a for a in current if numbers[a.attempt] not in theirs]


def in_stored_attempts(assessment: Assessment | None, records: ClassRecords) -> ClassRecords:
    """Documents, which do not say what attempt they are of, each in the one that it completes."""
    if not Answer.objects.filter(question__assessment=assessment, attempt__gt=1).exists():
        return records
    held = _held(assessment)
    students = _KnownStudents(answers[0].student for answers in held.values())
    answers = [
        replace(one, attempt=attempt_of(one, held.get(students.resolve(one.student).key, [])))
        for one in records.answers
    ]
    return replace(records, answers=answers, has_stored_numbers=True)


def undrawn(assessment: Assessment, records: ClassRecords, comparison: Comparison) -> list[Answer]:
    """Stored answers to questions that their attempt in `records` did not draw."""
    newer = [*comparison.new, *(record for record, _ in comparison.changed)]
    newer += [record for record, answer in comparison.unchanged if not answer.is_current]
    attempts = {(record.student.key, record.attempt) for record in newer}
    everything = compare_class(assessment, records)
    given = {old for _, old in everything.unchanged + everything.changed + everything.outdated}
    stored = Answer.objects.filter(question__assessment=assessment, is_current=True)
    return [
        one
        for one in stored.select_related("student", "question")
        if (one.student.key, comparison.renumbered.get(one.pk, one.attempt)) in attempts
        and one not in given
    ]


def likely_assessment(course: Course, records: ClassRecords) -> Assessment | None:
    """The assessment that these records are another upload of, judged by shared answers."""
    written = [record for record in records.answers if _is_written(record)] or records.answers
    by_key = {question.key: question for question in records.questions}
    for assessment in course.assessments.prefetch_related("questions").reverse():
        stored = questions_by_key(assessment)
        shared = stored.keys() & by_key.keys()
        if not shared or any(is_reworded(stored[key], by_key[key]) for key in shared):
            continue
        comparison = compare(assessment, written)
        same, changed = _alike_and_unlike(comparison)
        if same and (not changed or _telling(same) > _telling(changed)):
            return assessment
    return None


def is_reworded(question: Question, record: QuestionRecord) -> bool:
    """Whether the source now gives another text for this key: it may be another question."""
    texts = {stable_key(question.source_text), stable_key(record.source_text)}
    return question.key == record.key and len(texts - {""}) == 2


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


def _is_unchanged(record: AnswerRecord, answer: Answer) -> bool:
    if is_same(record, answer) or is_poorer_copy(record, answer):
        return True
    return record.is_resent and may_be_reread(record, answer)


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
        if has_same_files(record, answer):
            alike.append((record, answer))
        elif not is_fuller_copy(record, answer):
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
        # Earlier readers kept the ending that a data tool gives to a whole number.
        if f"{record.key}.0" in self._keys:
            return replace(record, key=f"{record.key}.0")
        with_email = self._by_email[record.email.lower()] if "@" in record.email else []
        # Siblings can share an address, so the names must not tell them apart.
        by_name = replace(record, email="")
        if len(with_email) == 1 and not by_name.is_other_than(with_email[0].name, ""):
            return replace(record, key=with_email[0].key)
        recased = self._by_folded_name.get(record.key.casefold())
        return replace(record, key=recased.key) if recased else record
