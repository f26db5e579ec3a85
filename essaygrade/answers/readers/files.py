"""Telling a table from documents, and reading either from disk as the commands do."""

from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers.decoding import readings
from essaygrade.answers.readers.documents import is_handed_in
from essaygrade.answers.readers.entries import (
    ARCHIVE_SUFFIXES,
    Entry,
    entries_at,
    unpack,
    without_litter,
)
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import MAX_FILE_BYTES, MAX_UPLOAD_BYTES
from essaygrade.answers.readers.repeats import Repeats
from essaygrade.answers.readers.submissions import StudentsBy, is_a_download, read_submissions
from essaygrade.answers.readers.tables.columns import ColumnRole
from essaygrade.answers.readers.tables.formats import format_of
from essaygrade.answers.readers.tables.rows import read_records
from essaygrade.answers.readers.tables.table import (
    TABLE_SUFFIXES,
    Table,
    is_table,
    read_table,
    require_table_size,
)
from essaygrade.answers.records import ClassRecords, Kind

EXPORT_QUESTION_TEXT = gettext_noop(
    "In Moodle's Responses report, tick “question text” under “Show the”, press “Show report” and "
    "download it again."
)


def open_files(
    entries: Sequence[Entry], sheet: str = "", encoding: str = ""
) -> Table | list[Entry]:
    """One table, or the documents: as they were chosen, or out of one archive.

    `encoding` is for text that is not Unicode.
    """
    opened = _open(entries, sheet, encoding)
    if isinstance(opened, Table):
        return opened
    return [replace(entry, encoding=encoding) for entry in opened]


def _open(entries: Sequence[Entry], sheet: str, encoding: str) -> Table | list[Entry]:
    entries = list(entries) if len(entries) == 1 else without_litter(entries)
    if len(entries) != 1:
        return entries
    (entry,) = entries
    name, suffix = entry.path.name, entry.path.suffix.lower()
    if suffix in ARCHIVE_SUFFIXES:
        return _open_archive(entry, sheet, encoding)
    if suffix == ".json" and is_a_download(entries):
        return entries
    # A spreadsheet program's tab-separated text has the same ending as a student's essay.
    could_be_table = suffix == ".txt" and entry.size <= MAX_FILE_BYTES
    if is_handed_in(name) and not (could_be_table and is_table(entry.read())):
        return entries
    require_table_size(entry.size, name)
    return read_table(entry.read(), name, sheet, encoding)


def _open_archive(archive: Entry, sheet: str, encoding: str) -> Table | list[Entry]:
    entries = without_litter(unpack(archive.read(), archive.path.name))
    if (inner := _wrapped(entries, ARCHIVE_SUFFIXES)) and inner.size <= MAX_UPLOAD_BYTES:
        entries = without_litter(unpack(inner.read(), inner.path.name))
    return _open(entries, sheet, encoding) if _wrapped(entries, TABLE_SUFFIXES) else entries


def _wrapped(entries: Sequence[Entry], suffixes: Container[str]) -> Entry | None:
    """An archive's only file, if it is of such a kind and no LMS has named it as a student's."""
    is_alone = len(entries) == 1 and entries[0].path.suffix.lower() in suffixes
    return entries[0] if is_alone and not is_a_download(entries) else None


def read_file(
    path: Path,
    repeats: Repeats = Repeats.REFUSE,
    kind: Kind | None = None,
    students_by: StudentsBy | None = None,
    encoding: str = "",
) -> ClassRecords:
    """A table, an archive, a folder or one document. What an upload would ask is guessed."""
    opened = open_files(entries_at(path), encoding=encoding)
    if isinstance(opened, Table):
        records = _read_guessing(opened, repeats, kind)
    else:
        try:
            records = read_submissions(opened, students_by, kind, repeats)
        except UnreadableFile as error:
            raise UnreadableFile(
                _("%(name)s cannot be read. %(reason)s") % {"name": path.name, "reason": error}
            ) from error
    if choices := [question.label for question in records.questions if question.is_choice]:
        records.warnings.append(
            _("Multiple choice, which the LMS marks: %(choices)s.")
            % {"choices": ", ".join(choices)}
        )
    if not encoding:
        records.warnings.extend(_guessed_encodings(records))
    records.warnings.extend(_needing_a_reader(records))
    return records


def _read_guessing(table: Table, repeats: Repeats, kind: Kind | None) -> ClassRecords:
    roles = format_of(table).roles()
    records = read_records(table, roles, repeats, kind)
    if records.goes_by_slot:
        doubt = _(
            "The report has no question text, so each column is taken for one question. If the "
            "quiz shuffled its questions or drew them at random, that is wrong."
        )
        records.warnings.append(f"{doubt} {_(EXPORT_QUESTION_TEXT)}")
    pairs = zip(table.headers, roles, strict=True)
    ignored = [header for header, role in pairs if header and role == ColumnRole.IGNORED]
    if ignored and not records.source:
        records.warnings.append(
            _("Ignored columns: %(ignored)s.") % {"ignored": ", ".join(ignored)}
        )
    return records


def _guessed_encodings(records: ClassRecords) -> list[str]:
    return [
        _(
            "Text that is not valid Unicode is read as %(name)s: “%(sample)s”. If that is wrong, "
            "name its encoding, as in --encoding utf-8."
        )
        % {"name": name, "sample": sample}
        for name, sample in readings(records.decodings)
    ]


def _needing_a_reader(records: ClassRecords) -> list[str]:
    return [
        _("%(student)s, %(document)s: unreadable. %(problem)s")
        % {
            "student": answer.student.name or answer.student.key,
            "document": one.name,
            "problem": one.problem,
        }
        for answer in records.answers
        for one in answer.documents
        if one.problem
    ]
