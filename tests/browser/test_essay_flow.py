"""Naming, the sheet, the comment picker and small screens, on the sample class."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.chromium import after_second_stage, look, serious_violations
from tests.support.samples.classes import SAMPLE
from tests.support.site import running

ANALYSIS_TIMEOUT = 180_000


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """The board's address, and the cookies that sign a browser in."""
    home = tmp_path_factory.mktemp("essay-flow") / "home"
    with running(home, "demo", str(SAMPLE / "essay.csv"), "--no-browser") as (link, _):
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(link)
            page.get_by_role("link", name="Should cities").click()
            board = page.url.split("/questions/")[0] + "/questions/1/"
            page.goto(board)
            expect(page.locator(".cluster").first).to_be_visible(timeout=ANALYSIS_TIMEOUT)
            after_second_stage(page)
            state = context.storage_state()
        yield board, state


@pytest.fixture
def visit(browser, site):
    contexts, errors = [], []

    def visit(path="", width=1200, height=850, **options):
        viewport = {"width": width, "height": height}
        contexts.append(browser.new_context(storage_state=site[1], viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(site[0] + path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert errors == []


def open_first_essay(page):
    with page.expect_navigation():
        page.locator(".matrix tbody th a").first.click()
    look(page)


def place_of(page, word):
    """The middle of a word of the essay, once it is scrolled to the screen's upper part."""
    return page.evaluate(
        """(word) => {
            const text = [...document.querySelectorAll("#essay-text [data-at]")]
                .find((one) => one.textContent.includes(word)).firstChild;
            const [range, at] = [new Range(), text.data.indexOf(word)];
            range.setStart(text, at);
            range.setEnd(text, at + word.length);
            scrollBy(0, range.getBoundingClientRect().top - 200);
            const box = range.getBoundingClientRect();
            return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
        }""",
        word,
    )


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def press_next(page):
    look(page)
    button = page.locator("main [data-next]")
    expect(button).to_have_count(1)
    button.click()
    expect(page.locator(".htmx-request:not([hx-trigger]), .htmx-settling")).to_have_count(0)
    page.wait_for_load_state()


def test_clusters_are_named_and_dismissed_by_keyboard_without_leaving_the_board(visit):
    page = visit()
    board, cards = page.url, page.locator(".cluster")
    page.keyboard.press("j")
    for number, name in enumerate(["First", "Second"]):
        page.keyboard.type(f"a{name}\n")
        expect(cards.nth(number).locator(".tag")).to_have_text(name)
        expect(cards.nth(number + 1)).to_be_focused()
    page.keyboard.press("x")
    expect(cards.nth(2)).to_contain_text("Dismissed")
    expect(cards.nth(3)).to_be_focused()
    expect(cards.nth(4).locator("option")).to_have_text(["or add to…", "First", "Second"])
    expect(page.locator(".argument-link").first).to_contain_text("Suggested in")
    assert (page.url, serious_violations(page)) == (board, [])
    page.keyboard.type("kz")
    expect(cards.nth(2).get_by_label("Argument name")).to_be_visible()
    with page.expect_navigation():
        page.keyboard.press("y")
    page.goto(board + "arguments/1")
    while page.url.endswith("arguments/1"):
        press_next(page)
        page.wait_for_timeout(300)
    expect(page.locator("#argument-head h2")).to_have_text("Second")
    while page.url.endswith("arguments/2"):
        press_next(page)
        page.wait_for_timeout(300)


def test_only_essays_that_were_wholly_on_screen_are_confirmed(visit):
    page = visit("essays/look-over", width=768, height=1024)
    essays, seen = page.locator(".sheet-essay"), page.locator(".sheet-essay.seen")
    expect(essays.first).to_contain_class("seen")
    assert (serious_violations(page), fits(page)) == ([], True)
    before = seen.count()
    # A jump to the end shows nothing of those between.
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    expect(essays.last).to_contain_class("seen")
    look(page)
    assert before < seen.count() < essays.count() - 2
    passed_over = page.locator(".sheet-essay:not(.seen)").first.get_attribute("id")
    out, count = essays.last.get_attribute("id"), seen.count() - 1
    essays.last.focus()
    page.keyboard.press("x")
    expect(page.locator("#confirm-seen")).to_have_text(f"Confirm the marks seen: {count}")
    page.keyboard.type("yy")
    expect(page.locator(".next-bar")).to_contain_text(f"Confirmed {count} marks. Took out 1 essay")
    expect(page.locator(f"#{passed_over}")).to_have_count(1)
    expect(page.locator(f"#{out}")).to_have_count(0)
    look(page)
    expect(page.locator("#progress")).to_contain_text(f"{count} of 30 marked")


def test_an_essay_stays_taken_out_after_a_visit_to_another(visit):
    page = visit("essays/look-over")
    first, second = page.locator(".sheet-essay").first, page.locator(".sheet-essay").nth(1)
    taken = page.locator(f"#{first.get_attribute('id')} [name=out]")
    taken.check()
    with page.expect_navigation():
        second.locator("h3 a").click()
    page.go_back()
    expect(taken).to_be_checked()
    page.reload()
    expect(taken).to_be_checked()


def test_an_essay_that_is_taller_than_the_screen_is_shown_in_full_by_the_same_key(visit):
    page = visit("essays/look-over", width=360, height=480)
    first, presses = page.locator(".sheet-essay").first, 0
    look(page)
    while "seen" not in first.get_attribute("class"):
        page.keyboard.press("y")
        page.wait_for_timeout(700)
        presses += 1
        assert presses < 12
    assert presses > 1 and fits(page)
    name = first.get_attribute("id")
    page.keyboard.press("y")
    expect(page.locator(f"#{name}")).to_have_count(0)


def test_a_missed_argument_is_credited_on_the_sheet_by_keyboard(visit):
    page = visit("essays/look-over")
    name = page.locator(".sheet-essay:has([data-credits])").first.get_attribute("id")
    card = page.locator(f"#{name}")
    card.evaluate("one => one.scrollIntoView({block: 'center'})")
    expect(card).to_contain_class("seen")
    card.locator("[data-credits]").press("Enter")
    offered = card.locator(".sentence.selected").get_attribute("data-span")
    expect(card.locator(".so-far")).to_have_text("1 / 10")
    page.keyboard.press("Enter")
    expect(card.locator(".so-far")).to_have_text("2 / 10")
    expect(card.locator(f"[data-span='{offered}'] .passage").first).to_contain_class("confirmed")
    expect(card).to_be_focused()
    page.keyboard.press("y")
    expect(card).to_have_count(0)


def test_a_comment_is_typed_once_and_then_picked(visit):
    page = visit("essays/")
    open_first_essay(page)
    sentences, comments = page.locator(".sentence"), page.locator(".comment [name=text]")
    picks = page.locator("#comment-picker button:visible")
    for number, text in enumerate(["Give a source.", "Well put."]):
        sentences.nth(number).click()
        page.keyboard.type(f"m{text}\n")
        expect(picks).to_have_count(number + 1)
    sentences.nth(2).click()
    page.keyboard.type("mSOUR")
    expect(picks).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(picks).to_contain_text(["Give a source.×2", "Well put.×1"])
    sentences.nth(3).click()
    page.keyboard.press("Shift+Digit2")
    expect(comments).to_have_count(4)
    sentences.nth(4).click()
    picks.filter(has_text="source").click()
    expect(comments).to_have_count(5)
    assert [one.input_value()[0] for one in comments.all()] == list("GWGWG")
    assert serious_violations(page) == []


@pytest.mark.parametrize(("width", "height"), [(768, 1024), (390, 740)])
def test_a_finger_selects_a_passage_and_the_panel_stays_at_the_text(visit, width, height):
    page = visit("essays/", width, height, has_touch=True, is_mobile=True)
    open_first_essay(page)
    quote = page.locator("#selection blockquote")
    page.touchscreen.tap(**place_of(page, "fumes"))
    expect(quote).to_contain_text("Exhaust fumes contain")
    for part in ("#new-comment", "#done"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert (fits(page), serious_violations(page)) == (True, [])

    # Headless Chromium has no long press, so what the browser selects by one is given by script.
    page.evaluate(
        """() => {
            const word = [...document.querySelectorAll("#essay-text [data-at]")]
                .find((one) => one.textContent.includes("nitrogen dioxide")).firstChild;
            const at = word.data.indexOf("nitrogen");
            getSelection().setBaseAndExtent(word, at, word, at + 16);
        }"""
    )
    expect(quote).to_have_text("nitrogen dioxide")

    page.get_by_role("button", name="Choose words").tap()
    for word in ("particles", "Safety"):
        page.touchscreen.tap(**place_of(page, word))
    expect(quote).to_have_text(re.compile("^particles, which cause .* are. Safety$"))
    words = quote.inner_text()
    page.locator("#new-comment").tap()
    page.keyboard.type(f"Seen at {width}.\n")
    expect(page.locator(f".comment:has([value='Seen at {width}.']) p")).to_contain_text(words)
