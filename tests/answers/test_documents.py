import csv
import io
import textwrap

import docx
import odfdo
import pytest
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml
from reportlab.pdfgen.canvas import Canvas

from essaygrade.answers.readers import (
    MAX_DOCUMENT_BYTES,
    answer_text,
    html_text,
    read_document,
    unread_in,
)
from essaygrade.answers.records import DocumentRecord
from ml import split_sentences
from tests.support.samples.classes import SAMPLE, shared_file
from tests.support.samples.documents import as_docx, as_odt, as_pdf, as_png, as_scan, as_zip, saved
from tests.support.samples.oversized import odt_with

PARAGRAPHS = [
    "Resistance",
    "Bacteria vary, and some of them carry a mutation that blocks the drug. In Helsinki and in "
    "London those cells survive the treatment, while 1 < 2 & the others die out within days.",
    "Así, the allele spreads.",
]
TEXT = "\n\n".join(PARAGRAPHS)
FORMATS = {
    "essay.docx": as_docx(*PARAGRAPHS),
    "essay.odt": as_odt(*PARAGRAPHS),
    "ESSAY.PDF": as_pdf(*PARAGRAPHS),
    "essay.txt": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows.txt": TEXT.encode("cp1252"),
    "notepad.txt": TEXT.encode("utf-16"),
    "essay.md": ("# " + TEXT.replace("vary", "*vary*").replace(" In ", "\nIn ")).encode(),
    "essay.html": (
        "<title>Draft</title><style>p {}</style><script>x = 1</script>"
        + "".join(
            f"<p>\n{one.replace('&', '&amp;').replace('<', '&lt;')}</p>" for one in PARAGRAPHS
        )
    ).encode(),
}


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text, "en")]


def long_essay():
    """Several pages of the model-written sample."""
    with (SAMPLE / "essay.csv").open(encoding="utf-8-sig") as file:
        texts = [max(row, key=len) for row in list(csv.reader(file))[1:13]]
    return [" ".join(line.split()) for text in texts for line in text.splitlines() if line.strip()]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_text(name):
    document = read_document(name, FORMATS[name])
    assert (document.content, document.text, document.problem) == (FORMATS[name], TEXT, "")


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"footer": "Page {} of 9", "header": "Biology 101, spring"},
        {"footer": "- {} -", "alignment": 4},
        {
            "footer": "",
            "header": "Okafor {}",
            "leading": 24,
            "spaceAfter": 0,
            "firstLineIndent": 36,
        },
        {"spaceAfter": 0},
    ],
    ids=["spaced", "running header", "justified", "double-spaced and indented", "unspaced"],
)
def test_a_pdf_has_its_docx_twins_sentences(layout):
    pdf = read_document("a.pdf", as_pdf(*long_essay(), **layout))
    assert sentences(pdf.text) == sentences(read_document("a.docx", as_docx(*long_essay())).text)
    assert pdf.problem == ""


def printed(lines):
    content = io.BytesIO()
    canvas = Canvas(content)
    for place, line in enumerate(lines):
        canvas.drawString(72, 740 - 15 * place, line)
    canvas.save()
    return read_document("a.pdf", content.getvalue()).text


def test_a_pdf_wrapped_by_counting_letters_is_rejoined():
    paragraph = " ".join(long_essay()[:4])
    assert printed(textwrap.wrap(paragraph, 80, break_on_hyphens=False)) == paragraph


def test_a_printers_hyphen_goes_and_a_students_stays():
    text = printed(
        [
            "Water crosses the wall of the cell by osmosis, as an exam-",
            "ple from the lecture shows, since the membrane is a well-",
            "known barrier.",
        ]
    )
    assert "an example from" in text and "a well-known barrier" in text


def test_a_pdf_keeps_short_lines_and_numbers_that_are_the_answer():
    assert printed(["Oxygen", "Carbon dioxide", "42"]) == "Oxygen\n\nCarbon dioxide\n\n42"
    assert read_document("a.pdf", as_pdf("42")).text == "42"


def test_a_one_page_pdf_loses_its_header_and_keeps_its_heading():
    content = as_pdf("Question 1", "Cells swell.", header="Okafor {}")
    assert read_document("a.pdf", content).text == "Question 1\n\nCells swell."


def test_real_essays_give_the_same_sentences_as_pdf_and_docx():
    with shared_file("data/essays/ellipse/distance-learning.csv").open() as file:
        essays = [row["text"].split("\n\n") for row in csv.DictReader(file)][:20]
    same = [
        sentences(read_document("a.pdf", as_pdf(*essay)).text)
        == sentences(read_document("a.docx", as_docx(*essay)).text)
        for essay in essays
    ]
    assert sum(same) >= 19


UNREADABLE = {
    "scan.pdf": (as_scan(), "It is a scan"),
    "photo.JPG": (b"\xff\xd8\xff", "It is a picture"),
    "pasted.docx": (as_docx(picture=as_png()), "has a picture"),
    "locked.pdf": (as_pdf(TEXT, password="secret"), "password"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(100), "password"),
    "locked.odt": (as_zip({"META-INF/manifest.xml": "<manifest:encryption-data/>"}), "password"),
    "cut.pdf": (as_pdf(TEXT)[:300], "damaged"),
    "cut.docx": (as_docx(TEXT)[:3000], "damaged"),
    "empty.odt": (b"", "damaged"),
    "renamed.txt": (as_png(), "binary data"),
    "essay.pages": (b"PK", "Only DOCX, PDF"),
    "bomb.docx": (as_zip({"word/document.xml": bytes(30 << 20)}), "limit of 20 MB"),
    "novel.txt": (b"word " * 50_000, "200,000 characters"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_says_why_and_keeps_its_original(name):
    content, reason = UNREADABLE[name]
    document = read_document(name, content)
    assert reason in document.problem
    assert (document.text, document.content) == ("", content)


def test_an_oversized_file_is_not_kept():
    document = read_document("a.txt", bytes(MAX_DOCUMENT_BYTES + 1))
    assert (document.content, document.problem) == (b"", "It is larger than the limit of 50 MB.")


def test_a_scanned_page_among_typed_ones_is_named():
    document = read_document("a.pdf", as_pdf(*PARAGRAPHS, as_png()))
    assert document.text == TEXT
    assert document.problem.startswith("Page 2 is a scan")


def test_a_figure_in_an_essay_is_flagged_and_an_empty_page_is_blank():
    assert "picture" in read_document("a.docx", as_docx(*PARAGRAPHS, picture=as_png())).problem
    empty = read_document("a.docx", as_docx())
    assert (empty.text, empty.problem) == ("", "")


def test_a_docx_reads_with_its_changes_accepted_and_its_tables():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Page header"
    paragraph = document.add_paragraph("Cells ")
    for change in (
        "<w:del {}><w:r><w:delText>shrink</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>swell by 10</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run(" hidden keywords").font.hidden = True
    document.add_table(1, 1).cell(0, 0).text = "In a table."
    assert read_document("a.docx", saved(document)).text == "Cells swell by 10²\n\nIn a table."


def test_an_odt_leaves_out_comments_and_puts_notes_last():
    paragraph = odfdo.Paragraph("Cells swell in water.")
    paragraph.insert_note(after="swell", note_id="1", citation="1", body="Lecture 4.")
    paragraph.insert_annotation(after="Cells", body="Check this", creator="Tutor")
    content = as_odt(odfdo.Header(1, "Osmosis"), paragraph, odfdo.List(["One", "Two"]))
    expected = "Osmosis\n\nCells swell in water.\n\nOne\n\nTwo\n\nLecture 4."
    assert read_document("a.odt", content).text == expected


def test_an_odt_has_a_links_words_and_no_address():
    content = odt_with(
        b'<text:p>See <text:a xlink:href="http://x.org">this<text:tab/>page</text:a>.'
        b'<draw:frame><draw:image xlink:href="Pictures/1.png"/><svg:title>A cell</svg:title>'
        b"</draw:frame><text:line-break/>Then<text:s/>go.</text:p>"
    )
    assert read_document("a.odt", content).text == "Hi.\n\nSee this page.\nThen go."


def test_an_odt_keeps_a_power_apart_from_its_base():
    document = odfdo.Document("text")
    style = odfdo.Style("text", name="up")
    style.set_properties({"style:text-position": "super 58%"})
    document.insert_style(style, automatic=True)
    paragraph = odfdo.Paragraph("About 102 cells.")
    paragraph.set_span("up", regex="2")
    document.body.append(paragraph)
    assert read_document("a.odt", saved(document)).text == "About 10² cells."


@pytest.mark.parametrize(
    ("top", "kept"),
    [
        ("José O'Neil-García", ""),
        ("O’NEIL-GARCÍA, José", ""),
        ("Name: Jose O'Neil Garcia", ""),
        ("Osmosis – José O'Neil-García", "Osmosis\n\n"),
        ("Osmosis by José O'Neil-García", "Osmosis\n\n"),
        ("I, José O'Neil-García, disagree.", "I, José O'Neil-García, disagree.\n\n"),
        ("Charles Darwin", "Charles Darwin\n\n"),
    ],
)
@pytest.mark.parametrize("author", ["José ONeil-García", "oneilgarcíajosé"])
def test_the_students_name_is_not_part_of_the_essay(author, top, kept):
    assert read_document("a.docx", as_docx(top, "Cells swell."), [author]).text == (
        f"{kept}Cells swell."
    )


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>1 &lt; 2 &amp; <b>so</b>\n on</p><p>&nbsp;</p><p>Next</p>", "1 < 2 & so on\n\nNext"),
        ("1 < 2<br>and 3 > 2", "1 < 2\nand 3 > 2"),
        ("&lt;script&gt; is a tag<script>alert(1)</script>", "<script> is a tag"),
        ("<ul><li>one<li>two</ul>", "one\n\ntwo"),
        ("10<sup>-2</sup> on the 1<sup>st</sup>", "10⁻² on the 1st"),
        ('<img class="equation_image" data-equation-content="x^2">', "x²"),
        ("<!-- note --><p></p>", ""),
    ],
)
def test_html_as_text(html, text):
    assert html_text(html) == text


def test_typed_text_that_is_a_picture_is_not_blank():
    assert "has a picture" in unread_in('<p>See:<img src="photo.jpg"></p>')[0].problem
    assert unread_in(f'<p>{TEXT}<img src="figure.png"></p>')
    assert unread_in(f"<p>{TEXT}</p>") == ()


def test_an_answer_is_typed_text_then_documents_by_name_and_each_text_once():
    texts = {"b.txt": "Third", "scan.pdf": "", "A.docx": "Second", "A.pdf": "Second"}
    documents = [DocumentRecord(name, b"", text) for name, text in texts.items()]
    assert answer_text("First", documents) == "First\n\nSecond\n\nThird"
    assert answer_text("", documents[::-1]) == "Second\n\nThird"
