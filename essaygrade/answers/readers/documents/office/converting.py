"""From a package to its text, or to HTML that shows it."""

import base64
import mimetypes
import re
from dataclasses import replace
from html import escape

from django.utils.translation import gettext as _

from essaygrade.answers.readers.archives import DocumentPackage
from essaygrade.answers.readers.documents.extract import Extract
from essaygrade.answers.readers.documents.markup import read_markup
from essaygrade.answers.readers.documents.office import opendocument, word
from essaygrade.answers.readers.documents.office.checking import problems_of
from essaygrade.answers.readers.documents.office.draft import FIGURE, Draft
from essaygrade.answers.readers.documents.pandoc import to_html
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import MAX_DOCUMENT_BYTES, MAX_UNTIDIED_LENGTH, too_long

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_SHOWN = {"image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/svg+xml"}


def read_docx(content: bytes) -> Extract:
    if content.startswith(_OLD_OFFICE):
        return Extract(problem=_("It is protected by a password, or in Word's old DOC format."))
    return _read(content)


def read_odt(content: bytes) -> Extract:
    return _read(content)


def as_html(content: bytes) -> str:
    """The document with its pictures, and a word in place of each that a browser cannot show."""
    draft = _simplified(content)
    room = MAX_DOCUMENT_BYTES

    def figure(found: re.Match[str]) -> str:
        nonlocal room
        name = draft.pictures.get(found[0], "")
        kind = mimetypes.guess_type(name)[0]
        if kind not in _SHOWN or draft.package.sizes[name] > room:
            return f"<mark>{escape(_('Download the file to see what is here.'))}</mark>"
        picture = draft.package.read(name)
        room -= len(picture)
        source = f"data:{kind};base64,{base64.b64encode(picture).decode()}"
        return f'<img src="{source}" alt="{escape(_("A picture"))}">'

    return FIGURE.sub(figure, _converted(draft))


def _read(content: bytes) -> Extract:
    draft = _simplified(content)
    if draft.paragraphs is None:
        html = _converted(draft)
    else:  # as in most essays, which are read in less time than pandoc takes to start
        html = "".join(f"<p>{escape(one, False)}</p>" for one in draft.paragraphs)
        html = html.replace("\n", "<br>")
    found = read_markup(FIGURE.sub(lambda one: "<img>" * (one[0] in draft.pictures), html))
    problems = dict.fromkeys([found.problem, *problems_of(draft, html)])
    return replace(found, problem=" ".join(filter(None, problems)))


def _simplified(content: bytes) -> Draft:
    package = DocumentPackage(content)
    # By what it holds, since a file is sometimes renamed in place of being converted.
    is_odt = opendocument.MANIFEST in package.sizes
    if is_odt and b"encryption-data" in package.read_xml(opendocument.MANIFEST):
        raise UnreadableFile(_("It is protected by a password."))
    draft = Draft(package)
    (opendocument if is_odt else word).simplify(draft)
    if len(draft.text) > MAX_UNTIDIED_LENGTH:
        raise too_long()
    return draft


def _converted(draft: Draft) -> str:
    if not draft.has(opendocument.MANIFEST):
        return to_html(draft.packed(), "docx")
    # pandoc sets each of an ODT's formulas on a line of its own, even in mid-sentence.
    return to_html(draft.packed(), "odt").replace('<math display="block"', "<math")
