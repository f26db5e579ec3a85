"""A large group's students come a page at a time."""

from urllib.parse import parse_qs

from playwright.sync_api import expect

from tests.support.chromium import after_second_stage, look
from tests.support.samples.classes import SEASONS, class_csv
from tests.support.site import running


def test_turning_pages_keeps_the_choice_in_the_group_and_what_was_seen(page, tmp_path):
    answers = {f"s{n}": "The axis is tilted." if n < 70 else "No idea." for n in range(130)}
    (tmp_path / "quiz.csv").write_bytes(class_csv(SEASONS, answers))
    with running(tmp_path / "home", "demo", tmp_path / "quiz.csv", "--no-browser") as (link, _):
        page.goto(link)
        page.get_by_role("link", name="Why is it warmer").click()
        expect(page.locator("#groups")).to_be_visible(timeout=180_000)
        after_second_stage(page)
        group = page.locator(".group", has_text="No idea.")
        everyone = group.locator(".line").get_attribute("data-answers").split(",")
        group.locator(".line").focus()
        page.wait_for_timeout(800)
        group.get_by_text("Show each student").click()
        group.get_by_role("button", name="Next").click()
        expect(group).to_contain_text("Answers 26–50 of 60")
        expect(group.locator(".line").first).to_have_attribute("aria-current", "true")
        look(page)
        page.keyboard.press("c")
        expect(group.locator(".line").first).to_contain_text("2 / 2")
        expect(group).to_contain_text("Answers 26–50 of 60")

        group.locator(".group-head").focus()
        page.once("dialog", lambda dialog: dialog.accept())
        with page.expect_request(lambda request: request.method == "POST") as sent:
            page.keyboard.press("x")
        expect(page.locator("#progress")).to_contain_text("60 of 130 marked")
        # Their one line was on screen before it was taken apart.
        posted = parse_qs(sent.value.post_data)
        assert sorted(posted["shown"][0].split(",")) == sorted(everyone)
        assert "off_screen" not in posted
