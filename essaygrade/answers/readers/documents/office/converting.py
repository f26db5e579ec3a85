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
from essaygrade.answers.readers.documents.office.draft import FIGURE, MATHML, Draft
from essaygrade.answers.readers.documents.pandoc import to_html
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import (
    MAX_DOCUMENT_BYTES,
    MAX_HTML_LENGTH,
    MAX_UNTIDIED_LENGTH,
    too_long,
)

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_SHOWN = {"image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/svg+xml"}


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

    return _with_mathml(draft, FIGURE.sub(figure, _converted(draft)))


def read_office(content: bytes) -> Extract:
    draft = _simplified(content)
    if draft.paragraphs is None:
        html = _converted(draft)
    else:  # as in most essays, which are read in less time than pandoc takes to start
        html = "".join(f"<p>{escape(one, False)}</p>" for one in draft.paragraphs)
        html = html.replace("\n", "<br>")
    with_pictures = FIGURE.sub(lambda one: "<img>" * (one[0] in draft.pictures), html)
    found = read_markup(_with_mathml(draft, with_pictures))
    problems = dict.fromkeys([found.problem, *problems_of(draft, html)])
    return replace(found, problem=" ".join(filter(None, problems)))


def _simplified(content: bytes) -> Draft:
    if content.startswith(_OLD_OFFICE):
        raise UnreadableFile(_("It is protected by a password, or in Word's old DOC format."))
    package = DocumentPackage(content)
    # By what it holds, since a file is sometimes renamed in place of being converted.
    is_odt = opendocument.MANIFEST in package.sizes
    if is_odt and b"encryption-data" in package.read_xml(opendocument.MANIFEST):
        raise UnreadableFile(_("It is protected by a password."))
    draft = Draft(package)
    (opendocument if is_odt else word).simplify(draft)
    mathml_length = sum(map(len, draft.mathml.values()))
    if len(draft.text) > MAX_UNTIDIED_LENGTH or mathml_length > MAX_HTML_LENGTH:
        raise too_long()
    return draft


def _converted(draft: Draft) -> str:
    if draft.has(opendocument.MANIFEST):
        return opendocument.with_restarts(to_html(draft.packed(), "odt"))
    return to_html(draft.packed(), "docx")


def _with_mathml(draft: Draft, html: str) -> str:
    unused = dict(draft.mathml)
    return MATHML.sub(lambda one: unused.pop(one[0], ""), html)
