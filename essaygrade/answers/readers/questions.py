"""Gathering what a file's rows say about each question, to prefill its settings."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from statistics import median

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from essaygrade.answers.records import AnswerRecord, Kind, QuestionRecord
from essaygrade.core.wording import grouped

REFERENCE_SEPARATOR = "|||"
# An assignment's one question, whichever file or system its answers come from.
SUBMISSION_KEY, SUBMISSION_LABEL = "submission", "Submission"

# Median words per answer. Short answers with a reference can run to a paragraph.
_ESSAY_WORDS = 35
_ESSAY_WORDS_WITH_REFERENCE = 150
_DEFAULT_POINTS = {Kind.SHORT: Decimal(1), Kind.ESSAY: Decimal(10)}


def stable_key(text: str) -> str:
    """The same for two spellings that differ in case or spacing, and short enough to index."""
    key = " ".join(text.casefold().split())
    return key if len(key) <= 200 else f"{key[:150]}…{hashlib.sha256(key.encode()).hexdigest()}"


def split_references(text: str) -> list[str]:
    return [part.strip() for part in text.split(REFERENCE_SEPARATOR) if part.strip()]


@dataclass
class QuestionDraft:
    key: str
    name: str
    label: str
    text: str = ""
    max_points: Decimal | None = None
    references: dict[str, None] = field(default_factory=dict)
    answers: dict[Hashable, AnswerRecord] = field(default_factory=dict)
    is_choice: bool = False

    def finish(self, kind: Kind | None) -> QuestionRecord:
        answers = self.answers.values()
        words = median([len(answer.text.split()) for answer in answers if answer.text] or [0])
        essay_words = _ESSAY_WORDS_WITH_REFERENCE if self.references else _ESSAY_WORDS
        is_all_scans = not words and any(answer.documents for answer in answers)
        kind = kind or (Kind.ESSAY if words >= essay_words or is_all_scans else Kind.SHORT)
        most_given = max([Decimal(0), *(answer.points for answer in answers if answer.points)])
        max_points = self.max_points or most_given or _DEFAULT_POINTS[kind]
        return QuestionRecord(
            self.key,
            self.label,
            self.text,
            kind,
            max_points,
            tuple(self.references),
            self.name,
            self.text,
            self.is_choice,
            is_max_guessed=not self.max_points,
        )


def doubts_about(drafts: Sequence[QuestionDraft], *, is_drawn: bool = False) -> list[str]:
    """What the instructor should check, because it changes what a total is out of."""
    doubts = []
    for draft in drafts:
        if draft.max_points == 0:
            doubts.append(
                _("%(question)s is worth no points. Skip it, or set its maximum.")
                % {"question": draft.label}
            )
        elif draft.max_points is None and any(one.points for one in draft.answers.values()):
            doubts.append(
                _("%(question)s's maximum is taken from its best mark. Check it.")
                % {"question": draft.label}
            )
    answers = [answer for draft in drafts for answer in draft.answers.values()]
    answered = Counter((one.student.key, one.attempt) for one in answers)
    partial = len({student for (student, _n), count in answered.items() if count < len(drafts)})
    count, total = grouped(partial), grouped(len({one.student.key for one in answers}))
    if partial and is_drawn:
        doubts.append(
            ngettext(
                "%(count)s of %(total)s students did not draw every question. Each total is out "
                "of the questions that the student was asked.",
                "%(count)s of %(total)s students did not draw every question. Each total is out "
                "of the questions that the student was asked.",
                partial,
            )
            % {"count": count, "total": total}
        )
    elif partial:
        doubts.append(
            ngettext(
                "%(count)s of %(total)s students lack a row for some question. It counts as not "
                "asked, and their totals are out of less; an empty answer counts as blank.",
                "%(count)s of %(total)s students lack a row for some question. It counts as not "
                "asked, and their totals are out of less; an empty answer counts as blank.",
                partial,
            )
            % {"count": count, "total": total}
        )
    return doubts
