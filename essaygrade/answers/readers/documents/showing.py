"""A document as a web page, for a grader to compare with its text."""

from pathlib import PurePosixPath

from bs4 import BeautifulSoup
from django.utils.translation import gettext as _

from essaygrade.answers.readers.decoding import read_text
from essaygrade.answers.readers.documents import office
from essaygrade.answers.readers.documents.pandoc import PandocUnavailable, to_html
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import MAX_MARKUP_BYTES, too_large

_MARKDOWN = "commonmark+pipe_tables+strikeout+tex_math_dollars-raw_html"
_WEB_PAGE = "html-raw_html"


def as_page_body(name: str, content: bytes) -> str:
    """HTML for a sandboxed frame only, since it is the student's."""
    suffix = PurePosixPath(name).suffix.lower()
    try:
        if suffix in (".docx", ".odt"):
            return office.as_html(content)
        page = _from_markup(content, _WEB_PAGE if suffix in (".html", ".htm") else _MARKDOWN)
        # Canvas heads a typed answer "<assignment>: <student>", even when grading is anonymous.
        if name.endswith("_text.html") and page.h1:
            page.h1.decompose()
        return str(page)
    except (MemoryError, PandocUnavailable):
        raise
    except Exception as error:  # its problem, which the page shows, has the cause
        raise UnreadableFile(_("It cannot be shown here. Download it.")) from error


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
