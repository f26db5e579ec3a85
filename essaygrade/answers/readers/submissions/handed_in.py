"""What one student handed in, whichever system named the files."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from essaygrade.answers.readers.documents import oversized, read_document
from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import MAX_DOCUMENT_BYTES
from essaygrade.answers.readers.questions import SUBMISSION_KEY
from essaygrade.answers.records import DocumentRecord, StudentRecord


@dataclass(frozen=True)
class Attachment:
    """A file that is yet to be read."""

    entry: Entry
    name: str
    authors: Sequence[str] = ()

    def read(self) -> DocumentRecord:
        entry, authors = self.entry, [author for author in self.authors if author]
        if entry.size > MAX_DOCUMENT_BYTES:
            return oversized(self.name)
        try:
            return read_document(self.name, entry.read(), authors, entry.encoding)
        except UnreadableFile as error:
            return DocumentRecord(self.name, b"", problem=str(error))


@dataclass
class HandedIn:
    student: StudentRecord
    place: str
    question_key: str = SUBMISSION_KEY
    typed: str = ""
    attachments: list[Attachment] = field(default_factory=list)
    documents: list[DocumentRecord] = field(default_factory=list)
    """Those that the format has read itself."""


@dataclass
class Sorting:
    """The files of one upload, by student."""

    source: str
    students: list[HandedIn]
    strays: list[Entry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
