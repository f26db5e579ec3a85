"""Passages as graders see them: in their context, and as they stand with an argument."""

from dataclasses import dataclass

from essaygrade.answers.models import Answer
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.models import Argument
from ml.arguments.matching import SUGGESTED

_CONTEXT = 70


@dataclass(frozen=True)
class Quote:
    """A passage with its text and some context on either side."""

    answer: Answer
    passage: Passage

    @property
    def text(self) -> str:
        return self.answer.text[self.passage.start : self.passage.end]

    @property
    def before(self) -> str:
        text = self.answer.text[: self.passage.start]
        return text if len(text) <= _CONTEXT else "…" + text[-_CONTEXT:].partition(" ")[2]

    @property
    def after(self) -> str:
        text = self.answer.text[self.passage.end :]
        return text if len(text) <= _CONTEXT else text[:_CONTEXT].rpartition(" ")[0] + "…"


@dataclass(frozen=True)
class Match:
    """How one passage stands with one argument."""

    argument: Argument
    quote: Quote
    present: bool | None
    score: float = 0
    is_accepted: bool = False

    @property
    def state(self) -> str:
        if self.present is None:
            return "suggested" if self.score > SUGGESTED else "unlikely"
        return "accepted" if self.is_accepted else "confirmed" if self.present else "rejected"

    @property
    def is_open(self) -> bool:
        """Whether no person has judged it."""
        return self.present is None or self.is_accepted
