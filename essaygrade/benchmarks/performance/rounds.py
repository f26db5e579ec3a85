"""A round of grading: each kind of decision once, and each page once.

Bulk decisions are undone, so that the class stays near its stage however many rounds there are.
"""

from typing import Any

from bs4 import Tag

from essaygrade.benchmarks.performance.browser import Browser, Page, inherited, panel_post


def short_answer_round(browser: Browser, turn: int) -> None:
    site, verdict = browser.site, ("full", "zero")[turn % 2]
    groups = browser.open("groups", site.question)
    # The first page has the largest groups. One whose answers all have their own marks refuses.
    head = groups.one(".group-head[data-ungraded]", turn)
    _undo(browser, groups, _mark(browser, "group mark", head, action=verdict))
    groups = browser.open("page after undo", site.question)
    item = site.rubric[turn % len(site.rubric)]
    _mark(browser, "line mark", groups.one("[data-line]", turn), toggle=item)

    guided = browser.open("guided", f"{site.question}guided/", all=1)
    _mark(browser, "guided mark", guided.one("#served [data-line]"), action=verdict)
    browser.open("sheet", f"{site.question}look-over/")
    browser.open("consistency", f"{site.question}consistency/")
    browser.open("rubric", f"{site.question}rubric/")
    _look_around(browser, turn, str(head["data-answers"]).split(",")[0])


def essay_round(browser: Browser, turn: int) -> None:
    site, argument = browser.site, browser.site.rubric[turn % len(browser.site.rubric)]
    essay = site.ungraded[turn % len(site.ungraded)]
    browser.open("board", site.question)

    address = f"{site.question}arguments/{argument}"
    review = browser.open("review", address)
    if shown := review.html.select_one("form:has(#confirm-shown)"):
        _undo(browser, review, browser.submit("confirm shown", shown, verdict="confirm"))
        review = browser.open("page after undo", address)
    if candidate := review.html.select_one("[id^=match-open] form"):
        browser.submit("confirm in review", candidate, verdict="confirm")

    matrix = browser.open("matrix", f"{site.question}essays/")
    cell = matrix.one("button.cell.suggested, button.cell.absent", turn)["hx-get"]
    if form := browser.open("cell's evidence", str(cell)).html.select_one("form.verdict"):
        browser.submit("matrix cell", form, verdict="confirm", **_tab(matrix))

    reader = browser.open("reader", f"{site.question}essays/{essay}")
    toggle = reader.one("form.toggle:not([data-likeliest=''])", turn)
    passage = toggle["data-likeliest"]
    browser.submit("toggle in reader", toggle, passages=passage, verdict="confirm")
    browser.submit("essay mark", reader.one("#mark"), action="save")

    browser.open("ranking", f"{site.question}ranking/", essay=essay)
    _look_around(browser, turn, str(essay))


def audit_round(browser: Browser, turn: int) -> None:
    reading = browser.post(None, f"{browser.site.assessment}audit/draw", {})
    if form := reading.html.select_one(".audit-reading form"):
        browser.submit("audit reading", form, action=("full", "zero")[turn % 2])


def _look_around(browser: Browser, turn: int, answer: str) -> None:
    site = browser.site
    browser.open("search", f"{site.question}search", q=site.searches[turn % len(site.searches)])
    browser.open("report", f"{site.question}report")
    browser.open("history", f"{site.question}answers/{answer}/history")
    browser.open("audit", f"{site.assessment}audit")
    browser.open("course", site.course)


def _mark(browser: Browser, name: str, row: Tag, **pressed: Any) -> Page:
    return browser.post(name, *panel_post(row, **pressed))


def _undo(browser: Browser, page: Page, update: Page) -> None:
    last = update.one("#undo")["value"]
    browser.submit("undo", update.one("form:has(#undo)"), last=last, **_tab(page))


def _tab(page: Page) -> dict[str, Any]:
    """An update is part of the page that asked for it."""
    return {"tab": inherited(page.one("body"))["tab"]}
