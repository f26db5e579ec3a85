"""Model-written documents and archives, made as word processors and scanners make them."""

import io
import zipfile
from xml.sax.saxutils import escape

import docx
import odfdo
from PIL import Image
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Image as PdfImage
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate


def as_png(shade=200):
    content = io.BytesIO()
    Image.new("L", (60, 80), shade).save(content, "PNG")
    return content.getvalue()


def as_docx(*paragraphs, picture=None):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    if picture:
        document.add_picture(io.BytesIO(picture))
    return saved(document)


def as_odt(*paragraphs):
    document = odfdo.Document("text")
    document.body.clear()
    for paragraph in paragraphs:
        document.body.append(
            odfdo.Paragraph(paragraph) if isinstance(paragraph, str) else paragraph
        )
    return saved(document)


def saved(document):
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def as_pdf(*parts, footer="{}", header="", password=None, **style):
    """Text is a paragraph, and a picture's bytes a scanned page. `{}` is the page number."""
    style = ParagraphStyle("body", **{"fontSize": 12, "leading": 15, "spaceAfter": 8} | style)
    story = []
    for part in parts:
        if isinstance(part, str):
            story.append(Paragraph(escape(part), style))
        else:
            story += [PageBreak()] * bool(story) + [PdfImage(io.BytesIO(part), 420, 600)]

    def margins(canvas, document):
        canvas.drawCentredString(A4[0] / 2, 40, footer.format(document.page))
        canvas.drawRightString(A4[0] - 72, A4[1] - 45, header.format(document.page))

    content = io.BytesIO()
    template = SimpleDocTemplate(content, pagesize=A4, encrypt=password, invariant=True)
    template.build(story, onFirstPage=margins, onLaterPages=margins)
    return content.getvalue()


def as_scan(shade=200):
    return as_pdf(as_png(shade), footer="Scanned with a phone")


def as_zip(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()
