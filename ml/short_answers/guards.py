"""Limits on the credit of answers that both stages misjudge, such as one with another number.

They are too rare in the training data for any predictor to learn.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ml.encoders.base import Scores
from ml.short_answers.second_stage import is_notes
from ml.short_answers.wording import Wording, coverage, key_words

CERTAIN = 0.99
"""The credit of the reference itself, and of nothing else."""
_LIKELIEST = 0.98
_RESTATED = 0.95
_IN_NOTE_FORM = 0.6
DOUBTFUL = 0.45
_COPIED = 0.05
_LONGEST_NOTE = 4
_LONGEST_NAME = 2


def guarded(
    credit: Scores, question: str, reference: str, answers: Sequence[str], language: str
) -> Scores:
    """Each answer's credit, clipped to the bounds that its wording sets."""
    asked, expected = Wording.of(question, language), Wording.of(reference, language)
    bounds = [_bounds(asked, expected, Wording.of(answer, language)) for answer in answers]
    least, most = np.transpose(bounds)
    return np.asarray(np.clip(credit, least, most))


def _bounds(asked: Wording, expected: Wording, given: Wording) -> tuple[float, float]:
    """The least and the most credit."""
    if given.spelling == expected.spelling:
        return CERTAIN, CERTAIN
    adds_nothing = given.lemmas <= asked.lemmas and not expected.lemmas <= asked.lemmas
    if adds_nothing and coverage(asked.lemmas, given.lemmas) > 0.8:
        return 0, _COPIED
    if is_notes(expected.text):
        return 0, _LIKELIEST
    ours, theirs = given.figures - asked.figures, expected.figures - asked.figures
    other_figures = ours and theirs and ours.isdisjoint(theirs)
    is_restated = bool(given.lemmas) and given.essence == expected.essence
    same_signs = given.signs == expected.signs
    other_signs = is_restated and not same_signs and len(given.signs) == len(expected.signs)
    differs = (
        other_figures
        or other_signs
        or _other_terms(expected, given)
        or _other_measure(expected, given)
    )
    if differs:
        return 0, DOUBTFUL
    if is_restated and same_signs:
        return _RESTATED, _LIKELIEST
    if _bare_words(asked, expected, given) and not _names_the_items(asked, expected, given):
        return 0, _IN_NOTE_FORM if _is_note(expected, given) else DOUBTFUL
    return 0, _LIKELIEST


def _other_terms(expected: Wording, given: Wording) -> bool:
    """Whether it is the reference's words with other identifiers, or in another order."""
    if len(given.terms) != len(expected.terms) or given.terms == expected.terms:
        return False
    rest = given.lemmas.difference(*(term.split() for term in given.terms))
    return not rest or coverage(rest, expected.lemmas) > 0.8


def _other_measure(expected: Wording, given: Wording) -> bool:
    """Whether it has the reference's number or its unit, but never the two together."""
    ours, theirs = given.measures, expected.measures
    shares_a_part = any(a[0] == b[0] or a[1] == b[1] for a in ours for b in theirs)
    return ours.isdisjoint(theirs) and shares_a_part


def _bare_words(asked: Wording, expected: Wording, given: Wording) -> bool:
    """Whether it lists or jumbles the words of the reference."""
    if len(given.lemmas & expected.lemmas) < 3:
        return False
    is_listed = len(given.items) >= 3 and given.length < 1.5 * len(given.items)
    is_copied = set(given.words) <= set(expected.words)
    lacks_grammar = (
        expected.links >= 2
        and (is_copied or not given.links)
        and given.links / given.length < expected.links / expected.length / 2
    )
    kept_pairs = set(pairwise(given.words)) & set(pairwise(expected.words))
    is_jumbled = is_copied and len(kept_pairs) < given.length / 4
    return (
        (is_listed or lacks_grammar or is_jumbled)
        and coverage(given.lemmas - asked.lemmas, expected.lemmas) > 0.7
        and coverage(key_words(asked, expected), given.lemmas) > 0.4
    )


def _names_the_items(asked: Wording, expected: Wording, given: Wording) -> bool:
    """Whether the reference is itself a list, so that its items are a fair answer."""
    first, *later = expected.parts
    is_list = sum(len(part) <= _LONGEST_NAME for part in later) > len(later) / 2
    if len(later) > 1:
        return is_list
    # Two parts may be two clauses, or a sentence that happens to end in "and" and a word.
    taken = first & given.lemmas - asked.lemmas
    return is_list and len(expected.items) == 1 and len(taken) <= _LONGEST_NAME


def _is_note(expected: Wording, given: Wording) -> bool:
    """A few key words in their order, such as "pumps blood round body", may well be honest."""
    shared = [word for word in given.sequence if word in expected.lemmas]
    in_order = shared == [word for word in expected.sequence if word in given.lemmas]
    return in_order and len(shared) <= _LONGEST_NOTE and len(given.items) == 1
