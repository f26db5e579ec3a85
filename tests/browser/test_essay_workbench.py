"""The essay pages in Chromium, on the sample class, against the real command and its worker."""

import csv
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.support.chromium import after_second_stage, hold, intercept, look
from tests.support.samples.classes import SAMPLE
from tests.support.site import running

ANALYSIS_TIMEOUT = 180_000


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    home = tmp_path_factory.mktemp("essays") / "home"
    with running(home, "demo", str(SAMPLE / "essay.csv"), "--no-browser") as (link, _):
        yield link


@pytest.fixture(scope="module")
def signed_in(browser, link):
    with browser.new_context(viewport={"width": 1024, "height": 768}) as context:
        page = context.new_page()
        page.goto(link)
        page.get_by_role("link", name="Should cities").click()
        page.goto(page.url.split("/questions/")[0] + "/questions/1/")
        expect(page.locator(".cluster").first).to_be_visible(timeout=ANALYSIS_TIMEOUT)
        after_second_stage(page)
        yield context, page.url


@pytest.fixture
def page(signed_in):
    context, board = signed_in
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(board)
    yield page
    page.close()
    assert errors == []


def keys(page, *pressed):
    """Each key in turn, waiting for whatever it saves or opens."""
    for key in pressed:
        if key in "cxa":
            look(page)
        page.keyboard.press(key)
        expect(page.locator(".htmx-request, .htmx-settling")).to_have_count(0)
        page.wait_for_load_state()


def arrive(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)
    look(page)


def open_essay(page, number):
    page.goto(page.url.split("/essays/")[0].rstrip("/") + "/essays/")
    page.locator(".matrix tbody th a").nth(number).click()
    page.wait_for_load_state()
    look(page)


def exported(page):
    address = page.url.split("/questions/")[0] + "/assessments/1/marks.csv"
    rows = csv.DictReader(page.request.get(address).body().decode("utf-8-sig").splitlines(True))
    return list(rows)


def test_from_a_cluster_to_marks_by_keyboard_alone(page):
    keys(page, "j", "a")
    page.keyboard.type("The commonest point")
    keys(page, "Tab")
    page.keyboard.type("3")
    keys(page, "Enter")
    arrive(page, "1")

    first = page.locator("#suggested .passage").first.inner_text()
    keys(page, "x")
    expect(page.locator("#rejected .passage")).to_have_text(first)
    arrive(page, "u")
    expect(page.locator("#rejected")).to_have_count(0)
    keys(page, "c", "c")
    expect(page.locator("#confirmed .chip")).to_have_text("2")
    for _ in range(6):
        if page.locator("#confirm-shown").count():
            keys(page, "a")

    arrive(page, "b")
    keys(page, "w", "Tab")
    page.keyboard.type("Shops suffer")
    keys(page, "Tab", "Tab", "Tab")
    page.keyboard.type("Businesses in the centre would lose customers.")
    keys(page, "Control+Enter")
    arrive(page, "2")
    expect(page.locator("#suggested .passage").first).to_contain_text("lose")

    arrive(page, "E")
    arrive(page, "n")
    keys(page, "?")
    expect(page.locator("#shortcuts")).to_contain_text("2Shops suffer")
    keys(page, "Escape", "j", "ArrowRight", "ArrowRight", "Shift+ArrowLeft", "2")
    passage = "us accept traffic in the city centre because we have never seen the centre without"
    expect(page.locator("#essay-text .confirmed.colour-1").first).to_have_text(passage)
    keys(page, "m")
    page.keyboard.type("Who is us?")
    keys(page, "Enter", "f")
    page.keyboard.type("Well argued.")
    keys(page, "Escape", "p")
    page.keyboard.type("0,5")
    keys(page, "Escape")
    arrive(page, "s")
    expect(page.locator("main")).to_contain_text("Saved the mark: 4.5 for Student")

    arrive(page, "E")
    expect(page.locator("#sentence-reading .job")).to_have_count(0, timeout=ANALYSIS_TIMEOUT)
    page.goto(page.url + "look-over")
    expect(page.locator(".sheet-essay.seen").first).to_be_visible()
    look(page)
    keys(page, "y")
    rows = exported(page)
    assert (rows[0]["Total"], rows[0]["Q1 feedback"].splitlines()) == (
        "4.5",
        [
            "Well argued.",
            "Adjustment: +0.5",
            "Arguments: The commonest point (3); Shops suffer (1)",
            f"“{passage}” Who is us?",
        ],
    )
    statuses = {row["Q1 status"] for row in rows}
    assert statuses > {"read individually", "ungraded"}
    assert not any("not read" in status for status in statuses)


def test_a_dragged_passage_becomes_an_argument_which_is_split_and_merged(page):
    open_essay(page, 1)
    first, second = (page.locator(".sentence").nth(n) for n in (0, 1))
    start = first.evaluate("one => one.getClientRects()[0].toJSON()")
    end = second.evaluate("one => one.getClientRects()[0].toJSON()")
    page.mouse.move(start["left"] + 70, start["top"] + 8)
    page.mouse.down()
    page.mouse.move(end["right"] - 10, end["top"] + 8, steps=4)
    page.mouse.up()
    dragged = page.evaluate("getSelection().toString().trim()")
    page.get_by_label("New argument").fill("Opening")
    page.get_by_role("button", name="Add").click()
    expect(page.locator(".check.made", has_text="Opening")).to_be_visible()
    page.locator(".sentence").last.click()
    page.get_by_role("button", name="Opening").click()
    expect(page.locator(".check", has_text="Opening").locator(".evidence")).to_have_count(2)

    page.get_by_role("link", name="Essays", exact=True).click()
    page.locator(".matrix tbody tr").nth(1).locator(".cell").last.click()
    expect(page.locator("#evidence .confirmed").first).to_contain_text(dragged)
    page.keyboard.press("Escape")

    page.locator(".matrix thead").get_by_role("link", name="Opening").click()
    page.locator("#confirmed [name=ticked]").first.check()
    page.get_by_label("Name of the new argument").fill("Closing")
    page.get_by_role("button", name="Move").click()
    expect(page.locator("#argument-head h2")).to_have_text("Closing")
    page.get_by_text("Edit, nest or merge").click()
    page.get_by_label("Merge into").select_option(label="Opening")
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.locator("#argument-head h2")).to_have_text("Opening")
    expect(page.locator("#confirmed .chip")).to_have_text("2")


def test_a_drag_from_a_sentences_first_letter_starts_there(page):
    open_essay(page, 1)
    expect(page.locator("#essay-text .tag").first).to_be_visible()
    expect(page.locator("#essay-text .unmatched").first).to_be_visible()
    letter = """(one, isLast) => {
        const pieces = one.querySelectorAll("[data-at]"), range = new Range();
        const text = pieces[isLast ? pieces.length - 1 : 0].firstChild;
        range.setStart(text, isLast ? text.length - 1 : 0);
        range.setEnd(text, isLast ? text.length : 1);
        return range.getClientRects()[0].toJSON();
    }"""
    sentences = page.locator("#essay-text .sentence").all()
    for first, second in pairwise(sentences):
        second.scroll_into_view_if_needed()
        start, end = first.evaluate(letter, False), second.evaluate(letter, True)
        page.mouse.move(start["left"] + 1, start["top"] + 8)
        page.mouse.down()
        page.mouse.move(end["right"], end["top"] + 8, steps=4)
        page.mouse.up()
        edges = [one.get_attribute("data-span").split("-") for one in (first, second)]
        wanted = "-".join([*edges[0][:2], edges[1][2]])
        expect(page.locator("#selection [name=passages]").first).to_have_value(wanted, timeout=2000)
        page.get_by_role("button", name="Deselect").click()
        page.evaluate("getSelection().removeAllRanges()")


def test_a_conflict_and_a_failed_save_are_shown_and_lose_nothing(page):
    open_essay(page, 2)
    other = page.context.new_page()
    other.goto(page.url)
    look(other)
    other.get_by_label("Or set the arguments aside").fill("2")
    other.locator("#done").click()
    expect(other.locator("main")).to_contain_text("Saved the mark: 2")
    other.close()

    page.get_by_label("Or set the arguments aside").fill("7")
    page.locator("#done").click()
    expect(page.locator("#conflict")).to_contain_text("gave an answer here 2 / 10 just now")
    assert exported(page)[2]["Total"] == "2"
    page.get_by_role("button", name="Replace it with mine").click()
    expect(page.locator("main")).to_contain_text("Saved the mark: 7")
    assert exported(page)[2]["Total"] == "7"

    open_essay(page, 2)
    intercept(page, "**/remarks", lambda route: route.abort())
    page.get_by_label("Overall comment").fill("Typed offline.")
    page.keyboard.press("Escape")
    expect(page.locator("#failure")).to_contain_text("Not saved. The site cannot be reached.")
    page.unroute("**/remarks")
    with page.expect_response("**/remarks"):
        page.get_by_role("button", name="Try again").click()
    assert exported(page)[2]["Q1 feedback"] == "Typed offline."


def test_a_comment_typed_during_a_save_is_text_and_a_lost_change_stays_told_of(page):
    open_essay(page, 3)
    address, held = page.url, hold(page, "**/decide/*")
    keys(page, "j")
    page.keyboard.type("1fsay so, and quote")
    expect(page.locator(".htmx-request")).to_have_count(1)
    held().abort()
    expect(page.get_by_label("Overall comment")).to_have_value("say so, and quote")
    with page.expect_response("**/remarks"):
        page.keyboard.press("Escape")
    expect(page.locator("#failure")).to_contain_text("Earlier changes that were not saved: 1.")
    assert page.url == address
