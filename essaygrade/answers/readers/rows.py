"""A table's rows as records, given the role of each column."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from django.db import models

from essaygrade.answers.points import parse_points
from essaygrade.answers.readers.columns import ColumnRole
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.headers import is_label, split_worth
from essaygrade.answers.readers.layout import AnswerColumns, arrange
from essaygrade.answers.readers.questions import (
    QuestionDraft,
    doubts_about,
    split_references,
    stable_key,
)
from essaygrade.answers.readers.students import read_students
from essaygrade.answers.readers.tables import Row, Table
from essaygrade.answers.records import AnswerRecord, ClassRecords, Kind, StudentRecord

MAX_QUESTIONS = 1000
MAX_ANSWERS = 200_000
MAX_ANSWER_LENGTH = 200_000
_SUMMARY_ROWS = {"total", "totals", "average", "overall average", "yhteensä", "keskiarvo"}
_NO_POINTS = {"", "-", "not yet graded", "requires grading", "n/a"}


class Repeats(models.TextChoices):
    """What to do when one student has two different answers to a question."""

    REFUSE = "refuse", "Stop and tell me"
    FIRST = "first", "Keep the first"
    LAST = "last", "Keep the last"


def read_records(
    table: Table,
    roles: Sequence[ColumnRole],
    repeats: Repeats = Repeats.REFUSE,
    kind: Kind | None = None,
) -> ClassRecords:
    """Each question is of the given kind, or of the one that its answers' length suggests."""
    return _RowReader(table, roles, repeats).read(kind)


class _RowReader:
    def __init__(self, table: Table, roles: Sequence[ColumnRole], repeats: Repeats) -> None:
        self.table = table
        self.repeats = repeats
        self.student_columns, self.answer_columns = arrange(table.headers, roles)
        self.drafts: dict[str, QuestionDraft] = {}
        self.noticed: dict[str, list[int]] = {}
        self.rows = list(table.rows)
        while len(self.rows) > 1 and len(table.headers) > 1 and _is_summary(self.rows[-1]):
            self._notice("Left out, as a summary", self.rows.pop())

    def read(self, kind: Kind | None) -> ClassRecords:
        if len(self.rows) * len(self.answer_columns) > MAX_ANSWERS:
            raise UnreadableFile(f"The file has over {MAX_ANSWERS:,} answers. Split it.")
        students = read_students(self.student_columns, self.rows)
        headers: Counter[str] = Counter()
        for columns in self.answer_columns:
            header = stable_key(split_worth(columns.header)[0])
            headers[header] += 1
            self._read_column(columns, students, headers[header])
        answers = [answer for draft in self.drafts.values() for answer in draft.answers.values()]
        if not answers:
            raise UnreadableFile("The file has no answers.")
        questions = [draft.finish(kind) for draft in self.drafts.values()]
        return ClassRecords(questions, answers, self._warnings())

    def _read_column(
        self, columns: AnswerColumns, students: list[StudentRecord | None], occurrence: int
    ) -> None:
        naming = _naming_role(columns, self.rows)
        names = {columns.cell(row, naming) for row in self.rows} - {""} if naming else set()
        # A file of one question may name it only once.
        only_name = next(iter(names)) if len(names) == 1 else ""
        for row, student in zip(self.rows, students, strict=True):
            name = (columns.cell(row, naming) or only_name) if naming else columns.header
            if student and name:
                draft = self._draft(columns, naming, name, occurrence)
                self._describe(draft, columns, row)
                self._add(draft, self._answer(draft, columns, row, student), row)
            elif columns.answer(row):
                missing = "question" if student else "student"
                raise UnreadableFile(f"Row {row.number} has an answer but names no {missing}.")
            else:
                self._notice("Left out, for naming no student or no question", row)

    def _draft(
        self, columns: AnswerColumns, naming: ColumnRole | None, name: str, occurrence: int
    ) -> QuestionDraft:
        name, worth = split_worth(name) if naming is None else (name, "")
        distinct_name = name if naming or occurrence == 1 else f"{name} ({occurrence})"
        key = stable_key(distinct_name)
        if key not in self.drafts:
            if len(self.drafts) == MAX_QUESTIONS:
                raise UnreadableFile(
                    f"The file has over {MAX_QUESTIONS:,} questions. Check which column is mapped "
                    "as the question, or split the file."
                )
            named_by_label = naming == ColumnRole.QUESTION_ID or (not naming and is_label(name))
            label, text = (name, "") if named_by_label else (f"Q{len(self.drafts) + 1}", name)
            max_points = _points(worth, f"The header “{columns.header}”")
            self.drafts[key] = QuestionDraft(key, distinct_name, label, text, max_points)
        return self.drafts[key]

    def _describe(self, draft: QuestionDraft, columns: AnswerColumns, row: Row) -> None:
        text = columns.cell(row, ColumnRole.QUESTION)
        draft.text = draft.text or text
        if text and text != draft.text and stable_key(text) != stable_key(draft.text):
            raise UnreadableFile(
                f"Row {row.number} gives question {draft.label} another text than the rows above "
                "it. Correct it, or ignore the question ID column to go by the text alone."
            )
        reference = columns.cell(row, ColumnRole.REFERENCE)
        if not columns.is_placeholder(reference):
            draft.references.update(dict.fromkeys(split_references(reference)))
        stated = self._points_in(columns, row, ColumnRole.MAX_POINTS)
        if stated is not None and stated < 0:
            raise UnreadableFile(f"Row {row.number} has a negative maximum of points.")
        if draft.max_points is None:
            draft.max_points = stated
        if stated and stated != draft.max_points:
            self._notice("Maximum points differ from the question's first row, which counts", row)

    def _answer(
        self, draft: QuestionDraft, columns: AnswerColumns, row: Row, student: StudentRecord
    ) -> AnswerRecord:
        text = columns.answer(row)
        if len(text) > MAX_ANSWER_LENGTH:
            raise UnreadableFile(
                f"Row {row.number} has an answer of over {MAX_ANSWER_LENGTH:,} characters."
            )
        points = self._points_in(columns, row, ColumnRole.POINTS)
        feedback = columns.cell(row, ColumnRole.FEEDBACK)
        if feedback and points is None:
            self._notice("Feedback without points is left out", row)
        return AnswerRecord(student, draft.key, text, points, feedback, f"row {row.number}")

    def _points_in(self, columns: AnswerColumns, row: Row, role: ColumnRole) -> Decimal | None:
        if role not in columns.places:
            return None
        header = self.table.headers[columns.places[role]]
        return _points(columns.cell(row, role), f"Row {row.number}, column “{header}”")

    def _add(self, draft: QuestionDraft, answer: AnswerRecord, row: Row) -> None:
        earlier = draft.answers.setdefault(answer.student.key, answer)
        if earlier is answer:
            return
        if not earlier.text or not answer.text:
            self._notice("A student is here twice, and a blank does not replace an answer", row)
            draft.answers[answer.student.key] = answer if answer.text else earlier
        elif earlier.text == answer.text:
            self._notice("Counted once, for repeating a student's answer", row)
        elif self.repeats == Repeats.REFUSE:
            raise UnreadableFile(
                f"“{answer.student.key}” has different answers to {draft.label} in {earlier.place} "
                f"and {answer.place}. If these are two people, give each an ID. If they are two "
                "attempts, choose to keep the first or the last."
            )
        else:
            self._notice(f"A student answers again, and the {self.repeats} answer is kept", row)
            if self.repeats == Repeats.LAST:
                draft.answers[answer.student.key] = answer

    def _notice(self, what: str, row: Row) -> None:
        self.noticed.setdefault(what, []).append(row.number)

    def _warnings(self) -> list[str]:
        warnings = []
        if not self.student_columns.places:
            warnings.append(
                "No column identifies the students, so they are numbered by row. Keep the rows "
                "in this order if you upload the file again."
            )
        if others := [sheet for sheet in self.table.sheets if sheet != self.table.sheet]:
            warnings.append(
                f"Only the sheet “{self.table.sheet}” is read. Others: {', '.join(others)}."
            )
        if self.table.rows_above:
            warnings.append(f"Passed over the {self.table.rows_above} row(s) above the header.")
        warnings += doubts_about(list(self.drafts.values()))
        for what, numbers in self.noticed.items():
            rows = sorted(set(numbers))
            more = f" and {len(rows) - 5} more" if len(rows) > 5 else ""
            warnings.append(f"{what}: row {', '.join(map(str, rows[:5]))}{more}.")
        return warnings


def _naming_role(columns: AnswerColumns, rows: Sequence[Row]) -> ColumnRole | None:
    """The column that tells one question from another; None if only the header does."""
    for role in (ColumnRole.QUESTION_ID, ColumnRole.QUESTION):
        if any(columns.cell(row, role) for row in rows):
            return role
    return None


def _is_summary(row: Row) -> bool:
    return next(filter(None, row.cells)).casefold().rstrip(":") in _SUMMARY_ROWS


def _points(cell: str, place: str) -> Decimal | None:
    if cell.casefold() in _NO_POINTS:
        return None
    try:
        return parse_points(cell)
    except ValueError as error:
        raise UnreadableFile(f"{place}: {error}.") from error
