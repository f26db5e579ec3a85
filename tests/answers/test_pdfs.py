"""Small model-written PDFs, each drawn as some kind of program draws its pages."""

import io
import shutil
import sys
import textwrap
from pathlib import Path

import matplotlib
import psutil
import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfdoc, pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from essaygrade.answers.readers import read_document
from essaygrade.core.errors import Refused
from essaygrade.courses.personal_data import clear_caches
from tests.support.samples.documents import as_pdf, as_png
from tests.support.samples.oversized import deflated, pdf_of, pdf_with, repeated

QUESTION, ANSWER = "1. Why does ice float?", "It is less dense than water."
PROSE = [
    "Cities should limit private cars because their exhaust harms the lungs of children who live "
    "beside the busiest roads of the town.",
    "A complete ban would still be unfair to people who work at night, when no buses run and the "
    "trams stand in their depot.",
    "Shop owners fear that they would lose their customers, but people on foot stop more often "
    "than drivers do.",
]


def read(*pages):
    """Each page is a function that draws it."""
    content = io.BytesIO()
    canvas = Canvas(content)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    document = read_document("a.pdf", content.getvalue())
    return document.text, document.problem


def write(canvas, lines, x=72, y=700, font="Helvetica", size=12):
    canvas.setFont(font, size)
    for place, line in enumerate(lines):
        canvas.drawString(x, y - 15 * place, line)


def width(text, size=12):
    return pdfmetrics.stringWidth(text, "Helvetica", size)


def annotate(canvas, kind, rect=(72, 640, 400, 680), **entries):
    class Annotation(pdfdoc.Annotation):
        def Dict(self):  # noqa: N802
            return pdfdoc.PDFDictionary(
                {"Subtype": f"/{kind}", "Rect": pdfdoc.PDFArray(rect), **entries}
            )

    canvas._addAnnotation(Annotation())


def between_questions(add):
    def draw(canvas):
        write(canvas, [QUESTION])
        write(canvas, ["2. And iron?"], y=600)
        add(canvas)

    return read(draw)


def text_field(canvas, value, y=640, height=40):
    canvas.acroForm.textfield(value=value, x=72, y=y, width=300, height=height)


ANSWERED = {
    "text field": lambda canvas: text_field(canvas, ANSWER),
    "field with no form or appearance": lambda canvas: annotate(
        canvas, "Widget", FT="/Tx", T=pdfdoc.PDFString("a"), V=pdfdoc.PDFString(ANSWER)
    ),
    "choice": lambda canvas: canvas.acroForm.choice(
        value="b", options=[("No.", "a"), (ANSWER, "b")], x=72, y=640, height=20
    ),
    "text box": lambda canvas: annotate(canvas, "FreeText", Contents=pdfdoc.PDFString(ANSWER)),
    "sticky note": lambda canvas: annotate(canvas, "Text", Contents=pdfdoc.PDFString(ANSWER)),
    "flattened": lambda canvas: write(canvas, [ANSWER], y=660),
}


@pytest.mark.parametrize("kind", ANSWERED)
def test_an_added_answer_follows_its_question(kind):
    assert between_questions(ANSWERED[kind]) == (f"{QUESTION}\n\n{ANSWER}\n\n2. And iron?", "")


def test_ticks_are_beside_their_labels():
    def draw(canvas):
        write(canvas, ["Ice", "Iron", "Cork"], x=90)
        for y, value in ((698, "ice"), (683, "iron")):
            canvas.acroForm.radio(name="a", value=value, selected=y == 698, x=72, y=y, size=12)
        canvas.acroForm.checkbox(checked=True, x=72, y=668, size=12)

    assert read(draw) == ("☒ Ice\n\n☐ Iron\n\n☒ Cork", "")


def test_a_printed_question_is_no_answer():
    empty = between_questions(lambda canvas: text_field(canvas, ""))
    assert empty == ("", "It is a form with nothing typed into it.")
    only_named = between_questions(lambda c: (text_field(c, ""), text_field(c, "Ada", 750, 15)))
    assert "largest field" in only_named[1]


def test_an_answer_typed_over_a_blank_replaces_it():
    def draw(canvas):
        write(canvas, ["Ice is ________ dense.", "Why?"])
        write(canvas, ["less"], x=115, y=702)

    assert read(draw) == ("Ice is less dense.\n\nWhy?", "")


def picture(canvas):
    canvas.drawImage(ImageReader(io.BytesIO(as_png())), 300, 620, 60, 60)


def fraction(canvas):
    write(canvas, ["1"], x=100, y=665)
    canvas.line(99, 661, 108, 661)
    write(canvas, ["2"], x=100, y=650)


def root(canvas):
    write(canvas, ["√"], x=100, y=650, font="Symbol")
    canvas.line(106.5, 661, 114, 661)
    write(canvas, ["5"], x=107, y=650)


def power_of_a_power(canvas):
    for x, y, size in ((100, 650, 10), (105.6, 653.6, 7), (109.5, 656.6, 5)):
        write(canvas, ["2"], x, y, size=size)


def dropped_capital(canvas):
    write(canvas, ["C"], y=645, size=36)
    write(canvas, ["ork floats as well,", "and so does wood."], x=100, y=660)


def vertical_text(canvas):
    pdfmetrics.registerFont(UnicodeCIDFont("HeiseiMin-W3"))
    for x, column in ((200, "氷は水より"), (184, "も軽いです")):
        write(canvas, column, x, 680, font="HeiseiMin-W3")


def bars(canvas):
    for x, height in ((100, 20), (130, 50)):
        canvas.rect(x, 620, 20, height, fill=1)


FLAGGED = {
    "ink": (lambda canvas: annotate(canvas, "Ink"), "ink, stamps"),
    "strike-out": (lambda canvas: annotate(canvas, "StrikeOut"), "ink, stamps"),
    "text box with only rich text": (
        lambda canvas: annotate(canvas, "FreeText", RC=pdfdoc.PDFString(f"<p>{ANSWER}</p>")),
        "ink, stamps",
    ),
    "slanted text": (
        lambda canvas: (canvas.rotate(30), write(canvas, ["So"], 300, 200)),
        "line by",
    ),
    "mean": (
        lambda canvas: (write(canvas, ["x"], y=650), canvas.line(72, 658, 78, 658)),
        "formula",
    ),
    "power of a power": (power_of_a_power, "formula"),
    "dropped capital": (dropped_capital, "line by line"),
    "vertical text": (vertical_text, "line by line"),
    "stamp": (lambda canvas: annotate(canvas, "Stamp"), "ink, stamps"),
    "attachment": (lambda canvas: annotate(canvas, "FileAttachment"), "file or a form inside"),
    "picture": (picture, "picture or a drawing"),
    "graph": (lambda canvas: canvas.line(100, 620, 200, 680), "picture or a drawing"),
    "bar chart": (bars, "picture or a drawing"),
    "fraction": (fraction, "formula"),
    "root": (root, "formula"),
}


@pytest.mark.parametrize("kind", FLAGGED)
def test_what_the_text_does_not_carry_is_flagged(kind):
    draw, cause = FLAGGED[kind]
    text, problem = between_questions(draw)
    assert text.startswith(QUESTION) and cause in problem


def test_a_line_too_long_for_pdfium_is_flagged():
    assert "line by line" in read_document("a.pdf", pdf_of(b"a" * 33_000)).problem


def test_a_glyph_with_no_letter_is_flagged():
    font = b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[35/g7]>>>>"
    document = read_document("a.pdf", pdf_of(b"It weighs 50 #g.", font=font))
    assert document.text == "It weighs 50 \ufffdg." and "do not name" in document.problem


def test_struck_out_words_are_left_out_and_flagged():
    def draw(canvas):
        write(canvas, ["Ice is more less dense."])
        canvas.line(72 + width("Ice is "), 703.5, 72 + width("Ice is more"), 703.5)

    text, problem = read(draw)
    assert text == "Ice is less dense." and "struck-out" in problem


def test_rules_borders_links_and_a_logo_are_not_flagged():
    def page(prose):
        def draw(canvas):
            picture(canvas)
            write(canvas, textwrap.wrap(prose, 60))
            canvas.line(72, 698.5, 72 + width(prose.split()[0]), 698.5)
            canvas.roundRect(60, 560, 400, 170, 6)
            canvas.linkURL("https://example.org", (72, 698, 100, 710))
            canvas.grid([98, 116, 300], [512, 497, 482])
            write(canvas, ["12", "13"], x=100, y=500)

        return draw

    text, problem = read(*map(page, PROSE[:2]))
    assert PROSE[0] in text and problem == ""


def test_a_rule_under_each_cell_is_no_fraction():
    def draw(canvas):
        write(canvas, ["2019"], y=665)
        write(canvas, ["2020"], y=648)
        canvas.line(70, 661, 101, 661)
        canvas.line(101, 661, 200, 661)

    assert between_questions(draw)[1] == ""


def test_an_underline_is_no_bar_over_the_next_line():
    def draw(canvas):
        write(canvas, ["in my class we sing", "for the next one"], y=660)
        canvas.line(72, 655, 72 + width("in my class"), 655)

    assert between_questions(draw)[1] == ""


@pytest.mark.parametrize(
    ("heads", "x", "is_kept"),
    [
        (["Question 1", "Question 2"], 72, True),
        (["x = 42", "x = 17"], 300, True),
        (["Virtanen 1", "Virtanen 2"], 460, False),
    ],
)
def test_only_a_running_head_is_dropped_from_the_top_of_each_page(heads, x, is_kept):
    def page(head, prose):
        return lambda canvas: (write(canvas, [head], x, 745), write(canvas, [prose[:50]]))

    text, _problem = read(*map(page, heads, PROSE))
    assert [head in text for head in heads] == [is_kept] * 2


def test_double_spaced_prose_stays_whole_beside_a_single_spaced_list():
    def draw(canvas):
        write(canvas, [f"• Reason {number}" for number in range(8)], y=720)
        for place, line in enumerate(textwrap.wrap(" ".join(PROSE), 60)):
            write(canvas, [line], y=560 - 28 * place)

    assert read(draw)[0].endswith("Reason 7\n\n" + " ".join(PROSE))


@pytest.mark.parametrize("offset", [(0, 0), (0.4, 0), (1.5, -1.5)])
def test_text_drawn_twice_is_read_once(offset):
    lines = ["All 1100 bookkeepers", *"abcdef"]

    def draw(canvas):
        write(canvas, lines, 72 + offset[0], 700 + offset[1])
        write(canvas, lines)

    assert read(draw) == ("\n\n".join(lines), "")


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("is_drawn_across", [False, True])
def test_columns_under_a_title_are_read_one_by_one(count, is_drawn_across):
    title, prose = "What our town should do about its cars, and who should pay", " ".join(PROSE)
    lines = textwrap.wrap(prose, 80 // count)
    depth = -(-len(lines) // count)

    def draw(canvas):
        write(canvas, [title], y=740, size=16)
        for place in sorted(range(len(lines)), key=lambda n: n % depth * is_drawn_across):
            column, row = divmod(place, depth)
            write(canvas, [lines[place]], 50 + column * 510 / count, 700 - 15 * row)

    assert read(draw) == (f"{title}\n\n{prose}", "")


def test_a_tables_rows_stay_whole():
    rows = [("Substance", "What it does in water"), ("Ice", "Floats"), ("Iron", "Sinks at once")]

    def draw(canvas):
        for place, row in enumerate(rows):
            for x, cell in zip((72, 300), row, strict=True):
                write(canvas, [cell], x, 700 - 15 * place)

    assert read(draw) == ("\n\n".join(map(" ".join, rows)), "")


@pytest.fixture(scope="module")
def wide_font():
    path = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")
    pdfmetrics.registerFont(TTFont("Wide", path))
    return "Wide"


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("הקרח צף.", [".", "הקרח צף"[::-1]]),
        ("בערך 0.92 גרם", ["גרם"[::-1], " 0.92 ", "בערך"[::-1]]),
        ("אגם (Lake Geneva) קפא", ["קפא"[::-1], " (Lake Geneva) ", "אגם"[::-1]]),
        ("قال «نعم» له", ["له"[::-1], " «", "نعم"[::-1], "» ", "قال"[::-1]]),
        ("קר \u200e-5 היום", ["היום"[::-1], " \u200e-5 ", "קר"[::-1]]),
        ("So שלום עולם means hello", ["So ", "שלום עולם"[::-1], " means hello"]),
        ("سلام 25", ["25 ", "\ufee1\ufefc\ufeb3"]),
    ],
)
def test_right_to_left_text_is_in_the_order_of_typing(wide_font, typed, seen):
    assert read(lambda canvas: write(canvas, ["".join(seen)], font=wide_font)) == (typed, "")


def test_an_inequality_among_right_to_left_words_is_flagged(wide_font):
    _text, problem = read(lambda canvas: write(canvas, ["x < 5 " + "ולכן"[::-1]], font=wide_font))
    assert "formula" in problem


def test_right_to_left_words_may_be_parted_by_gaps_alone():
    letters = b"<</Differences[97/afii57664/afii57665/afii57666]>>"
    font = b"<</Type/Font/Subtype/Type1/BaseFont/A/FirstChar 97/Widths[500 500 500]/Encoding%b>>"
    drawing = deflated([b"BT /T 12 Tf 72 500 Td [(abc) -300 (cab)] TJ ET"])
    assert read_document("a.pdf", pdf_with(drawing, font=font % letters)).text == "באג גבא"


def test_glyphs_that_the_file_spells_out_are_read_once():
    drawing = b"BT /T 12 Tf 72 500 Td /Span<</ActualText(x)>>BDC (m) Tj 12 0 Td (.) Tj EMC "
    content = pdf_with(deflated([drawing, b"-2 0 Td (y) Tj ET"]))
    assert read_document("a.pdf", content).text == "xy"


def test_a_numbered_question_does_not_join_the_long_answer_above_it():
    lines = [QUESTION, "Because it is less dense than the water around it", "2. And iron?"]
    assert read(lambda canvas: write(canvas, lines)) == ("\n\n".join(lines), "")


@pytest.mark.parametrize("is_accent_first", [False, True])
def test_an_accent_joins_the_letter_under_it(wide_font, is_accent_first):
    def draw(canvas):
        x = 72
        for letter, accent in zip("Anaıc^", "¨˜´¨¸ ", strict=True):
            step, over = (pdfmetrics.stringWidth(one, wide_font, 12) for one in (letter, accent))
            both = [(letter, x), (accent.strip(), x + (step - over) / 2)]
            for text, left in both[:: -1 if is_accent_first else 1]:
                write(canvas, [text], left, font=wide_font)
            x += step

    assert read(draw) == ("Äñáïç^", "")


@pytest.mark.parametrize(
    ("font", "lines", "between"),
    [
        ("STSong-Light", ["冰的密度比水小所以冰会浮在水面上而不会下沉", "。"], ""),
        ("HeiseiMin-W3", ["氷は水よりも密度が小さいので水の上に浮かび", "ます。"], ""),
        ("HYSMyeongJo-Medium", ["얼음은 물보다 밀도가 낮기 때문에 언제나 물에", "뜹니다."], " "),
    ],
)
def test_a_wrapped_line_gains_a_space_only_in_a_script_that_has_them(font, lines, between):
    pdfmetrics.registerFont(UnicodeCIDFont(font))
    assert read(lambda canvas: write(canvas, lines, font=font)) == (between.join(lines), "")


def test_raised_and_lowered_text_is_kept_apart():
    def draw(canvas):
        x = 72
        for place, text in enumerate(["H", "2", "O, 10", "-3", ", 2", "n", ", 1", "st"]):
            size, rise = (8, -2 if text == "2" else 4) if place % 2 else (12, 0)
            write(canvas, [text], x, 700 + rise, size=size)
            x += width(text, size)

    assert read(draw) == ("H₂O, 10⁻³, 2ⁿ, 1st", "")


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page_reads_as_an_upright_one(angle):
    def draw(canvas):
        canvas.setPageRotation(angle)
        canvas.translate(300, 300)
        canvas.rotate(angle)
        write(canvas, textwrap.wrap(PROSE[0], 50), -150, 0)

    assert read(draw) == (PROSE[0], "")


def test_a_small_file_that_needs_too_much_memory_is_unreadable_and_the_next_is_read():
    content = pdf_with(deflated(repeated(b"0 0 m 9 9 l S ", 3_000_000)))
    assert len(content) < 100_000
    assert "limit of 400 MB of memory" in read_document("a.pdf", content).problem
    assert read_document("a.pdf", as_pdf("The next one.")).text == "The next one."


@pytest.mark.parametrize("program", ["/no/such/python", shutil.which("false")])
def test_a_reader_that_cannot_start_refuses_and_is_not_remembered(monkeypatch, program):
    content = as_pdf("A sound file.")
    clear_caches()
    with monkeypatch.context() as patch, pytest.raises(Refused, match="could not run"):
        patch.setattr(sys, "executable", program)
        read_document("a.pdf", content)
    assert read_document("a.pdf", content).text == "A sound file."


def test_an_erasure_ends_the_process_that_held_a_pdf():
    def readers():
        children = [one for one in psutil.Process().children() if one.status() != "zombie"]
        return [one for one in children if "pdf_pages" in " ".join(one.cmdline())]

    read_document("a.pdf", as_pdf("To be erased."))
    assert readers()
    clear_caches()
    assert not readers()
