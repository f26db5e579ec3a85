"""What one student handed in, whichever system named the files."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial

from django.utils import translation

from essaygrade.answers.readers.documents import (
    oversized,
    page_source,
    read_document,
    typed_text_with,
    unread_in,
)
from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import MAX_DOCUMENT_BYTES, READ_AT_ONCE
from essaygrade.answers.readers.questions import SUBMISSION_KEY, SUBMISSION_LABEL
from essaygrade.answers.records import Decoding, DocumentRecord, StudentRecord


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


def read_together(attachments: Sequence[Attachment]) -> list[DocumentRecord]:
    """In threads, since the converters are processes of their own."""
    with ThreadPoolExecutor(READ_AT_ONCE) as pool:
        return list(pool.map(partial(_read_in, translation.get_language()), attachments))


def _read_in(language: str | None, attachment: Attachment) -> DocumentRecord:
    with translation.override(language):
        return attachment.read()


@dataclass(frozen=True)
class Asked:
    """What a download says about a question."""

    key: str
    label: str
    text: str = ""
    max_points: Decimal | None = None
    is_choice: bool = False


SUBMISSION = Asked(SUBMISSION_KEY, SUBMISSION_LABEL)


@dataclass
class HandedIn:
    student: StudentRecord
    place: str
    question: Asked = SUBMISSION
    typed: str = ""
    attachments: list[Attachment] = field(default_factory=list)
    documents: list[DocumentRecord] = field(default_factory=list)
    """Those that the format has read itself."""
    attempt: int = 1
    """Any number that is greater for the student's later attempts."""

    def add_html(self, html: str) -> None:
        """Add what was typed in an editor, under the limits of a web page."""
        page = read_document("typed.html", html.encode())
        self.typed = "\n\n".join(filter(None, [self.typed, page.text]))
        if page.problem:
            self.documents += unread_in(page_source(page)) or [typed_text_with(page.problem)]


@dataclass
class Sorting:
    """The files of one upload, by student."""

    source: str
    students: list[HandedIn]
    strays: list[Entry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    has_attempts: bool = False
    """The system says which attempt each file is of."""
    decodings: list[Decoding | None] = field(default_factory=list)
    """Of the files that the format has read, and that are no answer's documents."""
