"""One person's name as different downloads spell it."""

import re
import unicodedata

_MOST_WORDS = 30
_LOCAL_KEY = re.compile(r"(?:[^\W\d]+\W+)?\d{1,4}")


def words_of(name: str) -> list[str]:
    """A name's words, without case, accents or punctuation.

    Moodle's file names lose apostrophes, and Canvas's every mark between words.
    """
    letters = unicodedata.normalize("NFKD", re.sub("[_,]", " ", name.casefold()))
    return re.sub(r"[^\w\s]", "", letters).split()


def spellings(name: str) -> set[str]:
    """A name's words run together, as in Canvas's file names, starting from each in turn."""
    words = words_of(name)
    return {"".join(words[turn:] + words[:turn]) for turn in range(min(len(words), _MOST_WORDS))}


def could_be_one_person(name: str, other: str) -> bool:
    if not set(name.casefold().split()).isdisjoint(other.casefold().split()):
        return True
    shorter, longer = sorted((words_of(name), words_of(other)), key=len)
    # "okaforadaeze" is made of the name that Canvas sorts by, which may differ from the one shown.
    is_within = len(shorter) == 1 < len(longer) and any(
        len(word) > 3 and word in shorter[0] for word in longer
    )
    return is_within or not spellings(name).isdisjoint(spellings(other))


def is_local_key(key: str) -> bool:
    """Whether it is like "17" or "Row 3", which mean something in one file only."""
    return bool(_LOCAL_KEY.fullmatch(key))
