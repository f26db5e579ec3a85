"""Where in an answer a decision points."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.utils.translation import gettext as _

from essaygrade.analysis.stored import StoredSentences
from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.grading.decisions.scope import require_in_scope
from essaygrade.grading.models import AboutPassage


class Passage(NamedTuple):
    """A stretch of one answer version, in code points."""

    answer_id: int
    start: int
    end: int

    def __str__(self) -> str:
        return f"{self.answer_id}-{self.start}-{self.end}"

    @classmethod
    def of(cls, row: AboutPassage) -> "Passage":
        return cls(row.answer_id, row.start, row.end)

    @classmethod
    def at(cls, stored: StoredSentences, row: int) -> "Passage":
        return cls(int(stored.answer_ids[row]), int(stored.starts[row]), int(stored.ends[row]))

    @classmethod
    def somewhere_in(cls, answer_id: int) -> "Passage":
        """The empty passage that stands for an argument found in an essay without a place."""
        return cls(answer_id, 0, 0)

    def overlaps(self, other: "Passage") -> bool:
        return self == other or (
            self.answer_id == other.answer_id and self.start < other.end and other.start < self.end
        )


def require_current_answers(question: Question, answer_ids: Iterable[int]) -> None:
    wanted = set(answer_ids)
    require_in_scope(question, wanted)
    if wanted and question.current_answers().filter(pk__in=wanted).count() != len(wanted):
        raise _replaced()


def require_passages(question: Question, passages: Collection[Passage]) -> None:
    answer_ids = {passage.answer_id for passage in passages}
    require_in_scope(question, answer_ids)
    answers = question.current_answers().filter(pk__in=answer_ids).order_by()
    texts = dict(answers.values_list("pk", "text"))
    if texts.keys() != answer_ids:
        raise _replaced()
    located = (one for one in passages if one != Passage.somewhere_in(one.answer_id))
    if not all(0 <= start < end <= len(texts[answer_id]) for answer_id, start, end in located):
        raise Refused(_("That passage is not part of its essay."))


def _replaced() -> Refused:
    return Refused(_("An answer here has been replaced by a newer one. Reload the page."))
