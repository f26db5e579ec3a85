"""DOCX and ODT, as they read with tracked changes accepted and without comments or page headers."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import docx
import odfdo
from django.utils.translation import gettext as _
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from essaygrade.answers.readers.archives import check_document, open_archive
from essaygrade.answers.readers.documents.extract import Extract
from essaygrade.answers.readers.limits import MAX_UNTIDIED_LENGTH, too_long
from essaygrade.answers.readers.text import from_paragraphs, raised

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_NOTES = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
# Word writes each text box twice, the second time as a fallback for older programs.
_WORD_UNSEEN = (
    qn("w:del"),
    qn("w:moveFrom"),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)
_WORD_PICTURES = ".//w:drawing | .//w:pict | .//w:object | .//w:altChunk"
_ODT_UNSEEN = ".//office:annotation | .//text:tracked-changes | .//text:note-citation"
_ODT_NOT_TEXT = {"office:binary-data", "svg:title", "svg:desc"}
_ODT_RAISING_STYLES = """//style:style[style:text-properties[
    starts-with(@style:text-position, "super") or substring-before(@style:text-position, "%") > 0
]]/@style:name"""
_ODT_PARAGRAPHS = (
    "(.//text:p | .//text:h)[not(ancestor::text:p or ancestor::text:h)]"  # the outer holds its text
)


def read_docx(content: bytes) -> Extract:
    if content.startswith(_OLD_OFFICE):
        return Extract(problem=_("It is protected by a password, or in Word's old DOC format."))
    with open_archive(content) as package:
        check_document(package)
    document = docx.Document(io.BytesIO(content))
    body = document.element.body
    links = document.part.rels.values()
    linked = dict.fromkeys(link.target_part for link in links if link.reltype in _NOTES)
    notes = [parse_xml(part.blob) for part in linked]
    text = _text_of(one for part in (body, *notes) for one in _word_paragraphs(part))
    return Extract(text, _pictures(body.xpath(_WORD_PICTURES)))


def read_odt(content: bytes) -> Extract:
    with open_archive(content) as package:
        check_document(package)
        if b"encryption-data" in package.read("META-INF/manifest.xml"):
            return Extract(problem=_("It is protected by a password."))
    body = odfdo.Document(io.BytesIO(content)).body
    raising = set(map(str, body.xpath(_ODT_RAISING_STYLES)))
    for span in body.get_elements(".//text:span") if raising else []:
        if span.get_attribute_string("text:style-name") in raising:
            span.text = raised(span.text)
    for unseen in body.get_elements(_ODT_UNSEEN):
        unseen.delete()
    notes = body.get_elements(".//text:note-body")
    for note in body.get_elements(".//text:note"):
        note.delete()
    paragraphs = (one for part in (body, *notes) for one in part.get_elements(_ODT_PARAGRAPHS))
    text = _text_of(map(_odt_text, paragraphs))
    return Extract(text, _pictures(body.get_elements(".//draw:image | .//draw:object")))


def _text_of(paragraphs: Iterable[str]) -> str:
    kept, length = [], 0
    for paragraph in paragraphs:
        kept.append(paragraph)
        length += len(paragraph)
        if length > MAX_UNTIDIED_LENGTH:
            raise too_long()
    return from_paragraphs(kept)


def _odt_text(element: odfdo.Element) -> str:
    """odfdo's own adds links' and pictures' addresses, and repeats repeated rows and spaces."""
    if element.tag == "text:s":
        return " "
    if element.tag in _ODT_NOT_TEXT:
        return ""
    inner = "".join(_odt_text(child) + (child.tail or "") for child in element.children)
    return element.text + inner + "\n" * (element.tag in ("text:p", "text:h"))


def _word_paragraphs(part: Any) -> Iterator[str]:
    """python-docx's own list leaves out tracked insertions, formulas and text boxes."""
    for paragraph in part.iter(qn("w:p")):
        runs = (
            run
            for run in paragraph.iter(qn("w:r"), qn("m:t"))
            if next(run.iterancestors(qn("w:p"), *_WORD_UNSEEN)) is paragraph
        )
        if next(paragraph.iterancestors(*_WORD_UNSEEN), None) is None:
            yield "".join(map(_run_text, runs))


def _run_text(run: Any) -> str:
    text, style = run.text or "", run.find(qn("w:rPr"))
    if style is None:
        return text
    if style.vanish is not None and style.vanish.val:
        return ""
    # LibreOffice may give a superscript as a distance from the baseline.
    is_raised = style.superscript or style.xpath("w:position[@w:val > 0]")
    return raised(text) if is_raised else text


def _pictures(found: object) -> str:
    return _("It has a picture or a recording.") if found else ""
