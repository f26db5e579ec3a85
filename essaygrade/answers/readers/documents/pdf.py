"""Asking the capped process for a PDF's pages, and saying what they leave out."""

import json
import re
from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from essaygrade.answers.pdf_pages.found import (
    LEVEL,
    LOWERED,
    RAISED,
    UNKNOWN,
    Line,
    Page,
    Refusal,
    Unread,
)
from essaygrade.answers.pdf_pages.margins import without_margins
from essaygrade.answers.pdf_pages.reflow import paragraphs
from essaygrade.answers.readers.documents.extract import Extract
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import (
    MAX_PAGES,
    MAX_PDF_MEMORY_BYTES,
    MAX_PDF_SECONDS,
    MAX_UNTIDIED_LENGTH,
    READ_AT_ONCE,
    megabytes,
    too_long,
)
from essaygrade.answers.readers.text import from_paragraphs, lowered, raised
from essaygrade.core.capped.function import Function
from essaygrade.core.capped.pool import Caps, OverMemory, OverTime, Pool, Stopped, Unavailable
from essaygrade.core.errors import Refused
from essaygrade.courses.personal_data import cleared_on_erasure

_POOL = cleared_on_erasure(
    Pool(
        Function("essaygrade.answers.pdf_pages.document:read_pages"),
        Caps(MAX_PDF_MEMORY_BYTES, MAX_PDF_SECONDS),
        READ_AT_ONCE,
    )
)
_UNNAMED_BULLET = re.compile(f"{UNKNOWN} [^{UNKNOWN}]+")
_OFF_THE_LINE = re.compile(f"([{RAISED}{LOWERED}])([^{LEVEL}]*){LEVEL}")


def read_pdf(content: bytes) -> Extract:
    pages = _pages(content)
    text = from_paragraphs(paragraphs(without_margins(pages)))
    if text.count(UNKNOWN) > max(len(text) / 50, 3):
        return Extract(problem=_("Its fonts do not say which letters they draw."))
    problems = list(_problems(pages, text))
    if any(page.has_fields for page in pages) and not any(page.is_filled_in for page in pages):
        problems.insert(0, _("It is a form with nothing typed into it."))
        # An essay may have a form as its cover.
        if all(page.has_fields or not page.lines for page in pages):
            text = ""
    return Extract(text, " ".join(problems) or ("" if text else _("It has no text.")))


def _pages(content: bytes) -> list[Page]:
    limits = json.dumps([MAX_PAGES, MAX_UNTIDIED_LENGTH]).encode()
    try:
        reply = _POOL.run(b"%b\n%b" % (limits, content))
    except OverMemory:
        raise UnreadableFile(
            _("Reading it takes more than the limit of %(limit)s of memory.")
            % {"limit": megabytes(MAX_PDF_MEMORY_BYTES)}
        ) from None
    except OverTime:
        raise UnreadableFile(
            _("Reading it takes longer than the limit of %(limit)s seconds.")
            % {"limit": MAX_PDF_SECONDS}
        ) from None
    except Stopped:
        raise UnreadableFile(_("The program that reads PDFs failed on it.")) from None
    except Unavailable as error:
        # Not the file's fault, so nothing may be stored about it.
        raise Refused(
            _(
                "The program that reads PDFs could not run. "
                "Try again, or tell the site's administrator."
            )
        ) from error
    if isinstance(reply, str):
        raise _refused(Refusal(reply))
    pages = [Page(*page) for page in reply]
    return [page._replace(lines=[_typed(Line(*line)) for line in page.lines]) for page in pages]


def _refused(refusal: Refusal) -> UnreadableFile:
    if refusal is Refusal.LENGTH:
        return too_long()
    reasons = {
        Refusal.PASSWORD: _("It is protected by a password."),
        Refusal.DAMAGED: _("It is damaged, or not a real %(format)s file.") % {"format": "PDF"},
        Refusal.PAGES: _("It has more than the limit of %(limit)s pages.") % {"limit": MAX_PAGES},
    }
    return UnreadableFile(reasons[refusal])


def _typed(line: Line) -> Line:
    text = _OFF_THE_LINE.sub(_shifted, line.text)
    return line._replace(text=text or " ")


def _shifted(found: re.Match[str]) -> str:
    before = found.string[max(found.start() - 1, 0) : found.start()]
    return raised(found[2], before) if found[1] == RAISED else lowered(found[2])


def _problems(pages: Sequence[Page], text: str) -> Iterator[str]:
    unread = {kind for page in pages for kind in page.unread}
    unnamed = [line.text for page in pages for line in page.lines if UNKNOWN in line.text]
    # A list's bullets often have no name.
    if len(unnamed) == 1 or not all(map(_UNNAMED_BULLET.fullmatch, unnamed)):
        unread.add(Unread.GLYPHS)
    if not any(page.is_filled_in for page in pages):
        unread.discard(Unread.EMPTY_FIELD)
    scanned = [str(number) for number, page in enumerate(pages, 1) if Unread.SCAN in page.unread]
    if scanned and not text:
        yield _("It is a scan or a picture, with no text.")
    elif scanned:
        yield ngettext(
            "Page %(pages)s is a scan or a picture, with no text.",
            "Pages %(pages)s are scans or pictures, with no text.",
            len(scanned),
        ) % {"pages": ", ".join(scanned)}
    sentences = {
        Unread.FIGURE: _("It has a picture or a drawing."),
        Unread.FORMULA: _("It has a formula or other text that cannot be read line by line."),
        Unread.STRUCK: _("It has struck-out words, which are left out of the text."),
        Unread.MARKS: _("It has ink, stamps or other marks on its pages."),
        Unread.GLYPHS: _("It has signs that its fonts do not name."),
        Unread.ATTACHMENT: _("It has a file or a form inside it that cannot be read."),
        Unread.EMPTY_FIELD: _("It is a form, and the largest field on a page is empty."),
    }
    yield from (sentence for kind, sentence in sentences.items() if kind in unread)
