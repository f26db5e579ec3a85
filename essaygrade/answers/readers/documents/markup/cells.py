"""Telling an editor's HTML from text that only has angle brackets in it."""

import re
from collections import Counter

from essaygrade.answers.readers.documents.elements import BLOCKS, EMPTY

_INLINE = """a abbr audio b big br cite code col colgroup del em embed font i iframe img input ins
    kbd label mark object param s small source span strike strong sub sup tbody tfoot thead track tt
    u video wbr"""
_EDITORS_TAGS = BLOCKS | set(_INLINE.split())
_TAG = re.compile(
    r"""<(?P<end>/?)(?P<name>[a-z][\w:-]*+)(?P<attributes>(?:\s++(?:
        [\w:.-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++)
        |controls|checked|disabled|hidden|allowfullscreen|reversed|nowrap|alt|data-[\w-]++
    ))*+)\s*+(?P<closed>/?)>""",
    re.IGNORECASE | re.VERBOSE,
)
_FOREIGN = re.compile(r"<(math|svg|style)\b(?:(?!<\1\b).)*?</\1>|<!--(?:(?!<!--).)*?-->", re.S)
_TALK_OF_TAGS = re.compile(
    r"(?:^|\s)</?\w+ ?/?>(?:[- ](?:tag|element)|\s*(?:and|or|,|\.\.\.|…)\s*</)", re.IGNORECASE
)
_HARD_SPACE = re.compile(r"\A(?:\s|&nbsp;|&#160;)+\Z|\w&nbsp;\w")


def is_markup(text: str) -> bool:
    """Whether a table's cell is an editor's HTML. In doubt it is text, which loses nothing."""
    text = text.strip()
    if "<" not in text:
        return bool(_HARD_SPACE.search(text))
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
