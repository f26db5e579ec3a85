"""A regrade request in Chromium: through a simulated Moodle, and by a private link."""

import csv
from contextlib import contextmanager
from datetime import date, timedelta

import pytest
from django.test import Client
from playwright.sync_api import expect
from pytest_django.live_server_helper import LiveServer

from tests.browser.lms_pages import click, shot
from tests.support.chromium import chromium, serious_violations
from tests.support.clients.regrades import allow_requests, assessment_url, mark_all
from tests.support.clients.school import School, run_lms_jobs
from tests.support.lms.moodle import FakeMoodle
from tests.support.policy import watch_all_of
from tests.support.samples import classes


@pytest.fixture
def site(transactional_db, settings, monkeypatch):
    """In this process, so that the test can run its jobs. It shares the LMS's host name."""
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    server = LiveServer("127.0.0.1")
    settings.SITE_URL = server.url
    host = {"host": server.url.removeprefix("http://")}
    monkeypatch.setattr("tests.support.clients.school.browser", lambda: Client(headers=host))
    yield server.url
    server.stop()


@contextmanager
def two_pages():
    errors, options = [], {"viewport": {"width": 1200, "height": 1000}, "timezone_id": "Asia/Tokyo"}
    with chromium() as browser:
        watched = watch_all_of(browser)
        pages = [watched.new_context(**options).new_page() for _ in "12"]
        for page in pages:
            page.on("pageerror", lambda error: errors.append(error))
        yield pages
    assert errors == []


def check(page, name):
    """With axe, and on a tablet."""
    assert serious_violations(page) == []
    for width in (768, 1200):
        page.set_viewport_size({"width": width, "height": 1000})
        shot(page, f"{name}-{width}")
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def launch(page, school, person):
    """From the LMS's page, and then out of its frame."""
    page.goto(school.lms.course_page(person, school.course))
    expect(page.frame_locator("iframe").locator(".crumbs a")).to_be_visible()
    page.goto(page.frames[1].url)


def ask(page, reason):
    page.get_by_text("Ask about this mark").focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type(reason)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".thread")).to_contain_text("Waiting for a reply")
    expect(page.locator(".thread")).to_be_focused()


def test_from_the_student_to_the_corrected_grade_in_the_lms(site):
    with FakeMoodle() as lms:
        school = School(lms)
        people = school.ada, school.ben, school.cy
        assignment = lms.add_assignment(school.course, maximum=10)
        for person, text in zip(people, ["The tilt.", "The tilt.", "Bananas."], strict=True):
            school.submit(assignment, person, text)
        assessment = school.pull("Essay")
        for person in people:
            school.mark(assessment, person, 4, "Too short.")
        school.release(assessment)

        with two_pages() as (teacher, student):
            launch(teacher, school, school.tess)
            click(teacher, "Allow requests, or close")
            teacher.get_by_label("Until").fill(f"{date.today() + timedelta(days=7)}T23:59")
            click(teacher, "Allow requests")
            expect(teacher.locator("#window")).to_contain_text("at 23:59 (Asia/Tokyo)")

            launch(student, school, school.ada)
            ask(student, "The tilt is the whole reason.")
            check(student, "student")

            click(teacher.locator(".crumbs"), school.ours.title)
            click(teacher, "Open the requests")
            check(teacher, "queue")
            click(teacher, "Open the first request")
            teacher.get_by_label("Points, out of 10").fill("9")
            teacher.locator("[name=identical]").check()
            teacher.get_by_label("Reply to the student").fill("You are right: 9.")
            check(teacher, "request")
            teacher.get_by_role("button", name="Change the mark and reply").dblclick()
            expect(teacher.locator("#state")).to_have_text("The reply waits for a release")
            student.reload()
            expect(student.locator(".total")).to_have_text("4 / 10")
            expect(student.locator("main")).not_to_contain_text("You are right")

            click(teacher, "Back to the queue")
            click(teacher, "Take no more requests")
            expect(teacher.locator("#window")).to_contain_text("ended on")
            click(teacher, "Release what has changed")
            expect(teacher.locator(".job")).to_be_visible()
            run_lms_jobs()
            click(teacher, "Release 2 grades")
            expect(teacher.locator(".job")).to_be_visible()
            run_lms_jobs()
            expect(teacher.locator(".regrades")).to_contain_text("Closed.")
            student.reload()
            expect(student.locator(".total")).to_have_text("9 / 10")
            expect(student.locator(".thread")).to_contain_text("You are right: 9.")

        assert [assignment.gradebook[one].value for one in people] == [9, 9, 4]
        assert [assignment.writes[one] for one in people] == [2, 2, 1]


def test_a_private_link_is_in_no_address_that_the_server_is_asked_for(
    site, teacher, instructor, load, settings
):
    quiz = load(classes.class_csv(classes.SEASONS, classes.GROUPED_ANSWERS))
    mark_all(instructor, quiz, "0", "It is not the distance.")
    allow_requests(teacher, quiz.assessment)
    name, addresses = settings.SESSION_COOKIE_NAME, []
    with two_pages() as (page, student):
        page.context.add_cookies(
            [{"name": name, "value": teacher.cookies[name].value, "url": site}]
        )
        page.goto(site + assessment_url("share-marks", quiz.assessment))
        click(page, "Release 8 grades")
        with page.expect_download() as started:
            click(page, "Download the links")
        check(page, "share")
        with started.value.path().open(encoding="utf-8-sig") as file:
            link = {row["Student"]: row["Link"] for row in csv.DictReader(file)}["cy"]

        student.on("request", lambda one: addresses.append(str([one.url, one.headers])))
        student.goto(link)
        ask(student, "The book says so.")
        student.reload()
        expect(student.locator(".thread")).to_contain_text("The book says so.")
        check(student, "link")
        student.emulate_media(media="print")
        expect(student.locator(".topbar")).to_be_hidden()
        shot(student, "printed")
        # htmx tells the server the page's address, too.
        assert addresses and link.partition("#")[2] not in str(addresses)

        page.goto(site + assessment_url("regrades", quiz.assessment))
        click(page, "Open the first request")
        expect(page.locator("#likes [name=near]").first).to_be_visible()
        check(page, "likes")

        student.goto(link[:-1])
        expect(student.get_by_role("alert")).to_contain_text("This link opens nothing")
        check(student, "wrong-link")
