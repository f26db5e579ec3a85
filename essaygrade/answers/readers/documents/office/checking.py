"""What is in a document and not in pandoc's HTML of it. pandoc itself says nothing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from html import unescape

from django.utils.translation import gettext as _

from essaygrade.answers.readers.documents.office.draft import FIGURE, Draft
from essaygrade.answers.readers.text import is_blank

# In pandoc's HTML every "<" begins a tag.
_FORMULA = re.compile(r"<math\b.*?</math>", re.DOTALL)
_NOTE_MARK = re.compile(r'<a [^>]*class="footnote-(?:ref|back)".*?</a>')
_TAG = re.compile(r"<[^>]*>")


def problems_of(draft: Draft, html: str) -> Iterator[str]:
    formulas = _FORMULA.findall(html)
    text = _text_of(_NOTE_MARK.sub("", _FORMULA.sub("", html)))
    if _lacks(text, draft.text):
        yield _("Some of its text could not be read.")
    lost = _letters("".join(draft.formulas)) - _letters(_text_of("".join(formulas)))
    if lost or len(formulas) < len(draft.formulas) or draft.has_unreadable_formula:
        yield _("It has a formula that could not be read.")
    if any(figure not in draft.pictures for figure in FIGURE.findall(draft.text)):
        yield _("It has a drawing, a chart or another object that could not be read.")
    if draft.link_text.strip() and draft.link_text.split() == draft.text.split():
        yield _("It links to a file or a page, which was not read.")
    if draft.has_text_in_margins:
        yield _("Its only text is in a header, a footer or a comment.")


def _text_of(html: str) -> str:
    return unescape(_TAG.sub("", html))


def _lacks(text: str, wanted: str) -> bool:
    """By each character's count, since pandoc may move a note or join two words' parts."""
    text, wanted = ("".join(one.split()) for one in (text, wanted))
    return text != wanted and not is_blank("".join(Counter(wanted) - Counter(text)))


def _letters(formula: str) -> set[str]:
    """pandoc may respell a formula's signs, but not its letters and digits."""
    return set(filter(str.isalnum, unicodedata.normalize("NFKC", formula)))
