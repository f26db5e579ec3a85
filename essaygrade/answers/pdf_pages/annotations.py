"""What was added on top of a page: the answers in a form, notes, and marks."""

import ctypes
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from essaygrade.answers.pdf_pages.found import Unread
from essaygrade.answers.pdf_pages.geometry import Box, Frame

TICKED, UNTICKED = "☒", "☐"
_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_NO_CONTENT = {pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP, pdfium.FPDF_ANNOT_PRINTERMARK}
_NOTES = {pdfium.FPDF_ANNOT_TEXT, pdfium.FPDF_ANNOT_FREETEXT}
_BOXES = {pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON}
_CHOICES = {pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX}
_NO_ANSWER = {pdfium.FPDF_FORMFIELD_PUSHBUTTON, pdfium.FPDF_FORMFIELD_SIGNATURE}


class Addition(NamedTuple):
    text: str
    box: Box
    may_be_in_a_line: bool
    label: str = ""
    """What a ticked box stands for, in case nothing is printed beside it."""


@dataclass
class Annotations:
    additions: list[Addition] = field(default_factory=list)
    unread: set[Unread] = field(default_factory=set)
    has_fields: bool = False
    is_filled_in: bool = False
    text_fields: list[tuple[float, bool]] = field(default_factory=list)
    """The area of each, and whether it is filled in."""


def read_annotations(page: Any, form: Any, frame: Frame) -> Annotations:
    found = Annotations()
    for annotation in _each(page):
        kind, rect = pdfium.FPDFAnnot_GetSubtype(annotation), pdfium.FS_RECTF()
        if kind in _NO_CONTENT or pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            continue
        pdfium.FPDFAnnot_GetRect(annotation, rect)
        box = frame.box(rect.left, rect.bottom, rect.right, rect.top)
        if kind == pdfium.FPDF_ANNOT_WIDGET:
            _add_field(found, form, annotation, box)
            continue
        if text := _entry(annotation, b"Contents"):
            found.additions.append(Addition(text, box, kind == pdfium.FPDF_ANNOT_FREETEXT))
            found.is_filled_in = True
        if kind == pdfium.FPDF_ANNOT_FILEATTACHMENT:
            found.unread.add(Unread.ATTACHMENT)
        elif kind not in _NOTES or not text:
            found.unread.add(Unread.MARKS)
    # With only a name filled in, the printed question would pass for the answer.
    if found.text_fields and not max(found.text_fields)[1]:
        found.unread.add(Unread.EMPTY_FIELD)
    return found


def _each(page: Any) -> Iterator[Any]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        if annotation := pdfium.FPDFPage_GetAnnot(page, index):
            yield annotation
            pdfium.FPDFPage_CloseAnnot(annotation)


def _add_field(found: Annotations, form: Any, widget: Any, box: Box) -> None:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in _NO_ANSWER:
        return
    found.has_fields = True
    state = _entry(widget, b"AS")
    # A program that joins or splits files may lose the form and keep its fields.
    value = _text(pdfium.FPDFAnnot_GetFormFieldValue, form, widget) or _entry(widget, b"V")
    if kind in _BOXES or state:
        label = _text(pdfium.FPDFAnnot_GetFormFieldExportValue, form, widget)
        is_only = kind == pdfium.FPDF_FORMFIELD_CHECKBOX and not state
        is_ticked = state not in ("", "Off") or (
            value not in ("", "Off") and (is_only or value == label)
        )
        if kind == pdfium.FPDF_FORMFIELD_CHECKBOX:
            label = _text(pdfium.FPDFAnnot_GetFormFieldName, form, widget)
        found.additions.append(Addition(TICKED if is_ticked else UNTICKED, box, True, label))
        found.is_filled_in |= is_ticked
        return
    if kind in _CHOICES:
        value = "; ".join(_chosen(form, widget)) or value
    else:
        found.text_fields.append((round(box.width * box.height), bool(value)))
    if value:
        found.additions.append(Addition(value, box, True))
        found.is_filled_in = True
    elif _shows_text(widget) or _entry(widget, b"RV"):
        found.unread.add(Unread.MARKS)


def _chosen(form: Any, widget: Any) -> Iterator[str]:
    for index in range(pdfium.FPDFAnnot_GetOptionCount(form, widget)):
        if pdfium.FPDFAnnot_IsOptionSelected(form, widget, index):
            yield _text(pdfium.FPDFAnnot_GetOptionLabel, form, widget, index)


def _shows_text(annotation: Any) -> bool:
    drawing = _text(pdfium.FPDFAnnot_GetAP, annotation, pdfium.FPDF_ANNOT_APPEARANCEMODE_NORMAL)
    return bool(re.search(r"[^(<\s][)>]\s*\]?\s*T[jJ]", drawing))


def _entry(annotation: Any, key: bytes) -> str:
    return _text(pdfium.FPDFAnnot_GetStringValue, annotation, key)


def _text(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = (pdfium.FPDF_WCHAR * (size // 2))()
    getter(*arguments, buffer, ctypes.sizeof(buffer))
    text = bytes(buffer).decode("utf-16-le", "replace")
    return re.sub("[\0-\x08]", "", re.sub("\r\n?", "\n", text)).strip()
