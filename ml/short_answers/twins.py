"""Which answers are the same, nearly the same, or kept apart by a detail. No vectors are used."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from ml.encoders.base import Numbers
from ml.text.details import details, is_mixed_case, is_symbol, spelling
from ml.text.words import fold, retyped, tokens

BLANK = -1
"""The kind of an answer with nothing in it."""
MOST_COMPARED = 10_000
"""Characters. A longer answer is a kind of its own, and only its start is looked into."""


def numbered(keys: Iterable[Hashable]) -> Numbers:
    """Equal keys get equal numbers, from 0 in order of appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def twins_of(texts: Sequence[str], language: str) -> Numbers:
    """A number per text, equal for texts that differ only in how they were typed."""
    spellings = {text: spelling(text, language) for text in set(texts)}
    return numbered(spellings[text] for text in texts)


def kinds_of(texts: Sequence[str], language: str) -> Numbers:
    """A number per text, which differs with any negation, number, unit, sign or identifier."""
    found = (details(text, language) if len(text) <= MOST_COMPARED else text for text in texts)
    kinds = numbered(zip(found, _contested_symbols(texts, language), strict=True))
    return np.where([bool(fold(text)) for text in texts], kinds, BLANK)


def _contested_symbols(texts: Sequence[str], language: str) -> list[tuple[str, ...]]:
    """Each answer's symbols that classmates write in another case, as with AA, Aa and aa.

    "DNA" and "dna" are taken to be the same, and so are the labels "B" and "b".
    """
    found = [tokens(retyped(text[:MOST_COMPARED], language)) for text in texts]
    casings = defaultdict(set)
    for token in set().union(*found):
        casings[token.lower()].add(token)
    contested = set()
    for folded, forms in casings.items():
        symbols = {form for form in forms if len(forms) > 1 and is_symbol(form, language)}
        if len(folded) == 2 or any(map(is_mixed_case, symbols)):
            contested |= symbols
    return [tuple(token for token in some if token in contested) for some in found]
