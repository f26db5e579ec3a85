"""Formulas as Chromium draws them, and passages of an essay that has them."""

import pytest
from playwright.sync_api import expect

from tests.browser.lms_pages import shot
from tests.support.chromium import after_second_stage, look, serious_violations
from tests.support.samples.classes import class_csv
from tests.support.site import running, wait_for

HALF, ROOT = r"\(\frac{1}{2} m v^2\)", r"\(\sqrt{𝛼 + 1}\)"
ESSAY = (
    f"The 😀 energy is {HALF} when it moves, and {ROOT} grows slowly with time. "
    r"It costs $5 or $6 to find \[\begin{pmatrix} 1 & 2 \\[2pt] 3 & 4 \end{pmatrix}\] by hand. "
    + "The rest of this essay says at some length why a moving body is hard to stop. "
    * 8
)
DRAWN = [
    r"\(50% \text{ of } x\)",
    r"$$\int_0^\infty e^{-x}\,\mathrm{d}x \leq \left\{ \lim_{n \to 0} \vec{a} \right\}$$",
    r"\(\begin{cases} 1 & x \in \mathbb{R} \\ 0 & \text{<b>no</b>} \end{cases}\)",
    r"\[\begin{aligned} a &= \sin x \cdot \ldots \\ &\neq \overline{b} \end{aligned}\]",
]
AS_TYPED = [
    r"\(1\phantom{0}\)",
    r"\(\color{white} 1\)",
    r"\(\textcolor{white}{1} 2\)",
    r"\(\href{/}{a}\)",
    r"\(\def\a{\a\a}\a\)",
    r"\(\rule{900em}{900em}\)",
    r"\(1\hspace{-1em}2\)",
    r"\(\Huge 1\)",
    r"\(\mathllap{1}2\)",
    r"\(1\label{secret}\)",
    r"\(\frac{1\)",
    r"\[1" + r"\qquad" * 200 + r"2\]",
    r"\[\begin{matrix}" + r"1\\" * 200 + r"\end{matrix}\]",
]


@pytest.fixture(scope="module")
def reader(tmp_path_factory, browser):
    folder = tmp_path_factory.mktemp("formulas")
    essays = {name: f"{ESSAY}So says {name}." for name in ("one", "two")}
    (folder / "essay.csv").write_bytes(class_csv(r"Explain \(E = mc^2\).", essays))
    with (
        running(folder / "home", "demo", folder / "essay.csv", "--no-browser") as (link, _),
        browser.new_context(viewport={"width": 1024, "height": 768}, has_touch=True) as context,
    ):
        page = context.new_page()
        page.goto(link)
        page.get_by_role("link", name="Explain").click()
        address = page.url.split("/questions/")[0] + "/questions/1/essays/1"
        wait_for(lambda: 'id="essay-text"' in page.request.get(address).text(), 180)
        yield context, address


@pytest.fixture
def page(reader):
    context, address = reader
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)
    expect(page.locator("#essay-text math")).to_have_count(3)
    yield page
    page.close()
    assert errors == []


def selected(page):
    _, start, end = page.locator("#selection [name=passages]").first.input_value().split("-")
    return ESSAY[int(start) : int(end)]


def middle_of(page, word):
    return page.evaluate(
        """word => {
          const walker = document.createTreeWalker(document.getElementById("essay-text"), 4);
          while (!walker.nextNode().data.includes(word));
          const [node, range] = [walker.currentNode, new Range()];
          range.setStart(node, node.data.indexOf(word));
          range.setEnd(node, node.data.indexOf(word) + word.length);
          const box = range.getBoundingClientRect();
          return [box.x + box.width / 2, box.y + box.height / 2];
        }""",
        word,
    )


def drag(page, first, last):
    page.evaluate("getSelection().removeAllRanges()")
    page.mouse.move(*middle_of(page, first))
    page.mouse.down()
    page.mouse.move(*middle_of(page, last), steps=3)
    page.mouse.up()


def test_the_question_and_the_essay_are_drawn_and_money_is_not(page):
    expect(page.locator("h1 msup")).to_be_visible()
    expect(page.locator("#essay-text mtd")).to_have_text(["1", "2", "3", "4"])
    expect(page.locator("#essay-text")).to_contain_text("It costs $5 or $6")
    assert serious_violations(page) == []
    shot(page, "formulas")


def test_a_formula_hides_nothing_and_covers_nothing(page):
    page.evaluate(
        """texts => document.querySelector("article").append(...texts.map((textContent) =>
          Object.assign(document.createElement("p"), { className: "tried", textContent })
        ))""",
        DRAWN + AS_TYPED,
    )
    tried = page.locator(".tried")
    expect(tried.filter(has_not=page.locator("math"))).to_have_text(AS_TYPED)
    expect(tried.first).to_contain_text("of")
    expect(tried.locator("a, b, [id], [href]")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 1024
    shot(page, "formulas-tried")


def test_the_sheet_highlights_a_formula_that_differs(page, tmp_path):
    answers = {n: rf"Bananas, or \(\frac{{{n}}}{{97}}\)" for n in range(2, 16)}
    reference = r"The kinetic energy is \(\frac{1}{2}\) of the mass times the speed squared."
    (tmp_path / "quiz.csv").write_bytes(class_csv("How much?", answers, reference))
    with (
        running(tmp_path / "home", "demo", tmp_path / "quiz.csv", "--no-browser") as (link, _),
        page.context.browser.new_context() as context,
    ):
        sheet = context.new_page()
        sheet.goto(link)
        sheet.get_by_role("link", name="How much").click()
        expect(sheet.locator("#groups mfrac").first).to_be_visible(timeout=180_000)
        after_second_stage(sheet)
        question = sheet.url
        sheet.goto(f"{question}guided/")
        look(sheet)
        sheet.keyboard.press("x")
        expect(sheet.locator("#progress")).to_contain_text("1 of 14 marked")
        sheet.goto(f"{question}look-over/")
        expect(sheet.locator(".sheet-line mark mfrac").first).to_be_visible()
        sheet.locator(".sheet-line").first.hover()
        expect(sheet.locator("#compared mfrac")).to_be_visible()
        assert serious_violations(sheet) == []
        shot(sheet, "formulas-sheet")


def test_the_mouse_selects_whole_formulas_and_a_comment_keeps_them_drawn(page):
    drag(page, "grows", "slowly")
    assert selected(page) == "grows slowly"
    drag(page, "energy", "v")
    assert selected(page) == f"energy is {HALF}"
    drag(page, "moves", "grows")
    assert selected(page) == f"moves, and {ROOT} grows"
    page.fill("#new-comment", "Why?")
    page.keyboard.press("Enter")
    expect(page.locator("#essay-text .commented msqrt")).to_be_visible()
    drag(page, "when", "slowly")
    assert selected(page) == f"when it moves, and {ROOT} grows slowly"


def test_the_keyboard_steps_over_a_formula_as_over_a_word(page):
    page.locator(".sentence").first.focus()
    for key in ["ArrowRight"] * 5 + ["Shift+ArrowLeft"] * 5:
        page.keyboard.press(key)
    assert selected(page) == "when it moves, and"


def test_two_taps_select_from_a_formula_to_a_word(page):
    page.touchscreen.tap(*middle_of(page, "energy"))
    page.locator("#choose-words").tap()
    page.locator("#essay-text mfrac").tap()
    page.touchscreen.tap(*middle_of(page, "grows"))
    expect(page.locator("#choose-words")).to_have_text("Choose words")
    assert selected(page) == f"{HALF} when it moves, and {ROOT} grows"
