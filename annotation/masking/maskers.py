"""What is masked in a text."""

import re
from collections.abc import Iterable, Iterator

from annotation.masking.contacts import contacts_in
from annotation.masking.listed import Listed
from annotation.masking.replacing import EMAIL, NAME, NUMBER, Found, Replacer, merged
from annotation.masking.strangers import Subjects, strangers_in
from ml.text.names import KnownNames

_EMAIL = re.compile(
    r"(?<![\w.+'-])[\w.+'-]+(?:@[\w-]+(?:\.[\w-]+)+| [(\[]?at[)\]]? [\w-]+(?: dot \w{2,6}\b)+)"
)
# An LMS's roster has no student numbers, so they are also known by their looks.
_LONG_NUMBER = re.compile(r"(?<!\w)(?<!\d[.,])[A-Za-z]{0,3}\d{6,12}(?<!000)[A-Za-z]?(?![.,]?\d|\w)")
_INTRODUCED_NUMBER = re.compile(
    r"\b(?:student (?:number|no\.?|id)|opiskelijanumero[^\W\d]{0,6}|op\.? ?nro|matrikelnummer"
    r"|studentnummer)(?: is| on| ist| är)?[\s:#]{0,20}(\w{0,20}\d[\w/-]*)",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[^\W_]+")
_MASK_OR_TOKEN = re.compile(r"\[[a-z]+\]|([^\W_]+)")


class Masker(Replacer):
    """Masks a course's people in a text.

    `names` and `identifiers` are the roster's, and `listed` is what the instructor has added. With
    `subjects`, it also looks for contact details and people that none of those has. With
    `is_prose`, a long number is a student's and a first name is a person. In a short answer either
    may be the answer.
    """

    def __init__(
        self,
        names: Iterable[str],
        identifiers: Iterable[str],
        language: str,
        *,
        listed: Iterable[str] = (),
        subjects: Subjects | None = None,
        is_prose: bool = True,
    ) -> None:
        self._listed = Listed(listed, language)
        self._known = KnownNames([*names, *self._listed.names], identifiers, language)
        self._language, self._subjects, self._is_prose = language, subjects, is_prose

    def find(self, text: str) -> Iterator[Found]:
        yield from ((*one.span(), EMAIL) for one in _EMAIL.finditer(text))
        yield from self._detect(text)
        yield from self._listed.find(text)
        if self._is_prose:
            yield from ((*one.span(), NUMBER) for one in _LONG_NUMBER.finditer(text))
        yield from ((*one.span(1), NUMBER) for one in _INTRODUCED_NUMBER.finditer(text))
        yield from ((*span, NUMBER) for span in self._known.numbers_in(text))
        yield from ((*span, NAME) for span in self._known.names_in(text))

    def detected(self, text: str) -> list[tuple[str, str]]:
        """What it finds by pattern alone, each with its mask, for the instructor to check."""
        found = [(text[start:end], mask) for start, end, mask in merged(text, self._detect(text))]
        return [(what, mask) for what, mask in found if what != mask]

    def _detect(self, text: str) -> Iterator[Found]:
        if self._subjects is not None:
            yield from contacts_in(text, self._language, is_prose=self._is_prose)
            people = strangers_in(text, self._language, self._subjects, is_prose=self._is_prose)
            yield from ((*span, NAME) for span in people)


class OnlyWordsOf(Replacer):
    """Masks every word in an outsider's copy of an essay that the masked essay lacks.

    Masking the copy by the roster would tell its sender which of their words are on that.
    """

    def __init__(self, masked: str) -> None:
        self._allowed = set(_TOKEN.findall(masked))

    def find(self, text: str) -> Iterator[Found]:
        for one in _MASK_OR_TOKEN.finditer(text):
            if one[1] and one[1] not in self._allowed:
                yield *one.span(), NUMBER if one[1].isdigit() else NAME
