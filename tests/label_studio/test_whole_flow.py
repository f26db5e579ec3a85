"""From a class's file to a benchmark, in Chromium, on the site that started the server."""

import hashlib
import json
import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.chromium import chromium, serious_violations
from tests.support.label_studio import PASSWORD
from tests.support.samples import research
from tests.support.samples.research import AIR, SHOPS, by_keywords, unzipped
from tests.support.site import running, wait_for

pytestmark = pytest.mark.label_studio

INVENTED = "Ilma on likaista & <i>paha</i>"


def look(page, name):
    assert serious_violations(page) == [], name
    keep(page, name)


def keep(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def annotate_in_the_editor(page, account, project_url, essays):
    """Label every sentence about the air with a name of one's own. Returns the hosts contacted."""
    contacted = set()

    def stay_here(route):
        is_local = route.request.url.startswith(account.url)
        route.continue_() if is_local else (contacted.add(route.request.url), route.abort())

    page.route("**/*", stay_here)
    page.goto(f"{account.url}/user/login/")
    page.locator("[name=email]").fill(account.email)
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "login" not in url)
    page.goto(project_url)
    press(page, "Label All Tasks")
    expect(page.get_by_text("opposite stance")).to_be_visible()
    keep(page, "guidelines")
    page.keyboard.press("Escape")

    sentences, seen, is_invented = page.locator(".htx-highlight"), "", False
    for _ in range(essays):
        expect(sentences.first).not_to_have_text(seen)
        seen = sentences.first.text_content()
        for sentence in sentences.filter(has_text=re.compile(r"\bair\b")).all():
            sentence.click()
            expect(sentence).to_have_css("color", "rgb(255, 255, 255)")
            page.get_by_text("Labels for this sentence").click()
            if not is_invented:
                page.locator("[class*=taxonomy__add] button").click()
                page.locator("[name=taxonomy__add]").fill(INVENTED)
                page.keyboard.press("Enter")
                is_invented = True
            page.locator("[class*=taxonomy__item] label:visible", has_text=INVENTED).click()
            keep(page, "editor")
            page.get_by_text("Labels for this sentence").click()
        with page.expect_response(re.compile(r"/annotations")):
            press(page, "Submit")
    return contacted


def test_from_a_class_to_a_benchmark(studio, ann, bo, tmp_path):
    file = tmp_path / f"Cars {ann.email[4:8]}.csv"
    file.write_bytes(research.class_file())
    demo = ["demo", file, "--kind", "essay", "--no-browser"]
    with (
        running(studio.home, *demo, env={"ESSAYGRADE_SYNC_SECONDS": "2"}) as (link, _),
        chromium() as browser,
    ):
        page, editor = (browser.new_page(viewport={"width": 1300, "height": 850}) for _ in "12")
        page.goto(link)
        follow(page, "Research use")
        page.get_by_label("Should cities").check()
        page.get_by_label("Licence").fill("CC BY 4.0")
        page.get_by_label("Statement of consent").fill("Each student signed the study's form.")
        look(page, "research-use")
        press(page, "Allow research use")
        consent = page.url
        follow(page, "Open the dataset")
        follow(page, "Go on without labels")
        look(page, "send")
        press(page, "Send to Label Studio")
        opening = page.get_by_role("link", name="Open in Label Studio")
        expect(opening).to_be_visible(timeout=120_000)
        project_url = opening.get_attribute("href")
        project_id = int(project_url.split("/")[-2])

        contacted = annotate_in_the_editor(editor, ann, project_url, essays=4)
        assert [url for url in contacted if not url.startswith("https://fonts.")] == []
        for task in bo.tasks(project_id):
            bo.submit(task, by_keywords)
        # Nobody asks for this sync.
        wait_for(lambda: page.reload() and page.get_by_text("4 of 4").count())
        look(page, "progress")

        follow(page, "Codebook")
        look(page, "codebook")
        follow(page, INVENTED)
        look(page, "label")
        page.get_by_label("Merge into").select_option(label=AIR)
        press(page, "Merge")
        follow(page, "Adjudication")
        expect(page.locator(".case mark")).to_have_text([re.compile("customers")] * 3)
        look(page, "adjudication")
        for left, case in zip("210", page.locator(".case").all(), strict=True):
            press(case, "Use these")
            expect(page.locator("#open-count")).to_have_text(left)

        follow(page, "Gold versions")
        look(page, "versions")
        press(page, "Freeze")
        look(page, "version")
        with page.expect_download() as download:
            follow(page, "All files")
        files = unzipped(download.value.path().read_bytes())
        lines = next(text for name, text in files.items() if name.endswith(".jsonl"))
        expect(page.get_by_text(hashlib.sha256(lines.encode()).hexdigest())).to_be_visible()
        gold = {row["text"]: row["labels"] for row in map(json.loads, lines.splitlines())}
        assert gold == {
            "😀👩‍🔬 Exhaust fumes pollute the air.": [AIR],
            "Shops would lose their customers.": [SHOPS],
            "Hyvää yötä, wrote [name], [number].": [],
            "The air is <b>polluted</b> & dirty if x < y. My friend [name] agrees with me.": [AIR],
            "Write to [email] for more.": [],
            "=1+1 is what small shops will lose in customers.": [SHOPS],
            "Polluted air gives lung disease.": [AIR],
            "Shops are going to lose many young customers.": [SHOPS],
            "[name] plays the trombone.": [],
        }

        press(page, "Run")
        expect(page.locator(".scores tbody tr")).to_have_count(3, timeout=120_000)
        assert page.locator("img.plot").evaluate("i => i.decode().then(() => i.naturalWidth)")
        look(page, "run")

        page.goto(consent)
        page.get_by_text("Choose students").click()
        page.get_by_label("Find a student").fill("phil")
        page.locator("#students label:visible").check()
        press(page, "Exclude the ticked")
        look(page, "withdraw")
        press(page, "Withdraw and erase")
        # Polled by count: Label Studio answers 500 if a task is deleted while it lists them.
        wait_for(lambda: bo.call("GET", f"projects/{project_id}/")["task_number"] == 3)
        assert len(bo.tasks(project_id)) == 3
        follow(page, "Open the dataset")
        follow(page, "Gold versions")
        expect(page.get_by_text("Version 2 replaces it")).to_be_visible()
        page.get_by_role("link", name="Research", exact=True).first.click()
        look(page, "datasets")
        follow(page, "API tokens")
        look(page, "tokens")
