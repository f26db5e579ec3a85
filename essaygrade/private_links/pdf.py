"""A student's released marks as a PDF. A character that it cannot show is named, never dropped."""

import io
import re
import threading
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from xml.sax.saxutils import escape

from django.utils.translation import gettext as _
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate

from essaygrade.answers.points import format_points
from essaygrade.grading.release.released import Report
from essaygrade.private_links.fonts import BOLD, PLAIN, characters_of, font_for

_TEXT = ParagraphStyle("text", fontName=PLAIN, fontSize=10, leading=14, spaceAfter=4)
_TITLE = ParagraphStyle("title", _TEXT, fontName=BOLD, fontSize=15, leading=20)
_STRONG = ParagraphStyle("strong", _TEXT, fontName=BOLD)
_QUESTION = ParagraphStyle("question", _STRONG, spaceBefore=14, keepWithNext=True)
_PASSAGE = ParagraphStyle("passage", _TEXT, backColor="#fdf2d6")
_REMARK = ParagraphStyle("remark", _TEXT, leftIndent=18, textColor="#24508f")

# These only guide line breaks or pick a glyph's style.
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufe0e\ufe0f\ufeff]")
# Equation editors write an ordinary variable in these italics, Latin or Greek.
_ITALIC = re.compile("[\U0001d434-\U0001d467\U0001d6e2-\U0001d71b]")
# A font keeps one position in its file, for all the documents that use it.
_writing = threading.Lock()


def as_pdf(report: Report) -> bytes:
    content, texts = io.BytesIO(), list(_texts(report))
    if lacks_characters(report):
        warning = _(
            "This file cannot show some characters, and gives their codes instead, like [U+4E2D]. "
            "Ask your instructor for your private link, which shows them all."
        )
        texts.insert(0, (warning, _STRONG))
    with _writing:
        characters_of(PLAIN), characters_of(BOLD)
        lines = [
            Paragraph(_markup(line, style.fontName), style)
            for text, style in texts
            for line in _lines(text)
        ]
        title = report.delivery.release.assessment.title
        SimpleDocTemplate(content, pagesize=A4, title=title, author="", subject="").build(lines)
    return content.getvalue()


def lacks_characters(report: Report) -> bool:
    used = {one for text, _style in _texts(report) for line in _lines(text) for one in line}
    with _writing:
        return not all(map(font_for, used))


def _texts(report: Report) -> Iterator[tuple[str, ParagraphStyle]]:
    row = report.delivery
    yield row.release.assessment.title, _TITLE
    yield row.label, _TEXT
    total = {"points": format_points(row.total), "most": format_points(row.out_of)}
    yield _("Total: %(points)s / %(most)s") % total, _STRONG
    yield row.working, _TEXT
    for mark, stretches in report.answers:
        question = mark["question"]
        if "attempt" in mark:
            named = {"number": mark["attempt"], "question": question}
            question = _("Attempt %(number)s: %(question)s") % named
        yield question, _QUESTION
        yield f"{mark['points']} / {mark['out_of']}", _STRONG
        yield mark["feedback"], _REMARK
        if stretches and mark["answer_id"] in report.partly_shown:
            told = _(
                "Only the text of your answer is shown here. Anything else that you handed in, "
                "such as a figure, is left out of this page."
            )
            yield told, _REMARK
        for stretch in stretches:
            yield stretch.text, _PASSAGE if stretch.comments else _TEXT
            yield from ((comment, _REMARK) for comment in stretch.comments)


def _lines(text: str) -> list[str]:
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFC", text))
    plain = _ITALIC.sub(lambda found: unicodedata.normalize("NFKC", found[0]), plain)
    return [re.sub(r"\s", " ", line.expandtabs(4)) for line in plain.splitlines() if line.strip()]


def _markup(line: str, wanted: str) -> str:
    # ReportLab would run spaces together, and code depends on them.
    line = re.sub(r"^ +| +(?= )", lambda spaces: "\u00a0" * len(spaces[0]), line)
    parts = []
    for font, run in groupby(line, lambda character: font_for(character, wanted)):
        text = "".join(escape(one) if font else f"[U+{ord(one):04X}]" for one in run)
        parts.append(text if font in (None, wanted) else f'<font name="{font}">{text}</font>')
    return "".join(parts)
