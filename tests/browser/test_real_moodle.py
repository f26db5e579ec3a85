"""The whole way through a real Moodle, with and without the plugin, by clicking in it."""

import re
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.browser.lms_pages import (
    SLOW,
    add_administrator,
    click,
    give_credential,
    go_to_course,
    invite,
    preview,
    pull,
    release,
    section,
    shot,
)
from tests.moodle.moodle import URL, Moodle, needs_moodle
from tests.moodle.samples import full_course
from tests.support.site import running

pytestmark = needs_moodle


def open_in_moodle(page, path):
    """A click that comes before Moodle's scripts have loaded does nothing."""
    page.goto(URL + path)
    settle(page)


def settle(page):
    """Moodle lists the scripts that it is still waiting for, as its own browser tests need."""
    page.wait_for_function("window.M?.util?.pending_js?.length === 0", timeout=120_000)


def connect_by_hand(moodle, admin, site, link):
    open_in_moodle(admin, "/mod/lti/toolconfigure.php")
    admin.fill("#tool-url", link)
    click(admin, "Add LTI Advantage")
    finish = admin.frame_locator("iframe[src*=startltiadvregistration]").get_by_text("Finish")
    expect(finish).to_be_visible()
    shot(admin, "moodle-registered")
    finish.click()
    expect(admin.locator("#tool-url")).to_be_visible()
    give_credential(admin, site, moodle.token_by_hand())
    moodle.do("activate_tool", client=client_id(admin))


def connect_with_plugin(moodle, admin, site, link):
    with admin.expect_download() as download:
        click(admin, "Download the Moodle plugin")
    assert download.value.suggested_filename == "local_essaygrade.zip"
    moodle.install_plugin(download.value.path().read_bytes)
    open_in_moodle(admin, "/admin/category.php?category=localplugins")
    click(admin.locator("#region-main"), "essaygrade")
    admin.locator("#id_invitation").fill(link)
    admin.get_by_role("button", name="Connect", exact=True).click()
    expect(admin.get_by_text("Moodle and essaygrade are connected.")).to_be_visible()
    shot(admin, "moodle-plugin")
    click(admin, "Check the connection in essaygrade")
    admin.locator("tbody a").first.click()


def client_id(admin):
    return admin.get_by_label("Client ID", exact=True).input_value()


@contextmanager
def connected(browser, home, connect):
    """A new course, and a new site that Moodle's administrator has connected."""
    moodle = Moodle()
    moodle.do("forget_tools")
    course = full_course(moodle)

    def visit(person):
        """Not by the form: Moodle replaces its password box late, and drops what was typed."""
        context = browser.new_context(viewport={"width": 1400, "height": 1000})
        cookies = moodle.session(getattr(course, person)).cookies
        context.add_cookies([{"name": one.name, "value": one.value, "url": URL} for one in cookies])
        return context.new_page()

    def launch(page):
        page.goto(f"{URL}/mod/lti/view.php?id={activity}")
        return page.frame_locator("#contentframe")

    add_administrator(home)
    with running(home, "serve") as (site, _):
        admin = visit("admin")
        link = invite(admin, site)
        shot(admin, "moodle-invite")
        connect(moodle, admin, site, link)
        activity = moodle.do("add_tool", course=course.id, client=client_id(admin))
        teacher = visit("tess")
        expect(launch(teacher).locator("main")).to_contain_text("Pull from Moodle")
        yield SimpleNamespace(
            course=course, admin=admin, teacher=teacher, visit=visit, launch=launch
        )


@pytest.fixture(scope="module", params=["without_plugin", "with_plugin"])
def school(request, browser, tmp_path_factory):
    has_plugin = request.param == "with_plugin"
    connect = connect_with_plugin if has_plugin else connect_by_hand
    with connected(browser, tmp_path_factory.mktemp("moodle") / "home", connect) as school:
        school.has_plugin = has_plugin
        yield school


def show_names(tool):
    expect(tool.locator("#show-shortcuts")).to_be_visible()
    if tool.get_by_role("button", name="Show names").count():
        click(tool, "Show names")
    expect(tool.get_by_role("button", name="Hide names")).to_be_visible()


def open_essays(tool):
    show_names(tool)
    click(tool.locator(".tools"), "Essays")


def save(tool, button="Save and go on"):
    """A page takes no mark until its answer has been on the screen for a moment."""
    tool.locator("main").page.wait_for_timeout(550)
    click(tool, button)


def gradebook_row(page, school, item):
    """What the signed-in student's own grade report shows."""
    page.goto(f"{URL}/grade/report/user/index.php?id={school.course.id}")
    return page.locator("tr").filter(has=page.get_by_text(item, exact=True))


def mark_essays(tool, title, points, feedback):
    section(tool, title).locator("td.wide a").click()
    open_essays(tool)
    expect(tool.locator(".essays")).to_be_visible()
    count = tool.locator(".essays tbody tr").count()
    tool.locator(".essays tbody a").first.click()
    for number in range(count):
        expect(tool.locator("article h2")).to_contain_text(f"{number + 1} of")
        tool.locator("#points").fill(points)
        tool.get_by_label("Overall comment").fill(feedback)
        save(tool)
    expect(tool.locator("#outcome")).to_be_visible()


def test_the_connection_check_passes(school):
    click(school.admin, "Check the connection")
    expect(school.admin.locator("#findings")).to_contain_text("Reading a course")
    others = school.admin.locator("#findings tr:not(:has(.chip.correct)) th")
    expect(others).to_have_text([] if school.has_plugin else ["The Moodle plugin"])
    shot(school.admin, "moodle-check")


def test_an_assignment(school):
    page, title = school.teacher, "Osmosis essay"
    tool = school.launch(page)
    click(tool, "Pull from Moodle")
    expect(tool.locator("tbody tr")).to_have_count(9)
    shot(page, "moodle-activities")
    pull(tool, title)
    expect(section(tool, title)).to_contain_text("Added 4 answers. Left out, as a draft")
    shot(page, "moodle-course")
    section(tool, title).locator("td.wide a").click()
    tool.locator("a[href$='originals/']").click()
    expect(tool.locator(".originals")).to_be_visible()
    show_names(tool)
    click(tool, "Tom Berg")
    expect(tool.locator("article img")).to_be_visible()
    tool.get_by_label("Points").fill("4")
    save(tool, "Save mark and go on")
    expect(tool.locator(".originals .mark")).to_be_visible()

    go_to_course(tool)
    section(tool, title).locator("td.wide a").click()
    open_essays(tool)
    click(tool, "Ada Okafor")
    tool.locator(".sentence", has_text="As 1 < 2").click()
    tool.locator("[name=name]").fill("Compares the solutions")
    tool.locator("form:has([name=name]) [name=points]").fill("17.5")
    tool.locator("[name=name]").press("Enter")
    expect(tool.locator("#essay-total")).to_contain_text("17.5 / 20")
    tool.get_by_label("Overall comment").fill("Clear, <b> and “quoted”.\nSecond line.")
    save(tool)
    expect(tool.locator("main")).to_contain_text("Saved the mark")

    preview(tool, title)
    expect(tool.locator("#summary")).to_have_text("Held back: 2 Ready: 2")
    shot(page, "moodle-preview")
    release(tool)
    expect(tool.locator("#summary")).to_have_text("Held back: 2 Released: 2")

    ada = school.visit("ada")
    row = gradebook_row(ada, school, title)
    expect(row).to_contain_text("17.50")
    expect(row).to_contain_text(re.compile(r"Clear, <b> and “quoted”\.\s*Second line\."))
    shot(ada, "moodle-gradebook")
    seen = school.launch(ada)
    expect(seen.locator(".stretch:has(mark)")).to_contain_text("Compares the solutions (+17.5)")
    shot(ada, "moodle-student")
    expect(school.launch(school.visit("mei")).locator("h1")).to_have_text("Nothing to see here yet")

    assistant = school.launch(school.visit("theo"))
    expect(section(assistant, title)).to_be_visible()
    expect(assistant.get_by_text("Release…")).to_have_count(0)


def test_a_quiz_with_random_shuffled_and_multiple_choice_questions(school):
    page, title = school.teacher, "Membranes quiz"
    tool = school.launch(page)
    pull(tool, title)
    questions = section(tool, title).locator("td.wide a")
    assert sorted(questions.all_inner_texts()) == [
        "Describe your experiment.",
        "Water crosses a membrane by _____ alone.",
        "What does a cell wall do?",
        "Which organelle makes ATP?",
        "Why does a cell shrink in salt water?",
    ]
    expect(section(tool, title)).to_contain_text("Added 16 answers")
    shot(page, "moodle-quiz")
    for number in range(5):
        go_to_course(tool)
        questions.nth(number).click()
        expect(tool.locator(".group").first).to_be_visible()
        expect(tool.locator("main")).not_to_contain_text("I do not know yet")
        unmarked = tool.locator(".line:not(:has(.mark))")
        while left := unmarked.count():
            is_blank = unmarked.first.locator("em").count()
            unmarked.first.get_by_title("Incorrect" if is_blank else "Correct", exact=True).click()
            expect(unmarked).to_have_count(left - 1)

    preview(tool, title)
    expect(tool.locator("#steps")).to_have_count(int(not school.has_plugin))
    release(tool)
    expect(tool.locator("#summary")).to_have_text("Released: 4")
    shot(page, "moodle-quiz-released")
    # Of 12 marks, two are Moodle's own for the multiple choice. The quiz is out of 10.
    for student, total in (("ada", "10.00"), ("jose", "8.33"), ("mei", "6.67")):
        theirs = school.visit(student)
        row = gradebook_row(theirs, school, title + " (essaygrade)" * (not school.has_plugin))
        expect(row.locator(".column-grade")).to_contain_text(total)
        if school.has_plugin:
            click(row, title)
            theirs.get_by_role("link", name="Review", exact=True).first.click()
            expect(theirs.locator(".que", has_text="Why does")).to_contain_text("5.00 out of 5.00")
            shot(theirs, "moodle-review")
        else:
            expect(row).to_contain_text("Why does a cell shrink in salt water? (5/5)")
    click(tool, "Preview again")
    expect(tool.locator("#summary")).to_have_text("Already released: 4")


@pytest.mark.parametrize(
    ("title", "released", "shown"),
    [
        ("Moderated essay", 3, {"Moderated essay": "8.00"}),
        ("Team essay", 4, {"Team essay": "8.00"}),
        ("Essay until passed", 3, {"Essay until passed": "8.00"}),
        ("Team essay until passed", 2, {"Team essay until passed": "8.00"}),
        ("Essay without comments", 3, {"Essay without comments": "8.00"}),
        ("Anonymous essay", 3, {"Anonymous essay": "-"}),
        ("Hidden essay", 3, {}),
    ],
)
def test_each_kind_of_assignment(school, title, released, shown):
    tool = school.launch(school.teacher)
    pull(tool, title)
    mark_essays(tool, title, "8", "Fair.")
    preview(tool, title)
    if title == "Moderated essay":
        tool.locator("#state").select_option("released")
        click(tool, "Preview with this state")
        expect(tool.locator("#state [value=released][selected]")).to_have_count(1, timeout=SLOW)
    release(tool)
    expect(tool.locator("#summary")).to_have_text(f"Released: {released}")
    is_hidden = title in ("Anonymous essay", "Hidden essay")
    expect(tool.get_by_text("still hides")).to_have_count(int(is_hidden))
    expect(tool.get_by_text("Okafor")).to_have_count(int(title != "Anonymous essay"))
    click(tool, "Preview again")
    expect(tool.locator("#summary")).to_have_text(f"Already released: {released}")
    ada = school.visit("ada")
    for item, grade in shown.items():
        expect(gradebook_row(ada, school, item).locator(".column-grade")).to_contain_text(grade)


def test_moodle_imports_its_worksheet_filled_in(school, tmp_path):
    page, title = school.teacher, "Osmosis essay"
    assignment = f"/mod/assign/view.php?id={school.course.assignments['ordinary']['cmid']}"
    offline = f"{assignment}&plugin=offline&pluginsubtype=assignfeedback&action=viewpluginpage"
    blank, filled = tmp_path / "blank.csv", tmp_path / "filled.csv"
    blank.write_bytes(page.request.get(f"{URL}{offline}&pluginaction=downloadgrades").body())

    tool = school.launch(page)
    pull(tool, title)
    section(tool, title).locator("td.wide a").click()
    open_essays(tool)
    click(tool, "Mei Ling Chen")
    tool.locator("#points").fill("12.5")
    tool.get_by_label("Overall comment").fill("By worksheet, 1 < 2.")
    save(tool)
    expect(tool.locator("main")).to_contain_text("Saved the mark")
    go_to_course(tool)
    click(section(tool, title), "Export for an LMS")
    tool.get_by_label("Moodle's own worksheet").set_input_files(blank)
    shot(page, "moodle-export")
    with page.expect_download() as download:
        click(tool, "Download the comments")
    download.value.save_as(filled)

    open_in_moodle(page, f"{offline}&pluginaction=uploadgrades")
    click(page, "Choose a file")
    page.get_by_text("Upload a file", exact=True).last.click()
    settle(page)
    page.locator("input[name=repo_upload_file]").set_input_files(filled)
    click(page, "Upload this file")
    expect(page.locator(".filepicker-filename")).to_contain_text("filled.csv")
    page.click("#id_submitbutton")
    page.get_by_role("button", name="Confirm", exact=True).click()
    expect(page.locator("#region-main")).to_contain_text("Updated")
    row = gradebook_row(school.visit("mei"), school, title)
    expect(row).to_contain_text("12.50")
    expect(row).to_contain_text("By worksheet, 1 < 2.")
