"""Answers in which a student says only that they have none."""

import re

from ml.text.words import words

_MOST_WORDS = 8
_PHRASES = (
    r"(?:i (?:\w+ )?)?(?:do|can|did) ?n[o']?t (?:really )?(?:know|remember|understand|study)",
    r"(?:i )?can'?t remember|(?:i have |i've |i got )?no (?:idea|clue|answer)",
    r"(?:i am |i'?m )?(?:not sure|unsure)|i (?:have )?forg[eo]t|idk|dunno|(?:pass|skip|n a)$",
    r"(?:mä |minä )?en (?:tiedä|tiiä|osaa|muista|ymmärrä)|ei (?:mitään )?(?:tietoa|hajua)|emt",
    r"(?:ich )?wei(?:ß|ss) (?:ich |es )?nicht|keine ahnung|(?:jag )?vet (?:inte|ej)|ingen aning",
    r"je (?:ne )?sais pas|aucune idée|no (?:lo )?s[eé]$|ni idea|não sei|non lo so",
    r"(?:ik )?weet (?:ik |het )?niet|geen idee|не знаю|我?不知道|わかりません",
)
_GIVING_UP = re.compile(rf"(?:sorry )?(?:{'|'.join(_PHRASES)})\b")


def is_non_answer(text: str) -> bool:
    """A blank, mere punctuation, or a phrase such as "I don't know"."""
    said = words(text)
    return not said or (len(said) <= _MOST_WORDS and bool(_GIVING_UP.match(" ".join(said))))
