"""What one student handed in, whichever system named the files."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial

from django.utils import translation
from django.utils.translation import gettext as _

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
from essaygrade.answers.readers.questions import SUBMISSION_KEY, SUBMISSION_LABEL, QuestionDraft
from essaygrade.answers.records import Decoding, DocumentRecord, StudentRecord

_LONGEST_LABEL = 60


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


def asked(
    key: str, label: str, text: str = "", worth: Decimal | None = None, *, is_choice: bool = False
) -> QuestionDraft:
    return QuestionDraft(key, key, label[:_LONGEST_LABEL], text, worth, is_choice=is_choice)


def require_one_assignment(handed_in: Iterable[tuple[StudentRecord, str]]) -> None:
    """A student's work for two assignments would pass for a draft and its revision."""
    first: dict[str, str] = {}
    for student, assignment in handed_in:
        if first.setdefault(student.key, assignment) != assignment:
            raise UnreadableFile(
                _("%(student)s has work for two assignments here. Upload each download on its own.")
                % {"student": student.name or student.key}
            )


@dataclass
class HandedIn:
    student: StudentRecord
    place: str
    question: QuestionDraft = field(
        default_factory=partial(asked, SUBMISSION_KEY, SUBMISSION_LABEL)
    )
    typed: str = ""
    attachments: list[Attachment] = field(default_factory=list)
    documents: list[DocumentRecord] = field(default_factory=list)
    """Those that the format has read itself."""
    attempt: int = 1
    """Any number that is greater for the student's later attempts."""

    @property
    def is_empty(self) -> bool:
        return not (self.typed or self.attachments or self.documents)

    def add_html(self, html: str) -> None:
        """Add what was typed in an editor, under the limits of a web page."""
        page = read_document("typed.html", html.encode(), [self.student.name])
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
