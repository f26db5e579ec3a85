"""Which answers are the same, nearly the same, or kept apart by a detail. No vectors are used."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

from ml.encoders.base import Numbers
from ml.text.details import denied_and_affirmed, details, is_mixed_case, spelling, symbols
from ml.text.languages import word_lists
from ml.text.words import content_lemmas, fold, is_known, lemma, words

BLANK = -1
"""The kind of an answer with nothing in it."""

_SHORTEST_CORRECTED = 4
_LONGEST_CORRECTED = 30
# A subject's own term is in no dictionary. It is a spelling to trust if it is this much commoner.
_TERM_ODDS = 5


def numbered(keys: Iterable[Hashable]) -> Numbers:
    """Equal keys get equal numbers, from 0 in order of appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def twins_of(texts: Sequence[str], language: str) -> Numbers:
    return numbered(spelling(text, language) for text in texts)


def kinds_of(texts: Sequence[str], language: str) -> Numbers:
    """Answers that differ in a negation, number, unit or identifier are of different kinds."""
    found = [details(text, language) for text in texts]
    denials = _reversed_denials({n: texts[n] for n, one in enumerate(found) if one[0]}, language)
    cased = _contested_symbols(texts, language)
    kinds = numbered((one, denials.get(row), cased[row]) for row, one in enumerate(found))
    return np.where([bool(fold(text)) for text in texts], kinds, BLANK)


def near_twins_of(texts: Sequence[str], kinds: Numbers, language: str) -> Numbers:
    """Answers that differ only in typos, word endings, filler words, or which part comes first.

    Any other change of order can reverse the claim: "the rock scratches the penny".
    """
    fillers = word_lists(language).fillers
    worded = [words(text) for text in texts]
    corrections = _corrections(Counter(word for text in worded for word in text), language)

    def outline(text: str, tokens: list[str]) -> Hashable:
        spelt = (corrections.get(word, word) for word in tokens)
        kept = [lemma(word, language) for word in spelt if word not in fillers]
        if len(kept) <= 2:
            return tuple(kept) or fold(text)
        least = min(kept)
        return min(tuple(kept[n:] + kept[:n]) for n, word in enumerate(kept) if word == least)

    return numbered(zip(kinds.tolist(), map(outline, texts, worded), strict=True))


def _contested_symbols(texts: Sequence[str], language: str) -> list[tuple[str, ...]]:
    """Each answer's symbols that classmates write in another case, as with AA, Aa and aa.

    "DNA" and "dna" are taken to be the same, and so are the labels "B" and "b".
    """
    found = [symbols(text, language) for text in texts]
    casings = defaultdict(set)
    for symbol in (symbol for some in found for symbol in some):
        casings[symbol.lower()].add(symbol)
    contested = {
        folded
        for folded, forms in casings.items()
        if len(forms) > 1 and (len(folded) == 2 or any(map(is_mixed_case, forms)))
    }
    return [tuple(one for one in some if one.lower() in contested) for some in found]


def _reversed_denials(negated: Mapping[int, str], language: str) -> dict[int, str]:
    """What an answer denies, where a classmate has the same claims the other way round.

    Parting all answers by what they deny would leave few negated ones together.
    """
    claims = {row: denied_and_affirmed(text, language) for row, text in negated.items()}
    lemmas = {row: frozenset(content_lemmas(text, language)) for row, text in negated.items()}
    denied_with = defaultdict(set)
    for row, (denied, _) in claims.items():
        denied_with[lemmas[row]].add(denied)
    contrasts = {claim for claim in claims.values() if all(claim)}
    return {
        row: denied
        for row, (denied, affirmed) in claims.items()
        if (affirmed, denied) in contrasts or len(denied_with[lemmas[row]]) > 1
    }


def _corrections(uses: Counter[str], language: str) -> dict[str, str]:
    """For each word in no dictionary, the class's commonest word that is one slip away."""
    sharing = defaultdict(list)
    for word in uses:
        if word.isalpha() and _SHORTEST_CORRECTED <= len(word) <= _LONGEST_CORRECTED:
            for shorter in {word, *(word[:n] + word[n + 1 :] for n in range(1, len(word)))}:
                sharing[shorter].append(word)
    corrections: dict[str, str] = {}
    for alike in sharing.values():
        for typo in (word for word in alike if len(alike) > 1 and not is_known(word, language)):
            for word in alike:
                is_trusted = is_known(word, language) or uses[word] >= _TERM_ODDS * uses[typo]
                if is_trusted and uses[word] > uses[corrections.get(typo, "")]:
                    corrections[typo] = word
    return corrections
