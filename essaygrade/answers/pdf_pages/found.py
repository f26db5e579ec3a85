"""What the capped process reports."""

from enum import StrEnum
from typing import NamedTuple

UNKNOWN = "\ufffd"
RAISED, LOWERED, LEVEL = "\x01", "\x02", "\x03"
"""In a line's text, around what is above or below the line."""
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff"
UNSPACED += "\uff00-\uff9f\U00020000-\U0003ffff"
"""The scripts that put no space between words, as ranges for a pattern."""


class Refusal(StrEnum):
    PASSWORD = "password"
    DAMAGED = "damaged"
    PAGES = "pages"
    LENGTH = "length"


class Unread(StrEnum):
    """What a page has that its lines do not carry."""

    SCAN = "scan"
    FIGURE = "figure"
    FORMULA = "formula"
    STRUCK = "struck"
    MARKS = "marks"
    GLYPHS = "glyphs"
    ATTACHMENT = "attachment"
    EMPTY_FIELD = "empty field"


class Line(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    """Upwards from the foot of the page."""
    size: float
    first_word_width: float = 0
    is_right_to_left: bool = False
    is_tabbed: bool = False
    has_field: bool = False
    is_added: bool = False
    """A whole text from outside the page's flow, such as a form's field or a note."""


class Page(NamedTuple):
    width: float
    height: float
    lines: list[Line]
    unread: list[Unread]
    has_fields: bool
    is_filled_in: bool
