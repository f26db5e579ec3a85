"""Choosing a file's reader, and putting a student's files together as one answer."""

import hashlib
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import PurePosixPath

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from essaygrade.answers.readers.decoding import lost_letters, mixed_encodings, read_text
from essaygrade.answers.readers.documents import markup, office, pdf
from essaygrade.answers.readers.documents.bylines import without_byline
from essaygrade.answers.readers.documents.extract import Extract
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import (
    MAX_ANSWER_LENGTH,
    MAX_DOCUMENT_BYTES,
    too_large,
    too_long,
)
from essaygrade.answers.records import Decoding, DocumentRecord
from essaygrade.core.errors import Refused
from essaygrade.courses.personal_data import cleared_on_erasure

_READERS: dict[str, Callable[[bytes], Extract]] = {
    ".docx": office.read_office,
    ".odt": office.read_office,
    ".pdf": pdf.read_pdf,
}
_TEXT_READERS: dict[str, Callable[[str], Extract]] = {
    ".html": markup.read_html,
    ".htm": markup.read_html,
    ".md": markup.read_markdown,
    ".markdown": markup.read_markdown,
    ".txt": markup.read_plain,
    ".text": markup.read_plain,
}
_PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".bmp", ".tif", ".tiff", ".svg"}
_OTHER_DOCUMENTS = {".doc", ".rtf", ".pages", ".ppt", ".pptx"}


def is_handed_in(name: str) -> bool:
    """Whether the name is that of a document or a picture, which a student may hand in."""
    return "\n" not in name and _suffix(name) in {
        *_READERS,
        *_TEXT_READERS,
        *_PICTURES,
        *_OTHER_DOCUMENTS,
    }


def read_document(
    name: str, content: bytes, authors: Sequence[str] = (), encoding: str = ""
) -> DocumentRecord:
    """A file's text as a record. What cannot be read, wholly or in part, has a `problem`.

    `authors` are the student's names, dropped where they are the title or a heading.
    """
    if len(content) > MAX_DOCUMENT_BYTES:
        return oversized(name)
    digest = hashlib.sha256(content).digest()
    found, decoding = _cached(_File(_suffix(name), digest, encoding, get_language(), [content]))
    text = without_byline(found.text, authors, found.title)
    return DocumentRecord(name, content, text, found.problem, decoding)


def oversized(name: str) -> DocumentRecord:
    return DocumentRecord(name, b"", problem=str(too_large(MAX_DOCUMENT_BYTES)))


def page_source(document: DocumentRecord) -> str:
    """A web page's HTML, or "" if it is over a limit."""
    text, _decoding = read_text(
        document.content, document.decoding.encoding if document.decoding else ""
    )
    try:
        return markup.with_stray_tags_as_text(markup.html_source(text))
    except UnreadableFile:
        return ""


def unread_in(html: str) -> tuple[DocumentRecord, ...]:
    """For typed HTML that has more than its text shows, a record that sends it to a person."""
    problem = markup.read_markup(html).problem
    return (typed_text_with(" ".join([problem, _("See it in the LMS.")])),) if problem else ()


def typed_text_with(problem: str) -> DocumentRecord:
    # The name is compared with a later upload's, so it is the same in every language.
    return DocumentRecord("Typed text", b"", problem=problem)


def answer_text(typed: str, documents: Sequence[DocumentRecord]) -> str:
    """Typed text, then each document's by file name, whatever order the source gave them in."""
    ordered = sorted(documents, key=lambda one: (_sort_name(one.name), one.text))
    # The same essay handed in as both DOCX and PDF counts once.
    texts = dict.fromkeys([typed.strip(), *(document.text for document in ordered)])
    return "\n\n".join(filter(None, texts))


@dataclass(frozen=True)
class _File:
    """A cache key that lends the content once, so that the cache holds text and no files."""

    suffix: str
    digest: bytes
    encoding: str
    language: str | None
    """That of the problem which is cached with the text."""
    content: list[bytes] = field(compare=False)


# An upload's preview reads the same files again with each change of a setting.
@cleared_on_erasure
@lru_cache(maxsize=2000)
def _cached(file: _File) -> tuple[Extract, Decoding | None]:
    content = file.content.pop()
    if file.suffix in _READERS:
        return _extract(partial(_READERS[file.suffix], content), file.suffix), None
    if file.suffix in _TEXT_READERS:
        text, decoding = read_text(content, file.encoding)
        found = _extract(partial(_TEXT_READERS[file.suffix], text), file.suffix)
        lost = lost_letters(found.text) if decoding else ""
        problems = [found.problem, mixed_encodings(decoding), lost]
        return replace(found, problem=" ".join(filter(None, problems))), decoding
    if file.suffix in _PICTURES:
        return Extract(problem=_("It is a picture.")), None
    return Extract(
        problem=_("Only DOCX, PDF, ODT, HTML, Markdown and text files can be read.")
    ), None


def _extract(read: Callable[[], Extract], suffix: str) -> Extract:
    try:
        found = read()
    except UnreadableFile as error:
        return Extract(problem=str(error))
    except (MemoryError, Refused):  # the site's fault, and not the file's
        raise
    except Exception:  # each library passes on whatever its ZIP, XML or font parser raises
        return Extract(
            problem=_("It is damaged, or not a real %(format)s file.")
            % {"format": suffix[1:].upper()}
        )
    return Extract(problem=str(too_long())) if len(found.text) > MAX_ANSWER_LENGTH else found


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _sort_name(name: str) -> str:
    """Letters and digits only, since each LMS replaces other characters when it makes a ZIP."""
    base = unicodedata.normalize("NFC", PurePosixPath(name).name).casefold()
    return "".join(filter(str.isalnum, base))
