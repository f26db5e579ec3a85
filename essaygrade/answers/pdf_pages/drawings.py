"""What is drawn on a page besides text: pictures, curves, and straight rules and boxes."""

import ctypes
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from essaygrade.answers.pdf_pages.geometry import Box, Frame
from essaygrade.answers.pdf_pages.parts import Part, bounds, matrix_of
from essaygrade.answers.pdf_pages.rows import Row

# In points.
_THIN, _BULLET, _CORNER = 3.2, 8, 16
# Of a page's height: where a header may be, and where the body never is.
_EDGE_SHARE, _MARGIN_SHARE = 0.14, 0.06
_MOST_BARS = 200


class Figure(NamedTuple):
    box: Box
    checksum: int = 0
    """Of a picture. A curve has none."""


@dataclass
class Drawings:
    pictures: list[Figure] = field(default_factory=list)
    curves: list[Figure] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    shaded: list[Box] = field(default_factory=list)

    def figures(
        self, rows: Sequence[Row], tick_boxes: Sequence[Box], page_height: float
    ) -> set[Figure]:
        """What may say something, unlike a bullet, a border, a tick box or a letterhead."""
        found = [
            *self.pictures,
            *self.curves,
            *map(Figure, _bars([box for box in self.shaded if not _has_text(box, rows)])),
        ]
        return {
            Figure(Box(*map(round, box)), checksum)
            for box, checksum in found
            if not _is_letterhead(box, page_height)
            and not _is_bullet(box, rows)
            and not any(one.holds(*box[:2], 3) and one.holds(*box[2:], 3) for one in tick_boxes)
        }


def read_drawings(parts: Sequence[Part], frame: Frame) -> Drawings:
    drawings = Drawings()
    for part, kind, outer in parts:
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            continue
        box = frame.box(*outer.on_rect(*bounds(part)))
        if min(box.width, box.height) <= _THIN:
            drawings.rules.append(box)
        elif kind == pdfium.FPDF_PAGEOBJ_PATH:
            _add_path(drawings, part, matrix_of(part).multiply(outer), frame, box)
        else:
            drawings.pictures.append(Figure(box, _checksum(part)))
    return drawings


def _checksum(picture: Any) -> int:
    data = ctypes.create_string_buffer(pdfium.FPDFImageObj_GetImageDataRaw(picture, None, 0))
    pdfium.FPDFImageObj_GetImageDataRaw(picture, data, len(data))
    return zlib.crc32(data)


def _add_path(drawings: Drawings, path: Any, matrix: PdfMatrix, frame: Frame, box: Box) -> None:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(path, fill, stroke)
    *colour, opacity = parts = [ctypes.c_uint() for _ in range(4)]
    pdfium.FPDFPageObj_GetFillColor(path, *parts)
    is_shaded = fill.value and opacity.value and min(one.value for one in colour) < 250
    if not (is_shaded or stroke.value):
        return
    straight, bent, is_boxy = [], 0.0, True
    for (x1, y1, _), (x2, y2, kind) in pairwise(_points(path, matrix, frame)):
        step = Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))
        if kind == pdfium.FPDF_SEGMENT_LINETO and min(step.width, step.height) < 0.5:
            straight.append(step)
        elif kind != pdfium.FPDF_SEGMENT_MOVETO:
            length = max(step.width, step.height)
            bent += length
            is_boxy &= length < (_CORNER if kind == pdfium.FPDF_SEGMENT_BEZIERTO else _THIN)
    # A box may have round corners.
    if not is_boxy or bent > sum(step.width + step.height for step in straight) / 2:
        drawings.curves.append(Figure(box))
        return
    if stroke.value:
        drawings.rules += [step for step in straight if step.width or step.height]
    if is_shaded:
        drawings.shaded.append(box)


def _points(path: Any, matrix: PdfMatrix, frame: Frame) -> Iterator[tuple[float, float, int]]:
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(pdfium.FPDFPath_CountSegments(path)):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        kind = pdfium.FPDFPathSegment_GetType(segment)
        yield *frame.point(*matrix.on_point(x.value, y.value)), kind


def _has_text(box: Box, rows: Sequence[Row]) -> bool:
    level = (row for row in rows if box.bottom <= row.base <= box.top)
    return any(box.left < one.middle < box.right for row in level for one in row.glyphs)


def _bars(boxes: Sequence[Box]) -> Iterator[Box]:
    """A chart's bars start level and are equally thick. Unlike cells, they differ in length."""
    for one, other in combinations(boxes[:_MOST_BARS], 2):
        is_as_wide, is_as_high = (
            abs(one.width - other.width) < 1,
            abs(one.height - other.height) < 1,
        )
        if (abs(one.bottom - other.bottom) < 1 and is_as_wide and not is_as_high) or (
            abs(one.left - other.left) < 1 and is_as_high and not is_as_wide
        ):
            yield one


def _is_letterhead(box: Box, page_height: float) -> bool:
    low, high = box.bottom / page_height, box.top / page_height
    near, far = min((low, high), (1 - high, 1 - low))
    return near < _MARGIN_SHARE and far < _EDGE_SHARE


def _is_bullet(box: Box, rows: Sequence[Row]) -> bool:
    return max(box.width, box.height) <= _BULLET and any(
        row.base - row.size / 4 < box.bottom < row.base + row.size / 2
        and (0 < row.left - box.right < 2 * row.size or 0 < box.left - row.right < 2 * row.size)
        for row in rows
    )
