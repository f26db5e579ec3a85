"""What online forms share: a row each time one is sent, and names asked for as questions."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from urllib.parse import unquote

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers.tables.cells import Written
from essaygrade.answers.readers.tables.columns import (
    STUDENT_ROLES,
    ColumnRole,
    pair_names,
    role_for,
)
from essaygrade.answers.readers.tables.common.plain import TableFormat
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.headers import Meaning, meaning_of, narrowed, number_in
from essaygrade.answers.readers.tables.identity import EMAIL, identity_asked, identity_shown
from essaygrade.answers.readers.tables.layout import AnswerColumns, Columns
from essaygrade.answers.readers.tables.resaved import whole_numbers
from essaygrade.answers.readers.tables.times import is_date
from essaygrade.answers.records import DocumentRecord, StudentRecord

_DRIVES = r"(?:drive|docs)\.google\.com|[\w-]+\.sharepoint\.\w+|1drv\.ms|onedrive\.live\.com"
_UPLOAD = re.compile(rf"https://(?:{_DRIVES})/(?:\S+|[^\n]+\.\w{{2,5}})")
_BETWEEN_LINKS = re.compile(r"(?<=[\s;,])(?=https://)")
_ONLY_LINKED = gettext_noop("The form only links to this file. Open it from the form's responses.")
_OF_OTHER_TABLES = {
    ColumnRole.QUESTION,
    ColumnRole.QUESTION_ID,
    ColumnRole.REFERENCE,
    ColumnRole.MAX_POINTS,
}
_NAMES = (ColumnRole.NAME, ColumnRole.FIRST_NAME, ColumnRole.LAST_NAME)
_ASKED_FIRST = 3


class Form(TableFormat):
    has_attempts = True

    @property
    def account(self) -> dict[ColumnRole, int]:
        """The columns in which the form itself says who was signed in."""
        raise NotImplementedError

    @property
    def asked(self) -> list[int]:
        """The columns that the student filled in."""
        raise NotImplementedError

    def carries_points(self, place: int) -> bool | None:
        """Whether a question counts towards the score, if the file says."""
        raise NotImplementedError

    def matching(self, pattern: re.Pattern[str]) -> dict[int, re.Match[str]]:
        """By column, the headers that fit a pattern."""
        found = {place: pattern.fullmatch(narrowed(self.headers[place])) for place in self.filled}
        return {place: one for place, one in found.items() if one}

    def roles(self) -> list[ColumnRole]:
        return list(self._roles)

    def warnings(self) -> list[str]:
        left_out = [self.headers[p] for p in self.asked if self._roles[p] == ColumnRole.IGNORED]
        if not left_out:
            return []
        return [_("Not taken for questions: %(headers)s.") % {"headers": ", ".join(left_out)}]

    def students(self, columns: Columns, rows: Sequence[Row]) -> list[StudentRecord | None]:
        found = super().students(columns, [self._signed(columns, row) for row in rows])
        # Leaving an optional name empty must not make the whole file unreadable.
        return [
            student or StudentRecord(f"Row {ordinal}") for ordinal, student in enumerate(found, 1)
        ]

    def remark(self, row: Row) -> str:
        places = [place for place, role in enumerate(self._roles) if role in STUDENT_ROLES]
        columns = Columns({self._roles[place]: place for place in places})
        cells = self._signed(columns, row).cells
        is_nameless = places and not any(cells[place] for place in places)
        return _("Sent without a name, so numbered by row") if is_nameless else ""

    def answer(self, columns: AnswerColumns, row: Row) -> Written:
        text, documents = super().answer(columns, row)
        links = [link.strip(";, \n") for link in _BETWEEN_LINKS.split(text)]
        if not all(map(_UPLOAD.fullmatch, links)):
            return text, documents
        return "", tuple(DocumentRecord(unquote(it), b"", problem=_(_ONLY_LINKED)) for it in links)

    @cached_property
    def filled(self) -> list[int]:
        return [place for place, header in enumerate(self.headers) if header]

    @cached_property
    def is_other_table(self) -> bool:
        """Whether it has columns that describe the questions, as no form does."""
        return not _OF_OTHER_TABLES.isdisjoint(super().roles())

    def holds_dates(self, place: int) -> bool:
        return self.holding(is_date, [place]) is not None

    def _signed(self, columns: Columns, row: Row) -> Row:
        """The row without the word for "anonymous", and with what the student typed instead."""
        email = self.account.get(ColumnRole.EMAIL)
        if email is None or EMAIL.fullmatch(row.cells[email]):
            return row
        cells = list(row.cells)
        for role, place in self.account.items():
            if place == email or cells[place] == row.cells[email]:
                cells[place] = ""
            typed = (row.cells[other] for other, it in self._identities.items() if it == role)
            cells[place] = cells[place] or next(typed, "")
        return replace(row, cells=cells)

    @cached_property
    def _roles(self) -> list[ColumnRole]:
        places = dict(self.account)
        for role, place in self.account.items():
            if not any(self._signed_in(place)):
                del places[role]
        for place, role in self._identities.items():
            if role != ColumnRole.IGNORED and not (role in _NAMES and self._has_account_names):
                places.setdefault(role, place)
        if self._is_id_mistyped(places):
            del places[ColumnRole.STUDENT_ID]
        roles = self.with_roles({**places})
        pair_names(roles)
        # Beside a column headed "Answer", one headed "Word count" is the instructor's own.
        guessed = super().roles()
        has_answer = any(self._is_headed_answer(place) for place in self.asked)
        for place in self.asked:
            is_note = has_answer and guessed[place] != ColumnRole.ANSWER
            if place not in self._identities and (self.carries_points(place) or not is_note):
                roles[place] = ColumnRole.ANSWER
        return roles

    def _is_headed_answer(self, place: int) -> bool:
        header = self.headers[place]
        return meaning_of(header) == Meaning.ANSWER and number_in(header) is None

    def _signed_in(self, place: int) -> list[str]:
        email = self.account.get(ColumnRole.EMAIL)
        rows = self.table.rows
        return [row.cells[place] for row in rows if email is None or "@" in row.cells[email]]

    @cached_property
    def _has_account_names(self) -> bool:
        return ColumnRole.NAME in self.account and any(
            self._signed_in(self.account[ColumnRole.NAME])
        )

    def _is_id_mistyped(self, places: dict[ColumnRole, int]) -> bool:
        """Whether going by a typed number would split one account in two, or join two."""
        email, number = self.account.get(ColumnRole.EMAIL), places.get(ColumnRole.STUDENT_ID)
        if email is None or number is None:
            return False
        numbers, accounts = defaultdict(set), defaultdict(set)
        keys = whole_numbers(self.column(number))
        for address, key in zip(self.column(email), keys, strict=True):
            if "@" in address:
                numbers[address.lower()].add(key)
                accounts[key or address].add(address.lower())
        return any(len(others) > 1 for others in (*numbers.values(), *accounts.values()))

    @cached_property
    def _identities(self) -> dict[int, ColumnRole]:
        """The role of each column that was filled in but is not for grading."""
        unmarked = [place for place in self.asked if not self.carries_points(place)]
        found = {place: role for place in unmarked if (role := self._by_header(place))}
        email = self.account.get(ColumnRole.EMAIL)
        has_accounts = email is not None and any(self._signed_in(email))
        for place in self.asked[:_ASKED_FIRST]:
            is_last_left = len(found) + 1 >= len(self.asked)
            if place in found:
                continue
            is_unmarked = self.carries_points(place) is False
            # A guess could lose a question, which is not worth it if the students are known.
            if place not in unmarked or is_last_left or (has_accounts and not is_unmarked):
                break
            shown = identity_shown(self.headers[place], self.column(place), is_unmarked=is_unmarked)
            role = role_for(shown)
            has_names = self._has_account_names or not set(_NAMES).isdisjoint(found.values())
            if not shown or role in found.values() or (role == ColumnRole.NAME and has_names):
                break
            found[place] = role
        return found

    def _by_header(self, place: int) -> ColumnRole | None:
        header = self.headers[place]
        # Excel tells a question called "Name" from the form's own column as "Name2".
        if header[-1].isdigit() and header[:-1] in self.headers[:place]:
            header = header[:-1]
        if asked := identity_asked(header):
            return role_for(asked)
        meaning = meaning_of(header)
        if meaning in (Meaning.STUDENT, Meaning.ROW_ID):
            is_numbered = self.holding(re.compile(r"\d").search, [place]) is not None
            return ColumnRole.STUDENT_ID if is_numbered else ColumnRole.NAME
        if role_for(meaning) in STUDENT_ROLES:
            return role_for(meaning)
        # "Group" and an instructor's own "Q2 points" are not questions, but "Time dilation" is.
        *before, last = header.split()
        is_note = len(before) < 2 and meaning == meaning_of(last) == Meaning.OTHER
        return ColumnRole.IGNORED if is_note else None
