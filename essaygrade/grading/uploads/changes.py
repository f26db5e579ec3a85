"""The stored answers that an upload would replace, each beside its new version."""

from dataclasses import dataclass

from essaygrade.answers.models import Answer
from essaygrade.answers.records import AnswerRecord
from essaygrade.grading.decisions.marks import current_marks
from essaygrade.grading.models import Mark
from essaygrade.grading.uploads.differences import Differences, differences
from essaygrade.grading.uploads.importing import ChangedAnswers

# The preview is made again with every choice, and comparing essays takes time.
_MOST_SHOWN = 50


@dataclass(frozen=True)
class Change:
    record: AnswerRecord
    answer: Answer
    mark: Mark | None
    texts: Differences


@dataclass(frozen=True)
class Changes:
    shown: list[Change]
    """The graded ones first."""
    more: int

    @classmethod
    def of(cls, answers: ChangedAnswers) -> "Changes":
        first = {answer for _record, answer in answers.graded}
        changed = sorted(answers.replaceable, key=lambda one: one[1] not in first)
        marks = current_marks(answer.pk for _record, answer in changed[:_MOST_SHOWN])
        shown = [
            Change(record, answer, marks.get(answer.pk), differences(answer.text, record.text))
            for record, answer in changed[:_MOST_SHOWN]
        ]
        return cls(shown, len(changed) - len(shown))
