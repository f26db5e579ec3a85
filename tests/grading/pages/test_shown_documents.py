import pytest

from essaygrade.answers.models import Answer
from tests.support.clients.pages import UploadPage, html, question_url
from tests.support.samples.office import PICTURE, docx_of, odt_of, paragraph, run


@pytest.fixture
def shown(teacher, course):
    def shown(name, content):
        assert UploadPage(teacher, course, {name: content, "ben.txt": b"Hi."}).store()
        answer = Answer.objects.get(documents__name=name)
        page = html(teacher.get(question_url("original", answer.question, answer.pk)))
        reply = teacher.get(page.select_one("iframe.original[sandbox='']")["src"])
        assert reply["Content-Security-Policy"].startswith(
            "sandbox; default-src 'none'; img-src data:;"
        )
        assert "zelda" not in f"{reply.headers}{reply.text}".lower()
        return html(reply).main

    return shown


def test_a_docx_is_shown_with_its_pictures_formulas_and_struck_out_words(shown):
    formula = "<m:oMath><m:r><m:t>x</m:t></m:r></m:oMath>"
    body = paragraph(run("&lt;script&gt;"), run("sinks", "<w:strike/>"), PICTURE, formula)
    page = shown("zelda.docx", docx_of(body))
    assert page.img["src"].startswith("data:image/png;base64,iVBOR")
    assert (page.find("del").text, page.math.mi.text, page.script) == ("sinks", "x", None)


def test_an_odts_formula_brings_no_markup_of_its_own(shown):
    formula = '<mi href="https://example.org">&lt;b&gt;</mi><mtext><a href="x">y</a><meta/></mtext>'
    body = '<text:p><draw:frame><draw:object xlink:href="./Object 1"/></draw:frame></text:p>'
    page = shown("zelda.odt", odt_of(body, formula=formula))
    assert page.mi.text == "<b>" and not page.select("a, b, meta, [href]")


@pytest.mark.parametrize(
    "top",
    [
        paragraph(run("Ice")) + paragraph(run("Name: ", "<w:b/>"), run("Zelda")),
        paragraph(run("Zelda"), "<w:r><w:br/></w:r>", run("Ice")),
        paragraph(run("Ice – Zelda")),
    ],
    ids=["a paragraph", "a line", "a title"],
)
def test_a_hidden_name_is_left_off_the_top_as_it_is_off_the_text(shown, top):
    page = shown("zelda.docx", docx_of(top + paragraph(run("It floats."), PICTURE)))
    assert page.text.split() == ["Ice", "It", "floats."] and page.img


def test_what_a_browser_cannot_show_is_pointed_out(shown):
    page = shown("zelda.odt", odt_of("<text:p>See <draw:line/></text:p>"))
    assert page.text.strip() == "See Download the file to see what is here."


def test_a_web_page_is_shown_without_its_scripts_its_links_or_the_name_that_canvas_adds(shown):
    page = shown(
        "zelda_text.html",
        b"<h1>Essay: Zelda</h1><script>x</script><a href='https://example.org'>Ice</a>"
        b"<iframe src='https://example.org'></iframe>",
    )
    assert page.text.strip() == "Ice" and not page.select("script, iframe, [href]")


def test_markdown_is_shown(shown):
    assert shown("zelda.md", b"Ice ~~sinks~~ floats.").find("del").text == "sinks"


def test_a_damaged_file_says_so_in_its_frame(shown):
    assert "Download it" in shown("zelda.docx", b"PK").text
