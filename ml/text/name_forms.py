"""Recognising a name in its other spellings and its Finnish case forms."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_CASES = ("", *"n a t ta lla lle lta ssa sta ksi na an en in on un ten ni".split())  # noqa: SIM905
_CLITICS = ("", "kin", "kaan", "han", "ko", "pa")
_ENDINGS = frozenset(case + clitic for case in _CASES for clitic in _CLITICS) - {""}
_LONGEST_ENDING = max(map(len, _ENDINGS))
_SHORTEST_STEM = 3
# Consonant gradation: Pekka and Pekan, Ranta and Rannan, Mäki and Mäen.
_WEAK = {"kk": "k", "pp": "p", "tt": "t", "nt": "nn", "nk": "ng", "mp": "mm", "lt": "ll"}
_WEAK |= {"rt": "rr", "t": "d", "p": "v", "k": ""}
_WITHOUT_DOTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})


@lru_cache(maxsize=50_000)
def fold(word: str) -> str:
    """The text without letter case or accents."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", word.casefold())))


def spellings(word: str) -> set[str]:
    """A name's folded spellings: Mäkelä is also written Makela and Maekelae."""
    return {fold(word), fold(unicodedata.normalize("NFC", word.lower()).translate(_WITHOUT_DOTS))}


class Inflections:
    """Finds inflections of folded names. A class in any language can have Finnish writers."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._stems = {stem: name for name in sorted(self._names) for stem in _stems(name)}
        self._found: dict[str, str] = {}

    def base(self, word: str) -> str:
        """The name that the word is a form of, or else the word, folded."""
        if word not in self._found:
            self._found[word] = self._base(fold(word))
        return self._found[word]

    def _base(self, word: str) -> str:
        if word in self._names:
            return word
        if word.endswith("s") and len(word) > _SHORTEST_STEM and word[:-1] in self._names:
            return word[:-1]
        for cut in range(max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word)):
            if word[:cut] in self._stems and word[cut:] in _ENDINGS:
                return self._stems[word[:cut]]
        return word


def _stems(name: str) -> set[str]:
    stems = {name, f"{name}i", re.sub("nen$", "se", name), re.sub("nen$", "s", name)}
    if name.endswith("s"):
        # Markus and Markuksen; Kangas and Kankaan.
        strong = (re.sub(f"{weak}(?=.s$)", one, name) for one, weak in _WEAK.items() if weak)
        stems |= {f"{name[:-1]}kse", *(one[:-1] + one[-2] for one in strong)}
    for strong_grade, weak in _WEAK.items():
        stems.add(re.sub(f"{strong_grade}(?=[aeiouy]$)", weak, name))
    return stems | {re.sub("i$", "e", stem) for stem in stems}
