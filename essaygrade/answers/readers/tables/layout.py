"""Which columns belong together: each answer column, and those that describe it.

A file with a row per answer has one such set; a file with a row per student has several.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.tables.columns import STUDENT_ROLES, ColumnRole
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.headers import number_in, question_number


@dataclass
class Columns:
    places: dict[ColumnRole, int] = field(default_factory=dict)

    def cell(self, row: Row, role: ColumnRole) -> str:
        return row.cells[self.places[role]] if role in self.places else ""


@dataclass
class AnswerColumns(Columns):
    header: str = ""


def arrange(
    headers: Sequence[str], roles: Sequence[ColumnRole]
) -> tuple[Columns, list[AnswerColumns]]:
    """The columns that identify the student, and a set for each answer column."""
    places = {role: [n for n, other in enumerate(roles) if other == role] for role in ColumnRole}
    answers = [
        AnswerColumns({ColumnRole.ANSWER: place}, headers[place] or f"Column {place + 1}")
        for place in places.pop(ColumnRole.ANSWER)
    ]
    if not answers:
        listed = ", ".join(f"“{header[:40]}”" for header in headers[:12] if header)
        raise UnreadableFile(
            _(
                "No column holds answers. The headers are %(listed)s. Map a column as “Answer”, "
                "or give the file a header row such as “student, question, answer”."
            )
            % {"listed": listed}
        )
    by_number = defaultdict(list)
    for columns in answers:
        by_number[question_number(columns.header)].append(columns)
    student = Columns()
    del places[ColumnRole.IGNORED]
    for role, candidates in places.items():
        for order, place in enumerate(candidates):
            if role in STUDENT_ROLES:
                owner: Columns = student
            else:
                in_step = order if len(candidates) == len(answers) else None
                number = number_in(headers[place])
                numbered = [] if number is None else by_number[number]
                owner = _owner(answers, numbered, place, in_step)
            if role in owner.places:
                raise UnreadableFile(
                    _(
                        "Both “%(first)s” and “%(second)s” are “%(role)s” columns. Ignore or "
                        "remove one of them."
                    )
                    % {
                        "first": headers[owner.places[role]],
                        "second": headers[place],
                        "role": role.label,
                    }
                )
            owner.places[role] = place
    return student, answers


def _owner(
    answers: list[AnswerColumns], numbered: list[AnswerColumns], place: int, in_step: int | None
) -> AnswerColumns:
    """The answer column with the same number, else the same turn, else the nearest before."""
    if len(numbered) == 1:
        return numbered[0]
    if in_step is not None:
        return answers[in_step]
    before = [columns for columns in answers if columns.places[ColumnRole.ANSWER] < place]
    return before[-1] if before else answers[0]
