"""Keeping the attempts that count, out of those in a set of files."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.repeats import Repeats
from essaygrade.answers.records import AnswerRecord
from essaygrade.core.wording import first_few

_Attempt = list[AnswerRecord]


class SeveralAttempts(UnreadableFile):
    """The files can be read once a rule for attempts is chosen."""


def counting_attempts(
    answers: Sequence[AnswerRecord], repeats: Repeats
) -> tuple[list[AnswerRecord], list[str]]:
    """The answers that can count, with each student's attempts numbered from 1, and warnings."""
    by_student: dict[str, dict[int, _Attempt]] = defaultdict(lambda: defaultdict(list))
    for answer in answers:
        by_student[answer.student.key][answer.attempt].append(answer)
    kept, left_out = [], []
    for theirs in by_student.values():
        attempts = [theirs[order] for order in sorted(theirs)]
        counted = attempts
        if not repeats.keeps_all:
            counted = [repeats.choose(attempts, _written_in, _several_attempts)]
        for number, attempt in enumerate(counted, 1):
            kept += [replace(answer, attempt=number) for answer in attempt]
        if set(map(_written_in, attempts)) - {frozenset(), *map(_written_in, counted)}:
            student = attempts[0][0].student
            left_out.append(student.name or student.key)
    warning = _("One attempt counts, and the others are left out, for: %(students)s.")
    return kept, [warning % {"students": first_few(left_out)}] if left_out else []


def _several_attempts(attempts: Sequence[_Attempt]) -> SeveralAttempts:
    student = attempts[0][0].student
    return SeveralAttempts(
        _(
            "%(student)s has several attempts. Choose whether the first, the last, the "
            "highest or their average counts."
        )
        % {"student": student.name or student.key}
    )


def _written_in(attempt: _Attempt) -> frozenset[tuple[str, ...]]:
    return frozenset(
        (answer.question_key, answer.text, *(one.digest for one in answer.documents if one.problem))
        for answer in attempt
        if not answer.is_blank
    )
