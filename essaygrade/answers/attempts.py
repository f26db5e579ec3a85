"""Recognising a student's stored attempts among a source's, whatever their places there.

An earlier import may have taken only one of them, or one may have been deleted since.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import count, product

from essaygrade.answers.models import Answer
from essaygrade.answers.records import AnswerRecord
from essaygrade.answers.versions import bare, is_flattened, is_fuller_copy, is_poorer_copy, is_same

_Attempt = Mapping[str, Answer]
"""By question key."""


def new_numbers(
    answers: Sequence[Answer],
    records: Sequence[AnswerRecord],
    asked: Container[str],
    *,
    sets_aside: bool,
) -> dict[int, int]:
    """By its present number, the number that each of one student's stored attempts is to have.

    `answers` are oldest version first, and `asked` has the source's question keys. An attempt that
    is not recognised stays, for the source's to supersede it, unless `sets_aside` or its place is
    needed. Then it goes after the source's.
    """
    stored = _attempts(answers)
    given = defaultdict(list)
    for record in records:
        given[record.attempt].append(record)
    if not sets_aside and stored.keys() | given.keys() == {1}:
        return {1: 1}

    pairs = []
    for (old, ours), (new, theirs) in product(stored.items(), given.items()):
        has_all = {key for key in ours if key in asked} <= {one.question_key for one in theirs}
        written = _written_alike(ours, theirs)
        if written is not None and (has_all or (written and not sets_aside)):
            exact = sum(is_same(*pair) for pair in _shared(ours, theirs))
            # Of attempts that read the same, each keeps its place.
            pairs.append(((has_all, written, exact, _counts(ours), old == new), old, new))
    numbers: dict[int, int] = {}
    for _likeness, old, new in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if old not in numbers and new not in numbers.values():
            numbers[old] = new

    if not sets_aside:
        taken = set(numbers.values())
        numbers |= {old: old for old in stored.keys() - numbers.keys() - taken}
    others = sorted(stored.keys() - numbers.keys(), key=lambda n: (not _counts(stored[n]), n))
    free = (number for number in count(max(given) + 1) if number not in numbers.values())
    return numbers | dict(zip(others, free, strict=False))


def attempt_of(record: AnswerRecord, answers: Sequence[Answer]) -> int:
    """Which of its student's attempts a record is of, if its source does not tell them apart.

    It is the latest that has its text or names its file, or else the latest to draw its question.
    """

    def rank(answer: Answer) -> tuple[bool, bool, int]:
        is_drawn = record.question_key in answer.question.keys
        return is_drawn, is_drawn and _is_alike(record, answer), answer.attempt

    best = max((one for one in answers if one.is_current), key=rank, default=None)
    return best.attempt if best else 1


def _attempts(answers: Iterable[Answer]) -> dict[int, _Attempt]:
    """Each attempt's current answers, or the last versions of one that has been withdrawn."""
    latest: dict[int, dict[str, Answer]] = defaultdict(dict)
    for answer in answers:
        latest[answer.attempt][answer.question.key] = answer
    return {
        number: {key: one for key, one in its.items() if one.is_current} or its
        for number, its in sorted(latest.items())
    }


def _counts(attempt: _Attempt) -> bool:
    return any(answer.is_current for answer in attempt.values())


def _shared(ours: _Attempt, theirs: Iterable[AnswerRecord]) -> list[tuple[AnswerRecord, Answer]]:
    return [(one, ours[one.question_key]) for one in theirs if one.question_key in ours]


def _written_alike(ours: _Attempt, theirs: Iterable[AnswerRecord]) -> int | None:
    """How many answers the two share, blanks aside. None if they differ, or share no question."""
    pairs = _shared(ours, theirs)
    if not pairs or not all(_is_alike(*pair) for pair in pairs):
        return None
    return sum(bool(record.text or record.documents) for record, _answer in pairs)


def _is_alike(record: AnswerRecord, answer: Answer) -> bool:
    """Whether they are the same work, though one source may have lost its layout or its files."""
    if is_same(record, answer) or is_poorer_copy(record, answer):
        return True
    theirs, ours = record.documents, answer.documents.all()
    if not (theirs or ours):
        return is_flattened(record.text, answer.text) or is_flattened(answer.text, record.text)
    # A report only names a file, and a download may have failed.
    names = {bare(one.name) for one in ours if not one.digest}
    is_named = bool(names) and names <= {bare(one.name) for one in theirs}
    if is_named:
        return bare(record.text).startswith(bare(answer.text))
    return not ours and bool(answer.text) and is_fuller_copy(record, answer)
