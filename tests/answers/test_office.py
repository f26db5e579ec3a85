import pytest

from essaygrade.answers.readers import html_text, read_document
from essaygrade.answers.readers.documents.office import as_html
from tests.support.samples.documents import as_zip
from tests.support.samples.office import PICTURE, docx_of, odt_of, paragraph, run, word_parts

WORD_STYLES = """
<w:style w:styleId="T"><w:name w:val="Title"/></w:style>
<w:style w:styleId="A"><w:name w:val="Author"/></w:style>
<w:style w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>
<w:style w:styleId="Power"><w:basedOn w:val="Up"/></w:style>
<w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>
<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:styleId="Item"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>"""
NUMBERING = """<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="3"/>
<w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl></w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>"""
ODT_STYLES = "".join(
    f'<style:style style:family="text" style:name="{name}" style:parent-style-name="{parent}">'
    f"<style:text-properties {look}/></style:style>"
    for name, parent, look in [
        ("Up", "", 'style:text-position="33% 58%"'),
        ("Power", "Up", ""),
        ("Down", "", 'style:text-position="sub 58%"'),
        ("Marked", "", 'style:text-underline-style="solid"'),
        ("Greek", "", 'style:font-name="Symbol1"'),
        ("Level", "", 'style:text-position="0% 100%"'),
        ("Gone", "", 'style:text-line-through-style="wave"'),
        ("Secret", "", 'text:display="none"'),
    ]
)
ICE = paragraph(run("Ice floats."))
BOX = f"<w:txbxContent>{ICE}</w:txbxContent>"
OLD_BOX = f"<w:pict><v:shape><v:textbox>{BOX}</v:textbox></v:shape></w:pict>"
ODT_ICE = "<text:p>Ice floats.</text:p>"


def word(*paragraphs):
    note = f'<w:footnote w:id="2">{paragraph(run("Lecture."))}</w:footnote>'
    return docx_of("".join(paragraphs), styles=WORD_STYLES, numbering=NUMBERING, footnotes=note)


def line(*runs):
    return word(paragraph(*runs))


def writer(body):
    return odt_of(body, ODT_STYLES, "<mfrac><mn>37</mn><mn>4</mn></mfrac>")


def odt_line(*parts):
    return writer(f"<text:p>{''.join(parts)}</text:p>")


def odt_formula(mathml):
    frame = '<draw:frame><draw:object xlink:href="./Object 1"/></draw:frame>'
    return odt_of(f"<text:p>{frame}</text:p>", formula=mathml)


def cell(text, layout=""):
    return f"<w:tc><w:tcPr>{layout}</w:tcPr>{paragraph(run(text))}</w:tc>"


def span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def styled(text, style):
    return run(text, f'<w:rStyle w:val="{style}"/>')


def sign(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


def term(text, look=""):
    return f"<m:r><w:rPr>{look}</w:rPr><m:t>{text}</m:t></m:r>"


def form_field(code, settings="", shown="", look=""):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{settings}</w:ffData></w:fldChar></w:r>'
        f'<w:r><w:instrText>{code}</w:instrText></w:r><w:r><w:fldChar w:fldCharType="separate"/>'
        f'</w:r>{run(shown, look)}<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def control(text, settings=""):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"


def rewritten(old, new, *runs):
    parts = word_parts(paragraph(*runs))
    for one, other in zip(old, new, strict=True):
        parts = {n: x.replace(one, other) if isinstance(x, str) else x for n, x in parts.items()}
    return as_zip(parts)


UP = '<w:vertAlign w:val="superscript"/>'
UNSTRUCK = "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>"
BREAK = "<m:r><w:br/></m:r>"
POWER = (run("10"), run("3", UP))
HALF = f"<m:oMath><m:f><m:num>{term(1)}</m:num><m:den>{term(2)}</m:den></m:f></m:oMath>"
ROOT = f"<m:oMath><m:rad><m:deg/><m:e>{term(5)}</m:e></m:rad></m:oMath>"
MENU = (
    '<w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/></w:ddList>'
)
DELETED = '<w:pPr><w:rPr><w:del w:id="1" w:author="A"/></w:rPr></w:pPr>'
WHOLE = {
    "a fraction": (line(run("It is "), HALF), "It is 1/2"),
    "an equation's lines": (
        line(
            f"<m:oMathPara><m:oMath>{term('x=2')}{BREAK}</m:oMath><m:oMath>{term('3y=4')}{BREAK}"
            f"{term('5z=6')}</m:oMath></m:oMathPara>"
        ),
        "x = 2\n3y = 4\n5z = 6",
    ),
    "a break in a sentence's equation": (
        line(f"<m:oMath>{term('x=2')}{BREAK}{term('3y=4')}</m:oMath>"),
        "x = 2\n3y = 4",
    ),
    "a strike that was taken back": (line(f"<m:oMath>{term(3, UNSTRUCK)}</m:oMath>"), "3"),
    "a raised hyphen that does not break": (
        line(run("10"), f"<w:r><w:rPr>{UP}</w:rPr><w:noBreakHyphen/></w:r>", run("3", UP)),
        "10⁻³",
    ),
    "a note that is cited again": (line(run("10"), form_field("NOTEREF a", "", "2", UP)), "10[2]"),
    "a note's own mark": (
        line(
            run("10"),
            '<w:r><w:footnoteReference w:customMarkFollows="1" w:id="2"/><w:t>3</w:t></w:r>',
        ),
        "10\n\nLecture.",
    ),
    "merged cells": (
        word(
            "<w:tbl><w:tblGrid>" + '<w:gridCol w:w="9"/>' * 3 + "</w:tblGrid>",
            f"""<w:tr>{cell("a", '<w:gridSpan w:val="2"/>')}{cell(1)}</w:tr>""",
            f"""<w:tr>{cell("b", '<w:vMerge w:val="restart"/>')}{cell(2)}{cell(3)}</w:tr>""",
            f"<w:tr>{cell('', '<w:vMerge/>')}{cell(4)}{cell(5)}</w:tr></w:tbl>",
        ),
        "a | | 1\n\nb | 2 | 3\n\n| 4 | 5",
    ),
    "a root": (line(ROOT), "√5"),
    "a corrected formula": (
        line(f"<m:oMath><w:del>{term(7)}</w:del><w:ins>{term(8)}</w:ins></m:oMath>"),
        "8",
    ),
    "a power by a style's parent": (line(run("2"), styled("n", "Power")), "2ⁿ"),
    "an index by position": (line(run("H"), run("2", '<w:position w:val="-6"/>'), run("O")), "H₂O"),
    "a nudge": (line(run("10"), run("2", '<w:position w:val="1"/>')), "102"),
    "a strike turned off": (
        line(run("Yes", '<w:rStyle w:val="Gone"/><w:strike w:val="0"/>')),
        "Yes",
    ),
    "hidden by style": (word(ICE, paragraph(run("keywords"), style="Secret")), "Ice floats."),
    "a title and an author": (
        word(paragraph(run("Ice"), style="T"), paragraph(run("Kim"), style="A"), paragraph(HALF)),
        "Ice\n\nKim\n\n1/2",
    ),
    "a list by style": (word(paragraph(run("Ice"), style="Item")), "3. Ice"),
    "inserted symbols": (line(sign("Symbol", "F02D"), run("8 "), sign("Symbol", "006D")), "−8 μ"),
    "the Symbol font": (line(run("a", '<w:rFonts w:ascii="Symbol"/>')), "α"),
    "an arrow": (line(run("A "), sign("Wingdings", "F0E0"), run(" B")), "A → B"),
    "a text font's symbol": (line(sign("Arial", "2264")), "≤"),
    "a page break": (line(run("a"), '<w:r><w:br w:type="page"/></w:r>', HALF), "a\n1/2"),
    "a ticked box": (
        line(form_field("FORMCHECKBOX", "<w:checkBox><w:checked/></w:checkBox>")),
        "☒",
    ),
    "a menu": (line(form_field("FORMDROPDOWN", MENU)), "Yes"),
    "a filled field": (line(form_field("FORMTEXT", shown="Ice")), "Ice"),
    "content controls": (
        line(control("☒ Ice"), control("Type here", "<w:showingPlcHdr/>")),
        "☒ Ice",
    ),
    "a text box, which Word writes twice": (
        line(
            run("Why?"),
            f"<w:r><mc:AlternateContent><mc:Choice><w:drawing><wps:wsp>{BOX}</wps:wsp></w:drawing>"
            f"</mc:Choice><mc:Fallback>{OLD_BOX}</mc:Fallback></mc:AlternateContent></w:r>",
        ),
        "Why?\n\nIce floats.",
    ),
    "a rule": (
        word(ICE, paragraph('<w:r><w:pict><v:rect o:hr="t"/></w:pict></w:r>')),
        "Ice floats.",
    ),
    "a deleted break": (word(f"<w:p>{DELETED}{run('Cold ')}</w:p>", ICE), "Cold Ice floats."),
    "a drop cap": (
        word(
            '<w:p><w:pPr><w:framePr w:dropCap="drop"/></w:pPr>',
            run("I", '<w:position w:val="-11"/>') + "</w:p>",
            paragraph(run("ce")),
        ),
        "Ice",
    ),
    "a footnote": (
        line(run("Ice"), '<w:r><w:footnoteReference w:id="2"/></w:r>'),
        "Ice\n\nLecture.",
    ),
    "Strict Open XML": (
        rewritten(
            ["schemas.openxmlformats.org/wordprocessingml/2006"],
            ["purl.oclc.org/ooxml/wordprocessingml"],
            *POWER,
        ),
        "10³",
    ),
    "another prefix": (rewritten(["w:", "xmlns:w="], ["ns0:", "xmlns:ns0="], *POWER), "10³"),
    "an ODT's formula": (
        odt_line('It is <draw:frame><draw:object xlink:href="./Object 1"/></draw:frame>, so.'),
        "It is 37/4, so.",
    ),
    "an ODT's binomial": (
        odt_formula('<mo>(</mo><mfrac linethickness="0"><mn>5</mn><mn>2</mn></mfrac><mo>)</mo>'),
        r"\(\left(\begin{matrix}5\\ 2\end{matrix}\right)\)",
    ),
    "an ODT's Symbol font": (odt_line("50 ", span("Greek", "m"), "g"), "50 μg"),
    "an ODT's note that is cited again": (
        odt_line("10", span("Up", "<text:note-ref>2</text:note-ref>")),
        "10[2]",
    ),
    "an ODT's list that skips ahead": (
        odt_of(
            f'<text:list text:style-name="L"><text:list-item>{ODT_ICE}</text:list-item>'
            f'<text:list-item text:start-value="7">{ODT_ICE}</text:list-item></text:list>',
            '<text:list-style style:name="L"><text:list-level-style-number text:level="1" '
            'style:num-format="1"/></text:list-style>',
        ),
        "1. Ice floats.\n\n7. Ice floats.",
    ),
    "an ODT's levels": (
        odt_line("2", span("Power", "n"), " H", span("Down", 2), "O 1", span("Level", 0)),
        "2ⁿ H₂O 10",
    ),
    "an ODT's emphasis": (odt_line(span("Marked", "10" + span("Up", 3)), " g"), "10³ g"),
    "an ODT's hidden text": (odt_line("Ice", span("Secret", " keywords"), "."), "Ice."),
    "an ODT's fields": (
        odt_line(
            "<text:text-input>Ice</text:text-input> <text:date>today</text:date>", span("Up", 2)
        ),
        "Ice today²",
    ),
    "an ODT's ticked box": (
        odt_line(
            '<field:fieldmark field:type="vnd.oasis.opendocument.field.FORMCHECKBOX">'
            '<field:param field:name="Checkbox_Checked" field:value="true"/></field:fieldmark>'
        ),
        "☒",
    ),
    "an ODT's frames, shapes and sections": (
        writer(
            f"<draw:frame><draw:text-box>{ODT_ICE}</draw:text-box></draw:frame><text:section>"
            f"<text:p>Why?<draw:custom-shape>{ODT_ICE}<draw:enhanced-geometry/></draw:custom-shape>"
            "</text:p></text:section>"
        ),
        "Ice floats.\n\nWhy?\n\nIce floats.",
    ),
    "an ODT's table in a table": (
        writer(
            "<table:table><table:table-row><table:table-cell>" * 2
            + "<text:h>Ice</text:h>"
            + "</table:table-cell></table:table-row></table:table>" * 2
        ),
        "Ice",
    ),
}


@pytest.mark.parametrize(("content", "text"), WHOLE.values(), ids=WHOLE)
def test_a_document_is_read_whole(content, text):
    document = read_document("a.docx", content)
    assert (document.text, document.problem) == (text, "")


@pytest.mark.parametrize(
    "content",
    [
        line(run("Ice "), run("sinks ", "<w:strike/>"), run("floats.")),
        line(run("Ice "), run("sinks ", "<w:dstrike/>"), run("floats.")),
        line(run("Ice "), styled("sinks ", "Gone"), run("floats.")),
        odt_line("Ice ", span("Gone", "sinks "), "floats."),
    ],
    ids=["once", "twice", "by style", "ODT"],
)
def test_struck_out_words_are_not_the_answer_but_are_shown(content):
    assert read_document("a.odt", content).text == "Ice floats."
    assert "<del>sinks" in as_html(content)


HEADER = f"<style:master-page><style:header>{ODT_ICE}</style:header></style:master-page>"
PARTLY = {
    "a picture": (line(PICTURE), "a picture"),
    "a chart": (line("<w:r><w:drawing><a:graphic/></w:drawing></w:r>"), "a chart"),
    "MathType": (line("<w:r><w:object><o:OLEObject/></w:object></w:r>"), "another object"),
    "ink": (line("<w:r><w:contentPart/></w:r>"), "a drawing"),
    "an arrow in a group": (
        line(f"<w:r><w:drawing><wps:wsp>{BOX}</wps:wsp><wps:wsp/></w:drawing></w:r>"),
        "a drawing",
    ),
    "an included file": (word(ICE, "<w:altChunk/>"), "another object"),
    "an unknown symbol": (line(sign("Webdings", "F061")), "a symbol font"),
    "a symbol without its font": (line(run("\uf06d")), "a symbol font"),
    "an old equation field": (line(form_field(r"EQ \f(1,2)")), "a formula"),
    "a struck-out term": (line(f"<m:oMath>{term(1, '<w:strike/>')}</m:oMath>"), "a formula"),
    "a raised term": (line(f"<m:oMath>{term(10)}{term(3, UP)}</m:oMath>"), "a formula"),
    "a crossed-out term": (
        line(
            '<m:oMath><m:borderBox><m:borderBoxPr><m:strikeH m:val="1"/></m:borderBoxPr>'
            f"<m:e>{term(12)}</m:e></m:borderBox></m:oMath>"
        ),
        "a formula",
    ),
    "an ODT's crossed-out term": (
        odt_formula('<menclose notation="horizontalstrike"><mn>12</mn></menclose><mn>15</mn>'),
        "a formula",
    ),
    "a symbol font in a formula": (odt_formula("<mi>\ue09e</mi>"), "a symbol font"),
    "an unknown part of a formula": (
        line(f"<m:oMath>{term(1)}<m:new>{term(2)}</m:new></m:oMath>"),
        "a formula",
    ),
    "text that pandoc skips": (line(run("Ice"), f"<w:new>{run('e')}</w:new>"), "Some of its text"),
    "only a header": (docx_of("", header=ICE), "in a header"),
    "only an ODT's header": (odt_of("", HEADER), "in a header"),
    "an ODT's chart": (
        odt_line('<draw:frame><draw:object xlink:href="./Object 2"/><draw:image/></draw:frame>'),
        "a chart",
    ),
    "an ODT's grouped lines": (writer("<draw:g><draw:line/></draw:g>"), "a drawing"),
    "a picture in an ODT's frame": (
        odt_line(
            '<draw:frame><draw:text-box><draw:frame><draw:image xlink:href="Pictures/1.png"/>'
            f"</draw:frame>{ODT_ICE}</draw:text-box></draw:frame>"
        ),
        "a picture",
    ),
}


@pytest.mark.parametrize(("content", "cause"), PARTLY.values(), ids=PARTLY)
def test_what_is_not_read_is_named(content, cause):
    assert cause in read_document("a.docx", content).problem


@pytest.mark.parametrize(
    "content",
    [
        word(
            paragraph(
                run("a &lt;b&gt; ", "<w:b/>"), "<w:r><w:tab/><w:t>c</w:t><w:br/></w:r>", run("d")
            ),
            ICE,
        ),
        writer(f"<text:h>&lt;b&gt;\n{span('Level', 'c')}<text:line-break/>d</text:h>{ODT_ICE}"),
    ],
    ids=["DOCX", "ODT"],
)
def test_plain_paragraphs_read_without_pandoc_as_they_do_with_it(content, settings):
    by_pandoc = html_text(as_html(content))
    settings.PANDOC = "/no/such/program"
    assert read_document("a.docx", content).text == by_pandoc != ""


def test_a_document_that_is_only_a_link_is_flagged():
    link = f'<w:hyperlink r:id="rId9">{run("My essay")}</w:hyperlink>'
    in_odt = '<text:p><text:a xlink:href="https://example.org/">My essay</text:a></text:p>'
    assert "links to" in read_document("a.docx", line(link)).problem
    assert "links to" in read_document("a.odt", odt_of(in_odt)).problem
    assert not read_document("a.docx", line(run("See "), link)).problem


def test_a_footnotes_mark_joins_no_digits():
    mark = '<w:r><w:footnoteReference w:id="2"/></w:r>'
    text = read_document("a.docx", line(run("In 2020"), mark, run("15 left"), run("."))).text
    assert text.startswith("In 2020 15 left.")
