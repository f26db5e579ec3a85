"""Recognising a student's stored attempts among a source's, whatever their places there.

An earlier import may have taken only one of them, or one may have been deleted since.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, product

from essaygrade.answers.models import Answer
from essaygrade.answers.records import AnswerRecord
from essaygrade.answers.versions import bare, is_poorer_copy


def renumbered(stored: Iterable[Answer], records: Iterable[AnswerRecord]) -> dict[int, int]:
    """By answer's ID, the new number of each stored attempt that the source has elsewhere."""
    given, held = defaultdict(list), defaultdict(list)
    for record in records:
        given[record.student.key].append(record)
    for answer in stored:
        held[answer.student.key].append(answer)
    moves = {}
    for key in given.keys() & held.keys():
        numbers = _numbers(held[key], given[key])
        moves |= {one.pk: new for one in held[key] if (new := numbers[one.attempt]) != one.attempt}
    return moves


def _numbers(answers: Sequence[Answer], records: Sequence[AnswerRecord]) -> dict[int, int]:
    olds, news = {one.attempt for one in answers}, {one.attempt for one in records}
    numbers: dict[int, int] = {}
    # Of attempts that read the same, each keeps its place.
    for old, new in sorted(product(olds, news), key=lambda pair: (pair[0] != pair[1], pair)):
        if old in numbers or new in numbers.values():
            continue
        ours = [one for one in answers if one.attempt == old and one.is_current]
        if olds | news == {1} or _is_same(ours, [one for one in records if one.attempt == new]):
            numbers[old] = new
    displaced = sorted(olds & set(numbers.values()) - numbers.keys())
    staying = {old: old for old in olds if old not in displaced}
    return staying | numbers | dict(zip(displaced, count(max(olds | news) + 1)))


def _is_same(answers: Sequence[Answer], records: Sequence[AnswerRecord]) -> bool:
    by_key = {answer.question.key: answer for answer in answers}
    pairs = [(one, by_key[one.question_key]) for one in records if one.question_key in by_key]
    return bool(pairs) and all(
        bare(record.text) == bare(answer.text) or is_poorer_copy(record, answer)
        for record, answer in pairs
    )
