"""The role that each column plays, and a first guess at it."""

import re
from collections.abc import Sequence

from django.db import models
from django.utils.translation import gettext_lazy as _

from essaygrade.answers.readers.tables.headers import (
    Meaning,
    asks_something,
    meaning_of,
    number_in,
    reads_as_question,
)
from essaygrade.answers.readers.tables.identity import identity_asked, identity_shown


class ColumnRole(models.TextChoices):
    IGNORED = "ignored", _("Ignore")
    ANSWER = "answer", _("Answer")
    STUDENT_ID = "student_id", _("Student ID")
    NAME = "name", _("Student name")
    FIRST_NAME = "first_name", _("First name")
    LAST_NAME = "last_name", _("Last name")
    EMAIL = "email", _("Email")
    QUESTION_ID = "question_id", _("Question ID")
    QUESTION = "question", _("Question text")
    REFERENCE = "reference", _("Reference answer")
    MAX_POINTS = "max_points", _("Maximum points")
    POINTS = "points", _("Points already given")
    FEEDBACK = "feedback", _("Feedback already given")


STUDENT_ROLES = (
    ColumnRole.STUDENT_ID,
    ColumnRole.NAME,
    ColumnRole.FIRST_NAME,
    ColumnRole.LAST_NAME,
    ColumnRole.EMAIL,
)
_NUMBER = re.compile(r"[-+\d.,:/% ]*")


def guess_roles(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> list[ColumnRole]:
    """A role per column. Grades are never guessed: the instructor must map them."""
    meanings = [meaning_of(header) for header in headers]
    is_name_asked = _find_identities_asked(meanings, headers)
    roles = list(map(role_for, meanings))
    columns = [[row[place] for row in rows] for place in range(len(headers))]
    # Without one known header, the first row may be a student's or the file something else.
    if any(role != ColumnRole.IGNORED for role in roles) or any(
        meaning in (Meaning.STUDENT, Meaning.ROW_ID) or asks_something(header)
        for header, meaning in zip(headers, meanings, strict=True)
    ):
        _find_answers(roles, meanings, headers, columns)
    _find_students(roles, meanings, columns)
    if is_name_asked:
        pair_names(roles)
    if set(roles).isdisjoint(STUDENT_ROLES):
        _find_identity_shown(roles, meanings, headers, columns)
    return roles


def role_for(meaning: Meaning | None) -> ColumnRole:
    is_role = meaning and meaning.name in ColumnRole.names
    return ColumnRole[meaning.name] if meaning and is_role else ColumnRole.IGNORED


def pair_names(roles: list[ColumnRole]) -> None:
    """Beside "Prénom", "Nom" is the last name, and beside "Apellidos", "Nombre" is the first."""
    lacking = {ColumnRole.FIRST_NAME, ColumnRole.LAST_NAME} - set(roles)
    if len(lacking) == 1 and ColumnRole.NAME in roles:
        roles[roles.index(ColumnRole.NAME)] = lacking.pop()


def _find_identities_asked(meanings: list[Meaning | None], headers: Sequence[str]) -> bool:
    """Fill in what "Your name?" and the like mean, and say whether a name was among them.

    Where another column already says that, it may be a question in a language test.
    """
    known = {Meaning.NAME if one == Meaning.STUDENT else one for one in meanings}
    found: set[Meaning] = set()
    for place, header in enumerate(headers):
        asked = None if meanings[place] else identity_asked(header)
        if asked and (asked == Meaning.OTHER or asked not in known | found):
            meanings[place] = asked
            found.add(asked)
    return not found.isdisjoint({Meaning.NAME, Meaning.FIRST_NAME, Meaning.LAST_NAME})


def _find_identity_shown(
    roles: list[ColumnRole],
    meanings: list[Meaning | None],
    headers: Sequence[str],
    columns: list[list[str]],
) -> None:
    """With nothing else to go by, the first unknown column may plainly hold the students."""
    place = next((n for n, header in enumerate(headers) if header and not meanings[n]), None)
    is_before_answers = place is not None and ColumnRole.ANSWER in roles[place + 1 :]
    if place is not None and is_before_answers:
        shown = identity_shown(headers[place], columns[place])
        roles[place] = role_for(shown) if shown else roles[place]


def _find_answers(
    roles: list[ColumnRole],
    meanings: list[Meaning | None],
    headers: Sequence[str],
    columns: list[list[str]],
) -> None:
    """Mark the columns that are headed by their question rather than by "Answer"."""
    answered = {
        number_in(header)
        for header, role in zip(headers, roles, strict=True)
        if role == ColumnRole.ANSWER
    }
    for place, header in enumerate(headers):
        # "Question 2" holds the question if there is a "Response 2", and else the answers.
        if roles[place] == ColumnRole.QUESTION and number_in(header) not in {None, *answered}:
            roles[place] = ColumnRole.ANSWER
    row_per_answer = ColumnRole.QUESTION in roles or ColumnRole.QUESTION_ID in roles
    if answered and row_per_answer:
        return
    unknown = [place for place, header in enumerate(headers) if header and not meanings[place]]
    found = [place for place in unknown if reads_as_question(headers[place])]
    if not found and not answered:
        found = [place for place in unknown if not all(map(_NUMBER.fullmatch, columns[place]))]
    for place in found:
        roles[place] = ColumnRole.ANSWER


def _find_students(
    roles: list[ColumnRole], meanings: list[Meaning | None], columns: list[list[str]]
) -> None:
    """Keep the best column for each part of a student's identity."""
    if Meaning.STUDENT in meanings:
        is_name = ColumnRole.STUDENT_ID in roles or Meaning.ROW_ID in meanings
        role = (
            ColumnRole.NAME if is_name and ColumnRole.NAME not in roles else ColumnRole.STUDENT_ID
        )
        if role not in roles:
            roles[meanings.index(Meaning.STUDENT)] = role

    if Meaning.ROW_ID in meanings and ColumnRole.STUDENT_ID not in roles:
        place = meanings.index(Meaning.ROW_ID)
        people = [columns[other] for other, role in enumerate(roles) if role in STUDENT_ROLES]
        asked = [
            columns[other]
            for other, role in enumerate(roles)
            if role in (ColumnRole.QUESTION, ColumnRole.QUESTION_ID)
        ]
        several_questions = any(len(set(column)) > 1 for column in asked)
        numbers_rows = len(set(columns[place])) == len(columns[place]) and several_questions
        if not (people and numbers_rows):
            roles[place] = ColumnRole.STUDENT_ID

    for role in STUDENT_ROLES:
        places = [place for place, other in enumerate(roles) if other == role]
        fullest = max(places, key=lambda place: sum(map(bool, columns[place])), default=None)
        for place in places:
            if place != fullest:
                roles[place] = ColumnRole.IGNORED
