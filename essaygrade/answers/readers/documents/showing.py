"""A document as a web page, for a grader to compare with its text."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from bs4 import BeautifulSoup
from bs4.element import NavigableString, Tag
from django.utils.translation import gettext as _

from essaygrade.answers.readers.decoding import read_text
from essaygrade.answers.readers.documents import office
from essaygrade.answers.readers.documents.bylines import without_byline
from essaygrade.answers.readers.documents.pandoc import PandocUnavailable, to_html
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import MAX_MARKUP_BYTES, too_large

_MARKDOWN = "commonmark+pipe_tables+strikeout+tex_math_dollars-raw_html"
_WEB_PAGE = "html-raw_html"
_BLOCKS_SEARCHED = 6


def as_page_body(name: str, content: bytes, hidden_names: Sequence[str] = ()) -> str:
    """HTML for a sandboxed frame only, since it is the student's."""
    suffix = PurePosixPath(name).suffix.lower()
    try:
        if suffix in (".docx", ".odt"):
            page = BeautifulSoup(office.as_html(content), "html.parser")
        else:
            page = _from_markup(content, _WEB_PAGE if suffix in (".html", ".htm") else _MARKDOWN)
        # Canvas heads a typed answer "<assignment>: <student>", even when grading is anonymous.
        if name.endswith("_text.html") and page.h1:
            page.h1.decompose()
        _drop_byline(page, hidden_names)
        return str(page)
    except (MemoryError, PandocUnavailable):
        raise
    except Exception as error:  # its problem, which the page shows, has the cause
        raise UnreadableFile(_("It cannot be shown here. Download it.")) from error


def _drop_byline(page: BeautifulSoup, names: Sequence[str]) -> None:
    """As from the answer's text. The rest of a line keeps its pictures and formulas."""
    for block in page.select("p, h1, h2, h3, h4, td", limit=_BLOCKS_SEARCHED) if names else ():
        for line in _lines(block):
            text = "".join(line).strip()
            # A name is kept if it is all that there is.
            rest = without_byline(f"{text}\n…", names).removesuffix("…").strip()
            if rest != text:
                line[0].insert_before(rest)
                for piece in line:
                    piece.extract()


def _lines(block: Tag) -> list[list[NavigableString]]:
    lines: list[list[NavigableString]] = [[]]
    for one in block.descendants:
        if isinstance(one, Tag) and one.name == "br":
            lines.append([])
        elif isinstance(one, NavigableString) and not one.find_parent("math"):
            lines[-1].append(one)
    return lines


def _from_markup(content: bytes, source: str) -> BeautifulSoup:
    if len(content) > MAX_MARKUP_BYTES:
        raise too_large(MAX_MARKUP_BYTES)
    text, _decoding = read_text(content, "")
    page = BeautifulSoup(to_html(text.encode(), source), "html.parser")
    # A sandbox lets its frame follow a link.
    for link in page.select("a[href]:not([href^='#'])"):
        del link["href"]
    for other in page.select("iframe, embed, object, link, meta, script"):
        other.decompose()
    return page
