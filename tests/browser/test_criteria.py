"""Criteria in Chromium: setting them up, and rating by click and by key."""

from playwright.sync_api import expect

from tests.browser.lms_pages import SLOW, click, shot
from tests.support.chromium import look, serious_violations
from tests.support.samples import classes
from tests.support.site import running


def check_at_both_widths(page, name):
    for width in (768, 1200):
        page.set_viewport_size({"width": width, "height": 850})
        assert not page.evaluate("document.documentElement.scrollWidth > innerWidth")
        shot(page, f"{name}-{width}")
    assert serious_violations(page) == []


def set_up(page, name, levels):
    fields = page.locator(".criterion-fields").last
    fields.get_by_label("Criterion").fill(name)
    for place, (level, points) in enumerate(levels.items()):
        if place == 3:
            click(fields, "Add a level")
        row = fields.locator(".level-row").nth(place)
        row.get_by_label("Level", exact=True).fill(level)
        row.get_by_label("Points").fill(points)
    return fields


def test_criteria_are_set_up_and_an_essay_is_rated_by_key_and_by_click(page, tmp_path):
    file = tmp_path / "essays.csv"
    essays = {name: text * 12 for name, text in classes.CARS_ESSAYS.items() if text}
    file.write_bytes(classes.class_csv(classes.CARS, essays, max_points=10))
    with running(tmp_path / "home", "demo", str(file), "--no-browser") as (link, _):
        page.goto(link)
        click(page, "Should cities")
        question = "/".join(page.url.split("/")[:7])
        page.goto(f"{question}/criteria")
        set_up(page, "Structure", {"Missing": "0", "Weak": "1", "Fair": "2", "Strong": "3"})
        click(page, "Add a criterion")
        set_up(page, "Style", {"Plain": "0", "Vivid": "2"})
        click(page, "Add a criterion")
        set_up(page, "Sources", {}).get_by_label("type points up to").fill("5")
        click(page, "Save")
        expect(page.locator("#worth")).to_contain_text("give up to 10")
        check_at_both_widths(page, "criteria")

        page.goto(f"{question}/")
        expect(page.locator(".job:not(#sentence-reading *)")).to_have_count(0, timeout=SLOW)
        page.goto(f"{question}/criteria")
        click(page, "5 essays lack a level")
        look(page)
        page.keyboard.type("l49")
        page.keyboard.press("2")
        expect(page.get_by_label("Sources", exact=True).last).to_be_focused()
        page.keyboard.type("1.5\n")
        expect(page.locator("#essay-total")).to_contain_text("6.5 / 10")
        page.get_by_role("button", name="Fair").click()
        expect(page.locator(".levels [aria-pressed=true]")).to_contain_text(["Fair", "Vivid"])
        expect(page.locator("#essay-total")).to_contain_text("5.5 / 10")
        check_at_both_widths(page, "rating")

        # Typed, and saved only by the click that also saves the mark.
        page.locator("#criteria input.points").fill("4")
        page.locator("#done").click()
        expect(page.locator("main")).to_contain_text("Saved the mark: 8 for")
