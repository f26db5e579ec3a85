"""Limits on the credit of answers that likeness misjudges.

They are too rare in the training data for any predictor to learn.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ml.encoders.base import Scores
from ml.short_answers.wording import Wording, coverage, key_words

CERTAIN = 0.99
"""The credit of the reference itself, and of nothing else."""
_LIKELIEST = 0.98
_RESTATED = 0.95
_DOUBTFUL = 0.45
_COPIED = 0.05


def guarded(
    credit: Scores, question: str, reference: str, answers: Sequence[str], language: str
) -> Scores:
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
    ours, theirs = given.figures - asked.figures, expected.figures - asked.figures
    other_figures = ours and theirs and ours.isdisjoint(theirs)
    same_words = coverage(given.lemmas - asked.lemmas, expected.lemmas) > 0.8
    opposite = same_words and given.negated != expected.negated
    differs = (
        other_figures
        or opposite
        or _other_terms(expected, given)
        or _other_measure(expected, given)
        or _bare_words(asked, expected, given)
    )
    if differs:
        return 0, _DOUBTFUL
    return _RESTATED if given.lemmas and given.essence == expected.essence else 0, _LIKELIEST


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
    """Whether it lists or jumbles the words of a reference that is a sentence, not a list."""
    if expected.is_enumeration or len(given.lemmas & expected.lemmas) < 3:
        return False
    is_listed = len(given.items) >= 3 and given.length < 1.5 * len(given.items)
    lacks_grammar = expected.links >= 2 and (
        given.links / given.length < expected.links / expected.length / 2
    )
    kept_pairs = set(pairwise(given.words)) & set(pairwise(expected.words))
    is_jumbled = set(given.words) <= set(expected.words) and len(kept_pairs) < given.length / 4
    return (
        (is_listed or lacks_grammar or is_jumbled)
        and coverage(given.lemmas - asked.lemmas, expected.lemmas) > 0.7
        and coverage(key_words(asked, expected), given.lemmas) > 0.4
    )
