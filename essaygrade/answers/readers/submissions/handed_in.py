"""What one student handed in, whichever system named the files."""

from dataclasses import dataclass, field

from essaygrade.answers.readers.documents import oversized, read_document
from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import MAX_DOCUMENT_BYTES
from essaygrade.answers.readers.questions import SUBMISSION_KEY
from essaygrade.answers.records import DocumentRecord, StudentRecord


@dataclass
class HandedIn:
    student: StudentRecord
    place: str
    question_key: str = SUBMISSION_KEY
    typed: str = ""
    documents: list[DocumentRecord] = field(default_factory=list)


@dataclass
class Sorting:
    """The files of one upload, by student."""

    source: str
    students: list[HandedIn]
    strays: list[Entry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def document_in(entry: Entry, name: str, *authors: str) -> DocumentRecord:
    if entry.size > MAX_DOCUMENT_BYTES:
        return oversized(name)
    try:
        return read_document(name, entry.read(), [author for author in authors if author])
    except UnreadableFile as error:
        return DocumentRecord(name, b"", problem=str(error))
