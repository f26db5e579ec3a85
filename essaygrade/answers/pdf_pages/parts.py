"""The texts, paths and pictures that a page is drawn from, however deep they are grouped."""

import ctypes
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix


class Part(NamedTuple):
    handle: Any
    kind: int
    outer: PdfMatrix
    """From its group's coordinates to the page's."""


def parts_of(page: Any) -> list[Part]:
    count = pdfium.FPDFPage_CountObjects(page)
    handles = (pdfium.FPDFPage_GetObject(page, index) for index in range(count))
    return list(_flattened(handles, PdfMatrix()))


def outline_inkless_text(parts: Sequence[Part]) -> None:
    """PDFium skips text with no width, such as a lone letter in a font that is not installed."""
    for handle, kind, _ in parts:
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            left, _bottom, right, _top = bounds(handle)
            if right - left < 0.01:
                pdfium.FPDFTextObj_SetTextRenderMode(handle, pdfium.FPDF_TEXTRENDERMODE_STROKE)
                pdfium.FPDFPageObj_SetStrokeWidth(handle, 0.1)
                pdfium.FPDFPageObj_Transform(handle, 1, 0, 0, 1, 0, 0)  # measures it again


def silence_repeated_spans(parts: Sequence[Part]) -> None:
    """A file may spell out what several glyphs mean, and PDFium may say that for each of them."""
    last = None
    for handle, kind, _ in parts:
        if (
            kind == pdfium.FPDF_PAGEOBJ_TEXT
            and (count := pdfium.FPDFPageObj_CountMarks(handle)) > 0
        ):
            span, length = pdfium.FPDFPageObj_GetMark(handle, count - 1), ctypes.c_ulong()
            pdfium.FPDFPageObjMark_GetParamBlobValue(span, b"ActualText", None, 0, length)
            address = ctypes.addressof(span.contents)
            if length.value and address == last:
                pdfium.FPDFPageObj_SetIsActive(handle, False)
            last = address


def bounds(handle: Any) -> list[float]:
    sides = [ctypes.c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(handle, *sides)
    return [side.value for side in sides]


def matrix_of(handle: Any) -> PdfMatrix:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(handle, matrix)
    return PdfMatrix.from_raw(matrix)


def _flattened(handles: Iterable[Any], outer: PdfMatrix) -> Iterator[Part]:
    for handle in handles:
        kind = pdfium.FPDFPageObj_GetType(handle)
        if kind == pdfium.FPDF_PAGEOBJ_FORM:
            count = pdfium.FPDFFormObj_CountObjects(handle)
            inner = (pdfium.FPDFFormObj_GetObject(handle, index) for index in range(count))
            yield from _flattened(inner, matrix_of(handle).multiply(outer))
        else:
            yield Part(handle, kind, outer)
