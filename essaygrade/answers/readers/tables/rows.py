"""A table's rows as records, given the role of each column."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from django.utils.translation import gettext as _

from essaygrade.answers.readers.decoding import mixed_encodings
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import MAX_ANSWER_LENGTH, MAX_ANSWERS, MAX_QUESTIONS
from essaygrade.answers.readers.questions import (
    QuestionDraft,
    doubts_about,
    split_references,
    stable_key,
)
from essaygrade.answers.readers.repeats import Repeats
from essaygrade.answers.readers.tables.attempts import (
    Attributed,
    attempt_numbers,
    one_attempt_each,
    require_whole_attempts,
)
from essaygrade.answers.readers.tables.cells import Written
from essaygrade.answers.readers.tables.columns import ColumnRole
from essaygrade.answers.readers.tables.formats import Asked, format_of
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.headers import split_worth
from essaygrade.answers.readers.tables.layout import AnswerColumns, arrange
from essaygrade.answers.readers.tables.notices import Notices, passed_over
from essaygrade.answers.readers.tables.numbers import OUT_OF, points_in_cell
from essaygrade.answers.readers.tables.table import Table
from essaygrade.answers.readers.tables.written import AnswerCells, without_struck_answers
from essaygrade.answers.records import AnswerRecord, ClassRecords, Kind, LmsMark, StudentRecord
from essaygrade.core.wording import grouped

_SUMMARY_ROWS = {"total", "totals", "average", "overall average", "yhteensä", "keskiarvo"}
_NO_POINTS = {"", "-", "not yet graded", "requires grading", "n/a"}


def read_records(
    table: Table,
    roles: Sequence[ColumnRole],
    repeats: Repeats = Repeats.REFUSE,
    kind: Kind | None = None,
) -> ClassRecords:
    """A class's records from a table.

    Each question is of the given kind, or of the one that its answers' length suggests.
    """
    if problem := mixed_encodings(table.decoding):
        advice = _(
            "Type it again, or choose UTF-8 as the encoding (in a command, --encoding utf-8) to "
            "read everything else."
        )
        raise UnreadableFile(f"{problem} {advice}")
    return _RowReader(table, roles, Repeats(repeats)).read(kind)


class _RowReader:
    def __init__(self, table: Table, roles: Sequence[ColumnRole], repeats: Repeats) -> None:
        self.table = table
        self.repeats = repeats
        self.notices = Notices()
        self.format = format_of(without_struck_answers(table, roles, self.notices))
        self.format.check(roles)
        self.student_columns, self.answer_columns = arrange(table.headers, roles)
        self.drafts: dict[str, QuestionDraft] = {}
        self.attempt_of_row: dict[int, int] = {}
        self.times_answered: Counter[tuple[str, str]] = Counter()
        self.rows = self._rows()
        self.cells = AnswerCells(self.format, self.rows, self.notices)

    def read(self, kind: Kind | None) -> ClassRecords:
        rows = self.rows
        if len(rows) * len(self.answer_columns) > MAX_ANSWERS:
            raise UnreadableFile(
                _("The file has over %(limit)s answers. Split it.")
                % {"limit": grouped(MAX_ANSWERS)}
            )
        students = self.format.students(self.student_columns, rows)
        attributed = list(zip(rows, students, strict=True))
        if self.format.has_attempts and self.repeats.keeps_all:
            self.attempt_of_row = attempt_numbers(self.format, attributed, self.notices)
        elif self.format.has_attempts:
            attributed = one_attempt_each(
                self.format, attributed, self.repeats, self._written_in, self.notices
            )
        headers: Counter[str] = Counter()
        for columns in self.answer_columns:
            header = stable_key(split_worth(columns.header)[0])
            headers[header] += 1
            self._read_column(columns, attributed, headers[header])
        answers = [answer for draft in self.drafts.values() for answer in draft.answers.values()]
        if not answers:
            raise UnreadableFile(
                " ".join([_("The file has no answers."), *self.notices.sentences()])
            )
        if self.repeats.keeps_all and not self.format.has_attempts:
            require_whole_attempts(answers)
        return ClassRecords(
            [draft.finish(kind) for draft in self.drafts.values()],
            answers,
            self._warnings(),
            source=self.format.title and _(self.format.title),
            has_attempts=self.format.has_attempts,
            goes_by_slot=any(map(self.format.goes_by_slot, self.answer_columns)),
            counting=self.repeats.counting,
            decodings=(self.table.decoding,) if self.table.decoding else (),
        )

    def _rows(self) -> list[Row]:
        rows = self.format.rows()
        while len(rows) > 1 and len(self.table.headers) > 1 and _is_summary(rows[-1]):
            self.notices.add(_("Left out, as a summary"), rows.pop())
        for row in rows:
            if remark := self.format.reason_to_skip(row) or self.format.remark(row):
                self.notices.add(remark, row)
        return [row for row in rows if not self.format.reason_to_skip(row)]

    def _written_in(self, first: Row) -> tuple[tuple[int, str, Written], ...]:
        every = (
            (place, columns.cell(row, ColumnRole.QUESTION), self.cells.read(columns, row))
            for row in self.format.rows_of_attempt(first)
            for place, columns in enumerate(self.answer_columns)
        )
        return tuple(one for one in every if any(one[2]))

    def _read_column(self, columns: AnswerColumns, rows: Attributed, occurrence: int) -> None:
        questions = self.format.questions(columns, [row for row, _ in rows], occurrence)
        for (row, student), asked in zip(rows, questions, strict=True):
            if student and asked:
                draft = self._draft(asked, columns)
                self._describe(draft, asked, columns, row)
                self._add(draft, self._answer(draft, columns, row, student), row)
            elif any(self.cells.read(columns, row)):
                raise UnreadableFile(
                    _("Row %(number)s has an answer but names no question.")
                    % {"number": row.number}
                    if student
                    else _("Row %(number)s has an answer but names no student.")
                    % {"number": row.number}
                )
            elif not (student and self.format.has_attempts):
                self.notices.add(_("Left out, for naming no student or no question"), row)

    def _draft(self, asked: Asked, columns: AnswerColumns) -> QuestionDraft:
        if asked.key not in self.drafts:
            if len(self.drafts) == MAX_QUESTIONS:
                raise UnreadableFile(
                    _(
                        "The file has over %(limit)s questions. Check which column is mapped as "
                        "the question, or split the file."
                    )
                    % {"limit": grouped(MAX_QUESTIONS)}
                )
            self.drafts[asked.key] = QuestionDraft(
                asked.key,
                asked.name,
                asked.label or f"Q{len(self.drafts) + 1}",
                max_points=_points(
                    asked.worth, _("The header “%(header)s”") % {"header": columns.header}
                ),
                is_choice=asked.is_choice,
            )
        return self.drafts[asked.key]

    def _describe(
        self, draft: QuestionDraft, asked: Asked, columns: AnswerColumns, row: Row
    ) -> None:
        text = asked.text
        draft.text = draft.text or text
        if text and text != draft.text and stable_key(text) != stable_key(draft.text):
            raise UnreadableFile(
                _(
                    "Row %(number)s gives question %(question)s another text than the rows above "
                    "it. Correct it, or ignore the question ID column to go by the text alone."
                )
                % {"number": row.number, "question": draft.label}
            )
        reference = self.format.text(columns, row, ColumnRole.REFERENCE)
        draft.references.update(dict.fromkeys(split_references(reference)))
        stated = self._points_in(columns, row, ColumnRole.MAX_POINTS)
        if stated is not None and stated < 0:
            raise UnreadableFile(
                _("Row %(number)s has a negative maximum of points.") % {"number": row.number}
            )
        if draft.max_points is None:
            draft.max_points = stated
        if stated and stated != draft.max_points:
            self.notices.add(
                _("Maximum points differ from the question's first row, which counts"), row
            )

    def _answer(
        self, draft: QuestionDraft, columns: AnswerColumns, row: Row, student: StudentRecord
    ) -> AnswerRecord:
        text, documents = self.cells.read(columns, row)
        if len(text) > MAX_ANSWER_LENGTH:
            raise UnreadableFile(
                _("Row %(number)s has an answer of over %(limit)s characters.")
                % {"number": row.number, "limit": grouped(MAX_ANSWER_LENGTH)}
            )
        points = self._points_in(columns, row, ColumnRole.POINTS)
        feedback = columns.cell(row, ColumnRole.FEEDBACK)
        if feedback and points is None:
            self.notices.add(_("Feedback without points is left out"), row)
        place = _("row %(number)s") % {"number": row.number}
        return AnswerRecord(
            student,
            draft.key,
            text,
            points,
            feedback,
            place,
            documents,
            self.format.is_rough,
            self._attempt(draft, row, student),
            LmsMark(self.format.lms_points(columns, row), draft.max_points),
        )

    def _attempt(self, draft: QuestionDraft, row: Row, student: StudentRecord) -> int:
        if self.format.has_attempts or not self.repeats.keeps_all:
            return self.attempt_of_row.get(row.number, 1)
        self.times_answered[student.key, draft.key] += 1
        return self.times_answered[student.key, draft.key]

    def _points_in(self, columns: AnswerColumns, row: Row, role: ColumnRole) -> Decimal | None:
        if role not in columns.places:
            return None
        header = self.table.headers[columns.places[role]]
        cell = columns.cell(row, role)
        if found := OUT_OF.fullmatch(cell):
            cell = found["most" if role == ColumnRole.MAX_POINTS else "points"] or ""
        return _points(
            cell,
            _("Row %(number)s, column “%(header)s”") % {"number": row.number, "header": header},
        )

    def _add(self, draft: QuestionDraft, answer: AnswerRecord, row: Row) -> None:
        slot = answer.student.key, answer.attempt
        earlier = draft.answers.setdefault(slot, answer)
        if earlier is answer:
            return
        if self.format.has_attempts and not draft.is_choice:
            raise UnreadableFile(
                _(
                    "Row %(number)s has two questions that read “%(name)s”, which cannot be told "
                    "apart. If the quiz was not shuffled, ignore the question text columns."
                )
                % {"number": row.number, "name": draft.name[:80]}
            )
        if earlier.is_blank or answer.is_blank:
            self.notices.add(
                _("A student is here twice, and a blank does not replace an answer"), row
            )
            draft.answers[slot] = earlier if answer.is_blank else answer
        elif earlier.text == answer.text or draft.is_choice:
            self.notices.add(_("Counted once, for repeating a student's answer"), row)
        elif self.repeats == Repeats.REFUSE:
            raise UnreadableFile(
                _(
                    "“%(student)s” has different answers to %(question)s in %(first)s and "
                    "%(second)s. If these are two people, give each an ID. If they are two "
                    "attempts, choose which of them count."
                )
                % {
                    "student": answer.student.key,
                    "question": draft.label,
                    "first": earlier.place,
                    "second": answer.place,
                }
            )
        elif self.repeats == Repeats.LAST:
            self.notices.add(_("A student answers again, and the last answer is kept"), row)
            draft.answers[slot] = answer
        else:
            self.notices.add(_("A student answers again, and the first answer is kept"), row)

    def _warnings(self) -> list[str]:
        warnings = []
        if not self.student_columns.places:
            warnings.append(
                _(
                    "No column identifies the students, so they are numbered by row. Keep the "
                    "rows in this order if you upload the file again."
                )
            )
        drafts = list(self.drafts.values())
        doubts = doubts_about(drafts, is_drawn=self.format.has_attempts)
        doubts += self.format.warnings()
        if self.format.is_quiz() and any(draft.max_points is None for draft in drafts):
            doubts.append(
                _("The report does not say what each question is worth. Check the maximums.")
            )
        return [
            *warnings,
            *passed_over(self.table),
            *doubts,
            *self.notices.sentences(),
        ]


def _is_summary(row: Row) -> bool:
    return next(filter(None, row.cells), "").casefold().rstrip(":") in _SUMMARY_ROWS


def _points(cell: str, place: str) -> Decimal | None:
    if cell.casefold() in _NO_POINTS:
        return None
    try:
        return points_in_cell(cell)
    except ValueError as error:
        raise UnreadableFile(f"{place}: {error}.") from error
