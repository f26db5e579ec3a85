"""HTML, Markdown and plain text."""

import re
from html.parser import HTMLParser

from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from essaygrade.answers.readers.documents.extract import Extract
from essaygrade.answers.readers.limits import MAX_HTML_LENGTH, MAX_UNTIDIED_LENGTH, too_long
from essaygrade.answers.readers.text import clean, from_paragraphs, raised

_BLOCK_NAMES = """address article aside blockquote caption dd details div dl dt figcaption figure
    footer h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table td th tr ul"""
_BLOCKS = frozenset(_BLOCK_NAMES.split())
_EMBEDDED = frozenset({"img", "svg", "video", "audio", "iframe", "object", "embed"})
_UNSEEN = ("script", "style", "template")
# Without `html`, a student's "a <b and c> d" stays text.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_EMBEDDED_FILE = re.compile(r"(?<=;base64,)[A-Za-z\d+/=]{1000,}")
_LONGEST_UNCLOSED = 1000


def html_text(html: str) -> str:
    """An HTML fragment as text, with a blank line between paragraphs."""
    return read_markup(html).text


def read_markup(html: str) -> Extract:
    page = _Page()
    page.feed(with_stray_tags_as_text(html))
    page.close()
    text, title = (from_paragraphs(["".join(parts)]) for parts in (page.parts, page.title))
    return Extract(text, _("It has a picture or a recording.") if page.has_pictures else "", title)


def with_stray_tags_as_text(html: str) -> str:
    """The HTML, with a tag or comment that never ends turned into text.

    A parser would otherwise search to the end from every later opening bracket.
    """
    parser = HTMLParser()
    parser.feed(html)
    rest = parser.rawdata
    if len(rest) <= _LONGEST_UNCLOSED:
        return html
    return html.removesuffix(rest) + rest.replace("<", "&lt;")


def html_source(text: str) -> str:
    source = _EMBEDDED_FILE.sub("", text)
    if len(source) > MAX_HTML_LENGTH:
        raise too_long(MAX_HTML_LENGTH)
    return source


def read_html(text: str) -> Extract:
    return read_markup(html_source(text))


def read_markdown(text: str) -> Extract:
    source = _EMBEDDED_FILE.sub("", text)
    if len(source) > MAX_UNTIDIED_LENGTH:
        raise too_long()
    return read_markup(_MARKDOWN.render(source))


def read_plain(text: str) -> Extract:
    text = text.strip()
    if "\0" in text:
        return Extract(problem=_("It holds binary data, not text."))
    if len(text) > MAX_UNTIDIED_LENGTH:
        raise too_long()
    return Extract(clean(text))


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.title: list[str] = []
        self.has_pictures = False
        self._inside: set[str] = set()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._inside.add(tag)
        given = dict(attrs)
        # Canvas's editor turns a formula into a picture, and keeps its LaTeX beside it.
        if formula := given.get("data-equation-content"):
            self.parts.append(formula)
        elif tag in _EMBEDDED:
            self.has_pictures = True
        elif tag == "br":
            self.parts.append("\n")
        elif tag in _BLOCKS:
            self.parts.append("\n\n")

    def handle_endtag(self, tag: str) -> None:
        self._inside.discard(tag)
        if tag in _BLOCKS:
            self._inside.discard("sup")
            self.parts.append("\n\n")

    def handle_data(self, data: str) -> None:
        if "title" in self._inside:
            self.title.append(data)
        elif self._inside.isdisjoint(_UNSEEN):
            text = data if "pre" in self._inside else re.sub(r"\s+", " ", data)
            self.parts.append(raised(text) if "sup" in self._inside else text)
