"""Steps that the browser tests of every LMS share."""

import os
from pathlib import Path

from playwright.sync_api import expect

from tests.support.site import run

PASSWORD = "correct horse battery"
SLOW = 240_000


def click(scope, name):
    button = scope.get_by_role("button", name=name)
    button.or_(scope.get_by_role("link", name=name)).first.click()


def shot(page, name):
    """For looking at: set TEST_SCREENSHOTS to a folder."""
    if folder := os.environ.get("TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")


def add_administrator(home):
    assert run(home, "adduser", "root", "--admin", stdin=f"{PASSWORD}\n").returncode == 0


def invite(page, site):
    page.goto(site)
    page.get_by_label("Username").fill("root")
    page.get_by_label("Password").fill(PASSWORD)
    click(page, "Sign in")
    click(page, "Administration")
    click(page, "LMS connections")
    page.get_by_label("private network").check()
    click(page, "Make an invitation link")
    return page.locator("#invitation").input_value()


def give_credential(page, site, secret, key_id=""):
    page.goto(f"{site}lti/platforms/")
    page.locator("tbody a").last.click()
    page.get_by_label("API key ID").fill(key_id)
    page.get_by_label("Web-service token").fill(secret)
    click(page, "Save")
    expect(page.locator("main")).to_contain_text("Saved.")


def section(tool, title):
    return tool.locator("section.assessment").filter(
        has=tool.get_by_role("heading", name=title, exact=True)
    )


def go_to_course(tool):
    # It may be the course's page already, and a click on that would be lost as it is replaced.
    tool.locator("main").evaluate("main => main.dataset.left = ''")
    tool.locator(".crumbs a").first.click()
    expect(tool.locator("main:not([data-left]) #assessments")).to_be_visible()


def pull(tool, title):
    go_to_course(tool)
    click(tool, "Pull from")
    tool.get_by_role("button", name=f"Pull {title}", exact=True).click()
    expect(section(tool, title)).to_contain_text("Pulled", timeout=SLOW)
    expect(section(tool, title)).not_to_contain_text("analysing", timeout=SLOW)


def preview(tool, title):
    go_to_course(tool)
    click(section(tool, title), "Release")
    expect(tool.locator("#summary")).to_be_visible(timeout=SLOW)


def confirm_steps(tool):
    """Make the column and say that the gradebook is in order, where the release waits for that."""
    steps = tool.locator("#steps")
    if steps.locator("[name=column]").count():
        click(steps, "Make the column")
        expect(steps.get_by_role("button", name="I have done")).to_be_visible(timeout=SLOW)
    if steps.count():
        if steps.locator("[name=otherwise]").count():
            steps.locator("[name=otherwise]").check()
        click(steps, "I have done these steps")
        expect(tool.locator(".release-bar button")).to_be_visible(timeout=SLOW)


def release(tool):
    confirm_steps(tool)
    tool.locator(".release-bar button").click()
    expect(tool.locator("#summary")).to_contain_text("Released", timeout=SLOW)
