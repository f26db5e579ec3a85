"""Count the work of grading forty essays in Chromium: led by Grade, and one by one.

Run it as `python -m tests.essay_effort`, with `Grade` or `turn` after it for only that path. It
uses the real models. The scripted grader knows each essay's arguments, and decides like this:

- Naming, the same on both paths: it goes down the first page of clusters, names the first one whose
  typical sentence has the words of exactly one point not yet named, and passes over the others. It
  writes the points that are left, with their claims. It waits for the second model.
- Confirming: it rejects each sentence that lacks the point's words or whose essay lacks the point,
  and confirms the rest together.
- Reading: it makes the checklist right, by whichever of `a`, a digit or a click is fewest.
- Looking over: it notices every fault. It credits a missed argument there, and takes out an essay
  that is credited with one too many. So both paths can end without a wrong mark, and it also
  reports how many marks would be wrong had it noticed nothing.

Every key and click counts, scrolling to an essay's end included. Typed characters count apart.
"""

import csv
import sys
import tempfile
from collections import Counter
from pathlib import Path

from playwright.sync_api import expect

from tests.support.chromium import chromium
from tests.support.samples.cars_class import POINTS, cars_class
from tests.support.site import running

LONG = 900_000
BY_NAME = {point.name: key for key, point in POINTS.items()}


class ScriptedGrader:
    def __init__(self, page, made):
        self.page, self.made, self.count, self.step = page, made, Counter(), "name"
        page.on("dialog", self.accept)

    def accept(self, dialog):
        self.count[f"presses to {self.step}"] += 1
        dialog.accept()

    def settle(self):
        """Also for as long as a page wants something new to have been on the screen."""
        self.page.wait_for_timeout(150)
        expect(self.page.locator(".htmx-request:not([hx-trigger]), .htmx-settling")).to_have_count(
            0
        )
        self.page.wait_for_timeout(300)
        self.page.wait_for_load_state()
        self.page.wait_for_timeout(600)

    def press(self, *keys):
        for key in keys:
            self.count[f"presses to {self.step}"] += 1
            self.page.keyboard.press(key)
            if key not in ("j", "Tab"):
                self.settle()

    def click(self, locator):
        self.count[f"presses to {self.step}"] += 1
        locator.click()
        self.settle()

    def type(self, text):
        self.count["characters typed"] += len(text)
        self.page.keyboard.type(text)

    def wait_for_models(self):
        for _ in range(2):
            self.page.reload()
            waiting = self.page.locator(".job, #review [hx-trigger]")
            expect(waiting).to_have_count(0, timeout=LONG)
        self.page.reload()
        self.settle()

    def name(self):
        page, left = self.page, dict(POINTS)
        for card in page.locator(".cluster").all():
            typical = card.locator("blockquote").inner_text()
            found = [key for key, point in POINTS.items() if point.is_in(typical)]
            if len(found) == 1 and found[0] in left:
                self.click(card.get_by_label("Argument name"))
                self.type(left.pop(found[0]).name)
                self.press("Enter")
        self.count["arguments written"] = len(left)
        for point in left.values():
            self.click(page.locator("#write-summary"))
            self.press("Tab")
            self.type(point.name)
            self.click(page.locator("#write textarea"))
            self.type(point.claim)
            self.press("Control+Enter")
        board = page.url
        page.goto(board + "essays/")
        self.wait_for_models()
        page.goto(board)

    def confirm(self):
        page, self.step = self.page, "confirm"
        if page.locator(".job").count():
            self.wait_for_models()
        key = BY_NAME[page.locator("#argument-head h2").inner_text()]
        for line in page.locator("#suggested .match").all():
            is_made = key in self.made[line.locator(".who").inner_text()]
            if not (is_made and POINTS[key].is_in(line.locator(".passage").inner_text())):
                return self.click(line.get_by_role("button", name="Reject"))
        return self.press("a" if page.locator("#confirm-shown").count() else "y")

    def read(self):
        page, self.step = self.page, "read"
        made = self.made[page.locator("article h2").inner_text().split()[0]]
        checks = {
            BY_NAME[one.locator("strong").inner_text()]: one for one in page.locator(".check").all()
        }

        def in_state(state):
            return {key for key, one in checks.items() if state in one.get_attribute("class")}

        if page.locator("#confirm-suggested").count():
            offered = page.locator("form:has(#confirm-suggested) input").count()
            right, wrong = in_state("suggested") & made, in_state("suggested") - made
            if offered == len(right | wrong) and 1 + len(wrong) < len(right):
                self.press("a")
        for key in sorted(in_state("made") - made):
            self.withdraw(checks[key])
        # Suggested ones first, since a selected sentence changes what a digit is about.
        for key in sorted(
            made - in_state("made"), key=lambda one: one not in in_state("suggested")
        ):
            toggle = checks[key].locator(".toggle button")
            if key not in in_state("suggested") or page.locator("#selection").is_visible():
                sentences = page.locator("#essay-text .sentence").all()
                self.click(next(one for one in sentences if POINTS[key].is_in(own_words(one))))
            self.click(toggle)
        self.count["essays read one by one"] += 1
        self.press("s")

    def withdraw(self, check):
        while "made" in check.get_attribute("class"):
            self.click(check.locator(".verdict button").last)

    def look_over(self):
        page, self.step = self.page, "look over"
        done = set()
        # Crediting an argument can move more essays into view.
        while (
            seen := {one.get_attribute("id") for one in page.locator("article.seen").all()} - done
        ):
            done.add(name := min(seen))
            self.check(page.locator(f"#{name}"))
        self.press("y")

    def check(self, essay):
        made = self.made[essay.locator("h3").inner_text()]

        def counted():
            names = essay.locator("dd:has(.worth) > span").all_inner_texts()
            return {BY_NAME[text.split()[0]] for text in names}

        self.count["wrong marks had nothing been noticed"] += len(counted()) != len(made)
        while counted() < made:
            point = POINTS[min(made - counted())]
            sentences = essay.locator(".sentence").all()
            self.click(next(one for one in sentences if point.is_in(own_words(one))))
            self.click(essay.get_by_role("button", name=point.name))
        if counted() != made:
            self.count["taken out"] += 1
            self.click(essay.get_by_label("Take out"))

    def follow(self):
        """Does what each page is for, until one is for none of these."""
        pages = {"#review": self.confirm, ".reader": self.read, "#look-over": self.look_over}
        while work := next((do for on, do in pages.items() if self.page.locator(on).count()), None):
            work()


def own_words(sentence):
    return "".join(sentence.locator(":scope > :not(.tag, .note)").all_inner_texts())


def measure(browser, scratch, *, in_turn):
    content, made = cars_class()
    (file := scratch / "class.csv").write_bytes(content)
    home = scratch / f"home-{in_turn}"
    with running(home, "demo", str(file), "--no-browser", seconds=300) as (link, _):
        page = browser.new_page(viewport={"width": 1200, "height": 850})
        page.goto(link)
        course, grader = page.url, ScriptedGrader(page, made)
        page.get_by_role("link", name="Should cities").click()
        question = page.url.split("/questions/")[0] + "/questions/1/"
        page.goto(question)
        expect(page.locator(".cluster").first).to_be_visible(timeout=LONG)
        with page.expect_navigation():
            page.get_by_role("button", name="Show names").click()
        grader.wait_for_models()
        grader.name()
        grader.press(*("En" if in_turn else "y"))
        grader.follow()
        export = page.request.get(course.rstrip("/") + "/assessments/1/marks.csv")
        rows = csv.DictReader(export.body().decode("utf-8-sig").splitlines(True))
        wrong = sum(row["Total"] != str(len(made[row["Student"]])) for row in rows)
        page.close()
    presses = sum(n for what, n in grader.count.items() if what.startswith("presses"))
    return {"presses": presses, **grader.count, "wrong or missing marks at the end": wrong}


def main(only=None):
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        for title, in_turn in (("Led by Grade", False), ("Each essay in turn", True)):
            if only and only not in title:
                continue
            counts = measure(browser, Path(scratch), in_turn=in_turn)
            print(title, *(f"  {what}: {n}" for what, n in counts.items()), sep="\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
