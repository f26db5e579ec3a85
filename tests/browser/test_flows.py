"""Both flows by clicking, in Chromium, against the real command and its worker."""

import csv
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support.chromium import after_second_stage, look
from tests.support.platform import running_lms
from tests.support.samples import office
from tests.support.samples.classes import SAMPLE
from tests.support.samples.documents import as_docx, as_png, as_scan
from tests.support.site import run, running

PASSWORD = "correct horse battery"
ANALYSIS_TIMEOUT = 180_000


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("browser") / "home"


@pytest.fixture(scope="module")
def site(home):
    assert run(home, "adduser", "tess", stdin=f"{PASSWORD}\n").returncode == 0
    with running(home, "serve") as (address, _):
        yield address


def click(scope, name):
    scope.get_by_role("button", name=name).or_(scope.get_by_role("link", name=name)).first.click()


def sign_in(page, site):
    page.goto(site)
    page.get_by_label("Username").fill("tess")
    page.get_by_label("Password").fill(PASSWORD)
    click(page, "Sign in")


def start_upload(page, site, file):
    sign_in(page, site)
    page.get_by_label("Title").fill("Environment")
    click(page, "Create course")
    click(page, "Upload answers")
    expect(page.get_by_text("Working…")).to_be_hidden()
    page.get_by_label("File").set_input_files(file)


def download(page, button, path):
    click(page.locator(".crumbs"), "Environment")
    with page.expect_download() as started:
        click(page, button)
    started.value.save_as(path)
    return path


def test_short_answers_from_file_to_export(page, site, tmp_path):
    start_upload(page, site, SAMPLE / "quiz.csv")
    expect(page.locator(".import-bar")).to_contain_text("120 new answers")
    page.get_by_label("Maximum points").first.fill("4")
    page.get_by_label("Import Q2").uncheck()
    expect(page.locator(".import-bar")).to_contain_text("80 new answers")
    click(page, "Import")
    click(page, "Why is it warmer")
    expect(page.locator("#groups")).to_be_visible(timeout=ANALYSIS_TIMEOUT)
    after_second_stage(page)

    def line(text):
        return page.locator(".line", has_text=text)

    panel = page.locator("#panel")
    points, feedback = panel.get_by_label("Points"), panel.get_by_label("Feedback")
    elsewhere = line("The tilt brings our side closer")
    prediction = elsewhere.locator(".predicted").inner_text()
    click(elsewhere, "Points and feedback")
    feedback.fill("Half typed")

    closer = page.locator(".group", has_text="were nearer to the sun then")
    closer.locator(".group-head h2").click()
    feedback.fill("It is the tilt, not distance.")
    click(line("our planet moves closser"), "Incorrect")
    page.wait_for_timeout(700)  # Only lines that have stayed on screen teach.
    click(closer, "All incorrect")
    expect(line("our planet moves closser")).to_contain_text("0 / 4")
    expect(line("were nearer to the sun then")).to_contain_text("0 / 4")
    expect(elsewhere.locator(".predicted")).not_to_have_text(prediction)
    elsewhere.locator(".student-text").click()
    expect(feedback).to_have_value("Half typed")
    click(panel, "Correct")
    expect(elsewhere).to_contain_text("4 / 4")

    exception = line("the sun is stronger")
    click(exception, "Points and feedback")
    page.keyboard.type("9\n")
    expect(page.get_by_role("alert")).to_contain_text("Not saved. Points must be between 0 and 4.")
    points.fill("1,5")
    page.keyboard.press("Enter")
    expect(exception).to_contain_text("1.5 / 4")

    page.on("dialog", lambda about_hidden_answers: about_hidden_answers.accept())
    while unmarked := page.locator(".group:not(.done)").count():
        page.locator(".group:not(.done) [value=full]").first.click()
        expect(page.locator(".group:not(.done)")).to_have_count(unmarked - 1)
    expect(page.locator("#progress")).to_contain_text("40 of 40 marked")

    with download(page, "Export CSV", tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 40
    assert {(row["Q1 points"], row["Q1 feedback"]) for row in rows} == {
        ("4", ""),
        ("0", ""),
        ("4", "Half typed"),
        ("1.5", "It is the tilt, not distance."),
        ("0", "It is the tilt, not distance."),
    }
    assert {(row["Q3 status"], row["Total"]) for row in rows} == {("ungraded", "")}


def test_essays_from_file_to_export(page, site, tmp_path):
    start_upload(page, site, SAMPLE / "essay.csv")
    expect(page.get_by_label("Kind")).to_have_value("essay")
    click(page, "Import")
    click(page, "Should cities")
    expect(page.locator(".cluster").first).to_be_visible(timeout=ANALYSIS_TIMEOUT)
    after_second_stage(page)
    sizes = [int(text.split()[0]) for text in page.locator(".cluster .meter").all_inner_texts()]
    assert sizes == sorted(sizes, reverse=True)

    with page.expect_navigation():
        click(page, "Show names")
    cluster = page.locator(".cluster", has=page.locator("h3", has_text="customers"))
    cluster.locator("summary").click()
    expect(cluster.locator(".members")).to_contain_text(
        "Opponents worry that shops will lose trade."
    )
    cluster.get_by_label("Argument name").fill("Shops lose trade")
    cluster.get_by_label("Points").fill("3")
    click(cluster, "Make argument")
    cluster.locator(".tag").click()

    expect(page.locator("#suggested")).to_be_visible()
    look(page)
    click(page.locator(".line", has=page.locator(".passage", has_text="Opponents worry")), "Reject")
    rejected = page.locator("#rejected .who").inner_text()
    look(page)
    page.locator("#confirm-shown").click()
    confirmed = page.locator("#confirmed .who").first.inner_text()

    page.goto(page.url.split("arguments/")[0] + "essays/look-over")
    card = page.locator(".sheet-essay", has_text=confirmed)
    card.evaluate("one => one.scrollIntoView({block: 'center'})")
    expect(card.locator(".seen-sign")).to_be_visible()
    look(page)
    with page.expect_response("**/look-over"):
        page.locator("#confirm-seen").click()
    expect(card).to_have_count(0)
    click(page.locator(".tools"), "Essays")
    click(page, confirmed)
    colour = page.locator("#essay-text .confirmed").first
    expect(colour).to_have_css("background-color", "rgb(217, 234, 252)")
    expect(page.locator("#essay-total .mark")).to_have_text("3 / 10")

    click(page.locator(".tools"), "Essays")
    click(page, "Amara Okonkwo")
    page.locator("#essay-text .sentence").last.click()
    look(page)
    click(page.locator(".check"), "Shops lose trade")
    expect(page.locator("#essay-total")).to_contain_text("3 / 10")
    page.locator("#essay-text .sentence").first.click()
    expect(page.locator("#selection")).to_contain_text("Most of us accept traffic")
    page.get_by_label("New argument").fill("Original")
    # The name is not saved yet, so leaving asks first.
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("link", name="Next", exact=True).click(no_wait_after=True)
    click(page.locator("#selection"), "Add")
    expect(page.locator("#essay-total")).to_contain_text("4 / 10")
    page.get_by_label("Overall comment").fill("Well argued.")
    page.locator("#done").dblclick()
    expect(page.locator("main")).to_contain_text("Saved the mark: 4 for Amara Okonkwo.")

    sheet = openpyxl.load_workbook(download(page, "Export XLSX", tmp_path / "marks.xlsx")).active
    marks = {row[1]: row[6:] for row in sheet.values}
    feedback = "Arguments: Shops lose trade (3)"
    assert marks["Amara Okonkwo"] == (
        4,
        f"Well argued.\n{feedback}; Original (1)",
        "read individually",
    )
    assert marks[confirmed] == (3, feedback, "by arguments, looked over")
    assert marks[rejected] == (None, None, "ungraded")


def test_a_docx_is_shown_beside_its_text(page, site, tmp_path):
    half = "<m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den>"
    body = office.paragraph(
        office.run("The pressure "),
        office.run("falls", "<w:strike/>"),
        office.run(" rises by "),
        f"<m:oMath><m:f>{half}</m:f></m:oMath>",
    )
    (tmp_path / "ada.docx").write_bytes(office.docx_of(body + office.paragraph(office.PICTURE)))
    start_upload(page, site, tmp_path / "ada.docx")
    click(page, "Import")
    click(page, "Submission")
    page.locator(".originals a").first.click()
    frame = page.frame_locator("iframe.original")
    expect(frame.locator("del")).to_have_text("falls")
    expect(frame.locator("mfrac")).to_be_visible()
    expect(frame.locator("img")).to_have_js_property("naturalWidth", 60)
    expect(frame.locator("img")).to_have_css("max-width", "100%")


def test_a_folder_is_uploaded_and_its_scans_are_marked(page, site, tmp_path):
    # More files than Django takes as separate parts of one request.
    files = {f"S{n}/essay.txt": b"Cars pollute the air." for n in range(110)}
    files |= {"Ada/scan.pdf": as_scan(), "Ben/photo.png": as_png(), "Cy/a.docx": as_docx("Noise.")}
    for name, content in files.items():
        (tmp_path / "Week 1" / name).parent.mkdir(parents=True)
        (tmp_path / "Week 1" / name).write_bytes(content)
    start_upload(page, site, [tmp_path / "Week 1/Ada/scan.pdf", tmp_path / "Week 1/Cy/a.docx"])
    expect(page.locator("#preview")).to_contain_text("2 new answers")
    page.get_by_label("Or a folder").set_input_files(tmp_path / "Week 1")
    expect(page.locator("#preview")).to_contain_text("113 new answers")
    expect(page.locator(".unreadable")).to_contain_text("Ada, scan.pdf: It is a scan")
    click(page, "Import")

    click(page, "Submission")
    click(page, "Open the list")
    with page.expect_navigation():
        click(page, "Show names")
    click(page, "Ada")
    with page.expect_download() as started:
        click(page, "Download scan.pdf")
    assert started.value.path().read_bytes() == as_scan()
    page.get_by_label("Points").fill("1")
    look(page)
    click(page, "Save mark")
    expect(page.get_by_alt_text("photo.png")).to_have_js_property("naturalWidth", 60)
    page.get_by_label("Points").fill("0,5")
    look(page)
    click(page, "Save mark")
    expect(page.locator(".originals")).to_contain_text("0.5 / 1")
    expect(page.locator("#progress")).to_contain_text("2 of 113 marked")


def test_a_wrong_file_and_an_expired_sign_in_are_explained(page, site, tmp_path):
    (tmp_path / "essay.csv").write_bytes(b"%PDF-1.7")
    start_upload(page, site, tmp_path / "essay.csv")
    expect(page.locator("#preview")).to_contain_text("It is a PDF")

    page.get_by_label("File").set_input_files(SAMPLE / "finnish-essay.csv")
    page.get_by_label("Question", exact=True).fill("Typed")
    page.context.clear_cookies(name="essaygrade_session")
    click(page, "Import")
    expect(page.locator("#failure")).to_contain_text("Not saved. Your sign-in has expired.")
    expect(page.get_by_label("Question", exact=True)).to_have_value("Typed")

    sign_in(page.context.new_page(), site)
    click(page, "Import")
    expect(page.locator("main")).to_contain_text("added 12 answers")


def test_an_lti_launch_in_a_window_and_in_a_frame(page, site, home):
    with running_lms() as lms:
        lms.install(site.rstrip("/"))
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in lms.settings().items()]
        assert run(home, "addplatform", *flags).returncode == 0

        page.goto(lms.login_url())
        expect(page).to_have_url(re.compile(r"/courses/\d+/$"))
        expect(page.locator("h1")).to_have_text("Course bio101")

        page.context.clear_cookies()
        page.goto(f"{lms.address}/course")
        expect(page.frame_locator("iframe").locator("h1")).to_have_text("Course bio101")
