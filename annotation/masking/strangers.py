"""People who are on no roster: known by a title, by "my cousin", or by a first name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Literal

from ml.text.languages import word_lists
from ml.text.name_forms import fold
from ml.text.words import is_known, is_ordinary

_WORD = re.compile(r"[^\W\d_]+(?:(?:-|(?<=[OD])['’])[^\W\d_]+)*")
_TITLE = (
    r"(?:(?:mr|mrs|ms|mx|dr|prof|mme)\.?|miss|professor|doctor|coach|principal|officer|nurse|pastor"
    r"|herra?|rouva|frau|señora?)"
)
_RELATION = (
    r"(?:friend|brother|sister|cousin|aunt|auntie|uncle|grand\w+|granny|mother|father|mum|mom|dad"
    r"|step\w+|son|daughter|niece|nephew|neighbou?r|teacher|tutor|boss|manager|\w+mate|colleague"
    r"|\w+friend|partner|wife|husband|(?:ystävä|kaveri|velje|sisko|serkku|täti|setä|äiti|isä"
    r"|naapuri|opettaja|mummo)\w{0,5}|freund(?:in)?|bruder|schwester|tante|onkel|nachbar(?:in)?"
    r"|lehrer(?:in)?|kompis|bror|syster|kusin)"
)
_INTRODUCING = re.compile(
    rf"\b(?:{_TITLE}|{_RELATION}(?:,|,? (?:is )?(?:named|called))?|named|name is|name's"
    r"|calls? (?:me|him|her)|nimeni on) $",
    re.IGNORECASE,
)
_OPENING = re.compile(r"(?:^|[.!?:\n])[\s\"“‘'(]*$")
_CALENDAR = frozenset(["april", "may", "june", "july", "august", "january", "march", "sunday"])
_MOST_WORDS = 4
_FEWEST_MENTIONS, _SHARE_MENTIONING = 3, 0.05


@dataclass(frozen=True)
class Subjects:
    """The capitalised words that are what a class writes about, such as an author's name."""

    given: frozenset[str] = frozenset()
    """Those of the question."""
    common: frozenset[str] = frozenset()

    @classmethod
    def of(cls, question: str, answers: Iterable[str]) -> "Subjects":
        each = [{word for word in _WORD.findall(one) if word[0].isupper()} for one in answers]
        enough = max(_FEWEST_MENTIONS, _SHARE_MENTIONING * len(each))
        uses = Counter(word for words in each for word in words)
        common = frozenset(word for word, count in uses.items() if count >= enough)
        return cls(frozenset(_WORD.findall(question)), common)


def strangers_in(
    text: str, language: str, subjects: Subjects, *, is_prose: bool
) -> Iterator[tuple[int, int]]:
    function_words, done = word_lists(language).function_words, 0

    def can_be_name(word: str) -> bool:
        is_capitalised = word[0].isupper() and not word.isupper()
        return is_capitalised and word not in subjects.given and word.lower() not in function_words

    words = list(_WORD.finditer(text))
    for place, first in enumerate(words):
        if first.start() < done or not can_be_name(first[0]):
            continue
        run = [first]
        for word in words[place + 1 : place + _MOST_WORDS]:
            if text[run[-1].end() : word.start()] != " " or not can_be_name(word[0]):
                break
            run.append(word)
        before, names = text[max(0, first.start() - 40) : first.start()], [one[0] for one in run]
        is_common = subjects.common.issuperset(names)
        if _INTRODUCING.search(before) or (
            is_prose and not is_common and _is_person(names, before, language)
        ):
            yield first.start(), (done := run[-1].end())


def _is_person(words: list[str], before: str, language: str) -> bool:
    first = words[0]
    if fold(first.partition("-")[0]) not in common_names("first"):
        # Two words that no dictionary has, as in a name from far away.
        return len(words) > 1 and not any(_is_word(one, language) for one in words[:2])
    if len(words) == 1 and first.lower() in _CALENDAR:
        return False
    if language == "de":
        return len(words) > 1 or not is_known(first, language)
    # "Hope is what we need" and "Young People" have no person in them.
    is_doubtful = _OPENING.search(before) or len(words) > 1
    return not (is_doubtful and all(is_ordinary(one.lower(), language) for one in words))


def _is_word(word: str, language: str) -> bool:
    return is_known(word, language) or is_known(word.lower(), language)


@cache
def common_names(part: Literal["first", "last"]) -> frozenset[str]:
    """Folded first or last names of some eighty countries, from Faker's lists."""
    package = import_module("faker.providers.person")
    names: set[str] = set()
    for module in iter_modules(package.__path__):
        provider = import_module(f"{package.__name__}.{module.name}").Provider
        for kind in ("names", "names_female", "names_male"):
            listed = getattr(provider, f"{part}_{kind}", ())
            names.update(() if isinstance(listed, property) else map(fold, listed))
    return frozenset(name for name in names if len(name) > 2)
