"""The PDFs of Moodle's essay download plugin, which heads each page with a title and a name."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from html import unescape
from itertools import groupby

from django.utils.translation import gettext as _

from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import MAX_DOCUMENT_BYTES, MAX_NAME_LENGTH, MAX_PAGES
from essaygrade.answers.readers.submissions.handed_in import Attachment, read_together
from essaygrade.answers.records import DocumentRecord

# The plugin's library, TCPDF, writes both of these unpacked.
_AUTHOR = re.compile(rb"<dc:creator>\s*<rdf:Seq>\s*<rdf:li>([^<]{1,500})<")
_PAGE_LIST = re.compile(rb"/Kids \[([\d\sR]{1,6000})\]\s*/Count \d+")
_FOOTER = r"(?:Page|Seite|Sivu|Sida|Side|Página|Pagina) \d+"
_CREDIT = "Powered by TCPDF (www.tcpdf.org)"
_LONGEST_TITLE = 6
"""In words, with "Presented to:"."""


def names_in(content: bytes, folder_name: str) -> list[str]:
    """How the header may write the student's name, which has a template of its own."""
    author = _AUTHOR.search(content)
    words = folder_name.split()[:_LONGEST_TITLE]
    turned = (" ".join(words[turn:] + words[:turn]) for turn in range(len(words)))
    return [*([unescape(author[1].decode(errors="replace"))] if author else []), *turned]


def split_header(text: str, names: Sequence[str]) -> tuple[str, str]:
    """The pages' title, and the text without their headers and footers."""
    text = text.replace(_CREDIT, "")
    spelt = (r"\W*".join(re.findall(r"[^\W_]", name[:MAX_NAME_LENGTH])) for name in names)
    name = rf"(?:{'|'.join(filter(None, spelt)) or '(?!)'})(?:[^\w\s]*)(?!\S)"
    found = re.match(rf"((?:[^\s.?!]+\s+){{0,{_LONGEST_TITLE}}}?){name}", text)
    title = " ".join(found[1].split()) if found else ""
    words = r"\s+".join(map(re.escape, (title or "Response").split()))
    later = rf"(?:{_FOOTER}\s+)?{words}\s+{name}"
    first, *others = (
        page.strip() for page in re.split(later, text[found.end() :] if found else text)
    )
    for page in others:
        first += (" " if first[-1:].isalnum() and page[:1].islower() else "\n\n") + page
    return title, re.sub(rf"(?:^|\n){_FOOTER}(?=\n|$)", "", first).strip()


def by_page(entry: Entry) -> list[DocumentRecord]:
    """Each page on its own, and so with its header. Empty if it cannot be divided."""
    content = _content(entry)
    pages = range(min(len(_pages(content)), MAX_PAGES + 1))
    # Each part is as large as the whole.
    if len(pages) > MAX_PAGES or len(pages) * len(content) > 4 * MAX_DOCUMENT_BYTES:
        return []
    return read_together([_part(entry, content, [page]) for page in pages])


def by_question(entry: Entry, folder_name: str) -> list[DocumentRecord]:
    """An all-in-one file's answers, which begin where the number in the title changes."""
    names = names_in(content := _content(entry), folder_name)
    titles = (split_header(page.text, names)[0] for page in by_page(entry))
    numbers = ["".join(re.findall(r"\d", title)) for title in titles]
    runs = [(n, list(run)) for n, run in groupby(range(len(numbers)), numbers.__getitem__)]
    if not runs or [n for n, _run in runs] != [str(n) for n in range(1, len(runs) + 1)]:
        raise UnreadableFile(
            _(
                "%(file_name)s cannot be divided into its questions. Download it again without "
                "“All answers in one file per attempt”."
            )
            % {"file_name": entry.path.name}
        )
    return read_together([_part(entry, content, run) for _n, run in runs])


def _content(entry: Entry) -> bytes:
    with suppress(UnreadableFile):
        return entry.read() if entry.size <= MAX_DOCUMENT_BYTES else b""
    return b""


def _pages(content: bytes) -> list[bytes]:
    found = _PAGE_LIST.search(content)
    return re.findall(rb"\d+ \d+ R", found[1]) if found else []


def _part(entry: Entry, content: bytes, wanted: Sequence[int]) -> Attachment:
    """The file with a shorter list of pages, so that it is parsed only where documents are."""
    pages = _pages(content)
    listed = b"/Kids [%b]/Count %d" % (b" ".join(pages[n] for n in wanted), len(wanted))
    # Everything else must stay at its place in the file.
    part = _PAGE_LIST.sub(lambda found: listed.ljust(len(found[0])), content, count=1)
    return Attachment(replace(entry, read=lambda: part), "response.pdf")
