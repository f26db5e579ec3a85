"""Telling an editor's HTML from text that only has angle brackets in it."""

import re
from collections import Counter
from collections.abc import Sequence

from essaygrade.answers.readers.documents.elements import BLOCKS, EMPTY
from essaygrade.answers.readers.documents.markup.page import read_markup

_INLINE = """a abbr audio b big br cite code col colgroup del em embed font i iframe img input ins
    kbd label mark object param s small source span strike strong sub sup tbody tfoot thead track tt
    u video wbr"""
_EDITORS_TAGS = BLOCKS | set(_INLINE.split())
_NEED_NO_CLOSING = {"br", "hr", "wbr", "col", "p", "li", "tr", "td", "th", "img", "embed"}
# With no value among its attributes, "<b and c>" is no tag.
_TAG = re.compile(
    r"""<(?P<end>/?)(?P<name>[a-z][\w:-]*+)(?P<attributes>
        (?=[^<>=]*+=)(?:\s*+[\w:.-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++))?)*+
        |(?:\s++(?:controls|checked|disabled|hidden|reversed|nowrap|alt|data-[\w-]++))*+
    )\s*+(?P<closed>/?)>""",
    re.IGNORECASE | re.VERBOSE,
)
_OPENING = re.compile(r"<(?=[a-z])", re.IGNORECASE)
_QUOTED_VALUE = re.compile(r"""<[a-z][^<>]*\w=["']""", re.IGNORECASE)
_FOREIGN = re.compile(r"<(math|svg|style)\b(?:(?!<\1\b).)*?</\1>|<!--(?:(?!<!--).)*?-->", re.S)
_TALK_OF_TAGS = re.compile(
    r"(?:^|\s)</?\w+ ?/?>(?:[- ](?:tag|element)|\s*(?:and|or|,|\.\.\.|…)\s*</)", re.IGNORECASE
)
_NOTHING = re.compile(
    r"(?!</?(?:p|div|span)>\Z)(?:</?(?:p|div|span|br)\b[^<>]{0,200}>|&nbsp;|&#160;|\s)++",
    re.IGNORECASE,
)
_HARD_SPACE = re.compile(r"\w&nbsp;\w")
_ENTITY = re.compile(r"&#?\w{2,8};")
_PARAGRAPH = re.compile(r"<(?:p|div|span|ul|ol)\b", re.IGNORECASE)
_ABOUT_MARKUP = re.compile(
    r"(?<![a-z])(?:x?html|xml|css|jsx|markup|tags|(?:which|what|a|the) tag)(?![a-z])"
    r"|\bweb ?page|</?[a-z][a-z\d]*>",
    re.IGNORECASE,
)


def editors_html(cell: str) -> str | None:
    """The HTML in a column that an editor is known to fill, or None if the cell is plain text.

    Brackets that begin no tag, as in "a<b and c>d", stay text.
    """
    tags = list(_TAG.finditer(cell))
    closed = {tag["name"].lower() for tag in tags if tag["end"]}
    known = closed | _NEED_NO_CLOSING
    opened = {tag.start(): tag for tag in tags if not tag["end"] and tag["name"].lower() in known}
    brackets = (found.start() for found in _OPENING.finditer(cell))
    described = {place for place in brackets if _QUOTED_VALUE.match(cell, place)}
    # "Use <p> or <li>" is a student's own text, and so is "<br>" with nothing to break.
    is_marked_up = described or any(
        tag["name"].lower() in closed
        or tag["attributes"]
        or (tag["name"].lower() == "br" and cell.lower() != "<br>")
        or (tag["name"].lower() == "p" and tag.start() == 0 and len(cell) > len("<p>"))
        for tag in opened.values()
    )
    if not is_marked_up:
        return None
    starts = described | opened.keys()
    return _OPENING.sub(lambda found: "<" if found.start() in starts else "&lt;", cell)


def is_about_markup(question: str, cells: Sequence[str]) -> bool:
    """Whether the tags are the answer, by the question's words or by how most students use them."""
    if _ABOUT_MARKUP.search(read_markup(question).text if is_markup(question) else question):
        return True
    filled = [cell for cell in cells if cell]
    tagged = [cell for cell in filled if _TAG.search(cell) or _ENTITY.search(cell)]
    typed = [cell for cell in tagged if not (_PARAGRAPH.match(cell) and is_markup(cell))]
    # Where no editor has left its paragraphs, a student typed "<b>" and may have meant it.
    has_editor = len(typed) < len(tagged) or any(map(_NOTHING.fullmatch, typed))
    return not has_editor or 2 * len(typed) > len(filled)


def is_markup(text: str) -> bool:
    """Whether any table's cell is an editor's HTML. In doubt it is text, which loses nothing."""
    text = text.strip()
    if _NOTHING.fullmatch(text):
        return True
    if "<" not in text:
        return "&" in text and bool(_HARD_SPACE.search(text))
    text = _FOREIGN.sub(lambda found: "<span></span>" if found[1] else "", text)
    tags = list(_TAG.finditer(text))
    names = [tag["name"].lower() for tag in tags]
    if not tags or not all(name in _EDITORS_TAGS or ":" in name for name in names):
        return False
    paired = [tag for tag in tags if tag["name"].lower() not in EMPTY and not tag["closed"]]
    opened = Counter(tag["name"].lower() for tag in paired if not tag["end"])
    closed = Counter(tag["name"].lower() for tag in paired if tag["end"])
    if tags[0].start() == 0 and tags[-1].end() == len(text) and names[0] in BLOCKS and closed:
        return bool(opened & closed) and not _TALK_OF_TAGS.match(text)
    # An editor closes its tags, and escapes any other bracket that could start one.
    has_stray = re.search(r"</?[a-zA-Z]", _TAG.sub("", text))
    if opened != closed or has_stray or _TALK_OF_TAGS.search(text):
        return False
    return bool(opened) or any(tag["attributes"] or _touches_text(tag) for tag in tags)


def _touches_text(tag: re.Match[str]) -> bool:
    """Unlike the tag in "end a line with <br>."."""
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 1]
    return before not in " (\"'“‘`" or after.isalnum() or after in ("<", "\n", "\r")
