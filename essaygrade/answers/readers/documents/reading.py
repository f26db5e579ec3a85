"""Choosing a file's reader, and putting a student's files together as one answer."""

import hashlib
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePosixPath

from django.utils.translation import get_language, gettext_noop
from django.utils.translation import gettext as _

from essaygrade.answers.readers.documents import office, pages, pdf
from essaygrade.answers.readers.documents.bylines import without_byline
from essaygrade.answers.readers.documents.extract import Extract
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import (
    MAX_ANSWER_LENGTH,
    MAX_DOCUMENT_BYTES,
    too_large,
    too_long,
)
from essaygrade.answers.records import DocumentRecord
from essaygrade.courses.personal_data import cleared_on_erasure

_READERS: dict[str, Callable[[bytes], Extract]] = {
    ".docx": office.read_docx,
    ".odt": office.read_odt,
    ".pdf": pdf.read_pdf,
    ".html": pages.read_html,
    ".htm": pages.read_html,
    ".md": pages.read_markdown,
    ".markdown": pages.read_markdown,
    ".txt": pages.read_plain,
    ".text": pages.read_plain,
}
_PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".bmp", ".tif", ".tiff", ".svg"}
_OTHER_DOCUMENTS = {".doc", ".rtf", ".pages", ".ppt", ".pptx"}
# Beside a picture, this little text is a name or "see below", and the picture is the answer.
_WORDS_BESIDE_A_PICTURE = 20
_MOSTLY_PICTURES = gettext_noop("It has a picture or a recording, and little or no text.")


def is_handed_in(name: str) -> bool:
    """Whether the name is that of a document or a picture, which a student may hand in."""
    return "\n" not in name and _suffix(name) in {*_READERS, *_PICTURES, *_OTHER_DOCUMENTS}


def read_document(name: str, content: bytes, authors: Sequence[str] = ()) -> DocumentRecord:
    """A file's text as a record. What cannot be read, wholly or in part, has a `problem`.

    `authors` are the student's names, dropped where they are the title or a heading.
    """
    if len(content) > MAX_DOCUMENT_BYTES:
        return oversized(name)
    digest = hashlib.sha256(content).digest()
    found = _extract(_File(_suffix(name), digest, get_language(), [content]))
    text = without_byline(found.text, authors, found.title)
    problem = found.problem or (_(_MOSTLY_PICTURES) if _is_mostly_pictures(found) else "")
    return DocumentRecord(name, content, text, problem)


def oversized(name: str) -> DocumentRecord:
    return DocumentRecord(name, b"", problem=str(too_large(MAX_DOCUMENT_BYTES)))


def page_source(document: DocumentRecord) -> str:
    """A web page's HTML, or "" if it is over a limit."""
    try:
        return pages.with_stray_tags_as_text(pages.html_source(document.content))
    except UnreadableFile:
        return ""


def pictures_in(html: str) -> tuple[DocumentRecord, ...]:
    """For typed text that is mostly a picture, a record that keeps it from being blank."""
    if not _is_mostly_pictures(pages.read_markup(html)):
        return ()
    problem = " ".join([_(_MOSTLY_PICTURES), _("See it in the LMS.")])
    # The name is compared with a later upload's, so it is the same in every language.
    return (DocumentRecord("Typed text", b"", problem=problem),)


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
    language: str | None
    """That of the problem which is cached with the text."""
    content: list[bytes] = field(compare=False)


# An upload's preview reads the same files again with each change of a setting.
@cleared_on_erasure
@lru_cache(maxsize=2000)
def _extract(file: _File) -> Extract:
    content = file.content.pop()
    if file.suffix in _PICTURES:
        return Extract(problem=_("It is a picture."))
    if file.suffix not in _READERS:
        return Extract(problem=_("Only DOCX, PDF, ODT, HTML, Markdown and text files can be read."))
    try:
        found = _READERS[file.suffix](content)
    except UnreadableFile as error:
        return Extract(problem=str(error))
    except MemoryError:
        raise
    except Exception:  # each library passes on whatever its ZIP, XML or font parser raises
        return Extract(
            problem=_("It is damaged, or not a real %(format)s file.")
            % {"format": file.suffix[1:].upper()}
        )
    return Extract(problem=str(too_long())) if len(found.text) > MAX_ANSWER_LENGTH else found


def _is_mostly_pictures(found: Extract) -> bool:
    return found.has_pictures and len(found.text.split()) < _WORDS_BESIDE_A_PICTURE


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _sort_name(name: str) -> str:
    """Letters and digits only, since each LMS replaces other characters when it makes a ZIP."""
    base = unicodedata.normalize("NFC", PurePosixPath(name).name).casefold()
    return "".join(filter(str.isalnum, base))
