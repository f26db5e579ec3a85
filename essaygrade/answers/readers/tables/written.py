"""What a student wrote in a cell, without an editor's tags or what is struck out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from essaygrade.answers.readers.decoding import lost_letters
from essaygrade.answers.readers.documents import html_text, is_markup, typed_text_with, unread_in
from essaygrade.answers.readers.documents.markup.cells import is_about_markup
from essaygrade.answers.readers.tables.cells import Written
from essaygrade.answers.readers.tables.columns import ColumnRole
from essaygrade.answers.readers.tables.common.plain import TableFormat
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.layout import AnswerColumns
from essaygrade.answers.readers.tables.notices import Notices
from essaygrade.answers.readers.tables.table import Table


def without_struck_answers(table: Table, roles: Sequence[ColumnRole], notices: Notices) -> Table:
    """Other cells keep their words, since a row without its name would be nobody's."""
    rows = []
    for row in table.rows:
        left = {n: text for n, text in row.struck.items() if roles[n] == ColumnRole.ANSWER}
        if len(left) < len(row.struck):
            notices.add(_("Struck-out text outside the answers is read as it stands"), row)
        cells = [left.get(n, cell) for n, cell in enumerate(row.cells)] if left else None
        rows.append(replace(row, cells=cells) if cells else row)
    return replace(table, rows=rows)


class AnswerCells:
    def __init__(self, export: TableFormat, rows: Sequence[Row], notices: Notices) -> None:
        self._format, self._rows, self._notices = export, rows, notices
        self._rows_with_code: dict[int, set[int]] = {}

    def read(self, columns: AnswerColumns, row: Row) -> Written:
        text, documents = self._format.answer(columns, row)
        # Text that the format has already taken out of HTML has only the tags that were typed.
        is_as_saved = text == columns.cell(row, ColumnRole.ANSWER)
        if is_as_saved and is_markup(text) and row.number not in self._with_code(columns):
            text, documents = html_text(text), documents + unread_in(text)
            # Nothing rules out that the question asked for HTML, in other words.
            if text:
                self._notices.add(_("Read as formatted text, without its HTML tags"), row)
        if columns.places[ColumnRole.ANSWER] in row.struck:
            problem = _("It has struck-out words, which are left out of the text.")
            documents += (typed_text_with(problem),)
        if self._format.table.decoding and (problem := lost_letters(text)):
            documents += (typed_text_with(problem),)
        return text, documents

    def _with_code(self, columns: AnswerColumns) -> set[int]:
        """The rows that answer a question about HTML in this column."""
        place = columns.places[ColumnRole.ANSWER]
        if place not in self._rows_with_code:
            by_question = defaultdict(list)
            questions = self._format.questions(columns, self._rows, 1)
            for row, asked in zip(self._rows, questions, strict=True):
                by_question[(asked.text or asked.name) if asked else ""].append(row)
            self._rows_with_code[place] = {
                row.number
                for question, rows in by_question.items()
                if is_about_markup(question, [one.cells[place] for one in rows])
                for row in rows
            }
        return self._rows_with_code[place]
