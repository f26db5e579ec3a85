"""Hiding the name that a student wrote in their own answer, while names are hidden."""

import re
from collections import defaultdict

from essaygrade.answers.models import Answer, Question
from ml.text.languages import DEFAULT_LANGUAGE
from ml.text.names import KnownNames
from ml.text.words import is_ordinary

_HIDDEN = "•"
_OPENING = re.compile(r"(?:^|[.!?]\s+)$")
_FIELDS = [
    *(f"student__{name}" for name in ("name", "key", "email")),
    *(f"student__people__{name}" for name in ("name", "email")),
]


class OwnNames:
    """Hides authors' names in their answers.

    For one request. It loads a question's authors when one of its answers is first shown.
    """

    def __init__(self) -> None:
        self._authors: defaultdict[int, list[list[str]]] = defaultdict(list)
        self._asked: dict[int, tuple[str, str]] = {}
        self._names: dict[int, KnownNames] = {}

    def hidden_in(self, text: str, answer_id: int) -> str:
        """All or part of an answer, with its author's name hidden.

        It keeps its length, since offsets count on it.
        """
        if answer_id not in self._asked:
            self._load(answer_id)
        asked, language = self._asked.get(answer_id, ("", DEFAULT_LANGUAGE))
        labels = [label for row in self._authors[answer_id] for label in row if label]
        emails = [label for label in labels if "@" in label]
        if answer_id not in self._names:
            self._names[answer_id] = KnownNames({*labels} - {*emails}, emails, language)
        known = self._names[answer_id]
        spans = [
            *known.numbers_in(text),
            *(one.span() for it in emails for one in re.finditer(re.escape(it), text, re.I)),
            *(one for one in known.names_in(text) if not _is_content(text, *one, asked, language)),
        ]
        letters = list(text)
        for start, end in spans:
            letters[start:end] = re.sub(r"\S", _HIDDEN, text[start:end])
        return "".join(letters)

    def _load(self, answer_id: int) -> None:
        question = Question.objects.filter(answers=answer_id)
        columns = question.values_list("pk", "text", "references", "analysis__language")
        for pk, text, references, language in columns:
            asked = " ".join([text, *references]).casefold(), language or DEFAULT_LANGUAGE
            answers = Answer.objects.filter(question=pk).order_by()
            for answer, *labels in answers.values_list("pk", *_FIELDS):
                self._authors[answer].append(labels)
                self._asked[answer] = asked


def _is_content(text: str, start: int, end: int, asked: str, language: str) -> bool:
    """A student named Newton or Brown must still be able to give that as the answer."""
    word = text[start:end]
    if re.search(rf"\b{re.escape(word.casefold())}\b", asked):
        return True
    is_signature = start > 0 and not text[end:].strip(" .!\n")
    opens = _OPENING.search(text[max(0, start - 5) : start])
    return bool(opens) and not is_signature and is_ordinary(word.lower(), language)
