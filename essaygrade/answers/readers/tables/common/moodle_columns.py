"""Telling from its cells which two of question, response and right answer a report has."""

from collections.abc import Sequence

from essaygrade.answers.readers.tables.columns import ColumnRole
from essaygrade.answers.readers.tables.common.moodle import NOTHING

Pair = tuple[str, str]

_QUESTION_MARKS = frozenset("?？؟")


def roles_of_pairs(slots: Sequence[Sequence[Pair]]) -> tuple[ColumnRole, ColumnRole] | None:
    """Given each slot's two cells in every finished attempt. None if the signs disagree."""
    pairs = [pair for slot in slots for pair in slot if not {*pair} <= {*NOTHING}]
    has_questions, has_right_answers = _begin_with_questions(pairs), _end_in_keys(slots, pairs)
    if has_questions == has_right_answers:
        return None
    if has_questions:
        return ColumnRole.QUESTION, ColumnRole.ANSWER
    return ColumnRole.ANSWER, ColumnRole.REFERENCE


def _begin_with_questions(pairs: Sequence[Pair]) -> bool:
    """A question is never missing. It asks, lists the choice, or is shared by unlike responses."""
    if any(first in NOTHING for first, _second in pairs):
        return False
    asking = sum(not _QUESTION_MARKS.isdisjoint(first) for first, _second in pairs)
    listing = sum(
        ": " in first and "; " in first and second in first and second != first
        for first, second in pairs
    )
    firsts, seconds = ({_words(pair[side]) for pair in pairs} for side in (0, 1))
    is_shared = len(firsts) < len(seconds) or 2 * len(firsts) <= len(set(pairs))
    return 2 * (asking + listing) > len(pairs) or is_shared


def _end_in_keys(slots: Sequence[Sequence[Pair]], pairs: Sequence[Pair]) -> bool:
    """A response may be missing or right. A right answer is the same for unlike responses."""
    if any(first in NOTHING or first == second for first, second in pairs):
        return True
    is_varied = any(len({_words(first) for first, _second in slot}) > 1 for slot in slots)
    is_fixed = all(len({second for _first, second in slot}) == 1 for slot in slots)
    firsts, seconds = ({_words(pair[side]) for pair in pairs} for side in (0, 1))
    return is_varied and (is_fixed or 2 * len(seconds) <= len(firsts) == len(pairs))


def _words(text: str) -> tuple[str, ...]:
    """The same however a question's choices were shuffled."""
    return tuple(sorted(text.replace(";", " ").split()))
