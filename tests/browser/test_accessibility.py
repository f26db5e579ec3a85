"""axe-core and a 1024 px frame on every page, found from the URL configuration."""

from decimal import Decimal
from urllib.parse import urlsplit

import pytest
from django.contrib.staticfiles import finders
from django.test import Client

from essaygrade.courses.models import Student
from essaygrade.grading.decisions import comments, marks
from essaygrade.grading.essays import arguments
from essaygrade.grading.essays import marks as essay_marks
from essaygrade.grading.essays.clusters import cluster_cards
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.models import COLOURS
from tests.courses import test_access as access
from tests.support.chromium import chromium, serious_violations
from tests.support.clients.pages import form_values, html, question_url, run_queued_jobs
from tests.support.clients.school import School, run_lms_jobs
from tests.support.lms.moodle import FakeMoodle
from tests.support.policy import watch_all_of

ids = access.ids


@pytest.fixture
def under_way(instructor, quiz, essay, ids):
    """Something of everything: each colour, and each state of a passage and of a mark."""
    essays = Essays(essay, essay.analysis)
    clusters = cluster_cards(essays)
    for number in range(COLOURS - 2):
        passages = clusters[number % len(clusters)].passages
        argument = arguments.create_argument(
            instructor, essay, f"Point {number}", Decimal(1 - number % 3), passages
        )
        arguments.decide(instructor, argument, passages[-1:], bool(number % 2))
    first = essays.passage(0)
    essay_marks.accept_suggestions(instructor, essay, {essays.arguments[0]: [first]})
    comments.add_comment(instructor, essay, first, "Which fumes?")
    twin, other = quiz.answers.filter(text__contains="closer").values_list("pk", flat=True)
    marks.mark_answers(instructor, quiz, [twin], None, "Close", items=[ids["item_id"]])
    marks.mark_answers(instructor, quiz, [other], Decimal(0))
    marks.mark_answers(instructor, quiz, [ids["short_answer_id"]], Decimal(2))
    return ids


def faults_of(replies):
    pages = {
        reply.request["PATH_INFO"] + "?" + reply.request["QUERY_STRING"]: reply
        for reply in replies
        if reply.content.lstrip().startswith(b"<!DOCTYPE")
    }
    faults = {}
    with chromium() as browser:
        page = watch_all_of(browser).new_page(viewport={"width": 1024, "height": 768})
        page.on("pageerror", lambda error: faults.setdefault("script", error))

        def serve(route):
            path = urlsplit(route.request.url).path
            if path.startswith("/static/"):
                route.fulfill(path=finders.find(path.removeprefix("/static/")))
            elif path == "/page":
                route.fulfill(body=reply.content, headers=dict(reply.headers))
            else:
                route.fulfill(status=204)

        page.route("**/*", serve)
        for address, reply in pages.items():  # noqa: B007
            page.goto("http://localhost/page")
            page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
            found = serious_violations(page)
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                found.append("wider than the frame")
            if found:
                faults[address] = found
    return len(pages), faults


def test_the_check_finds_faults(client, db):
    reply = client.get("/sign-in")
    reply.content = reply.content.replace(
        b"</main>", b'<img src="x"><canvas width="2000"></canvas></main>'
    )
    (found,) = faults_of([reply])[1].values()
    assert [fault.split(":")[0] for fault in found] == ["image-alt", "wider than the frame"]


def test_every_page_of_a_course(teacher, quiz, essay, under_way):
    searches = [question_url("search", one) + "?q=air+and+sun" for one in (quiz, essay)]
    urls = {
        access.url_of(route, under_way | more)
        for route in access.ROUTES
        for more in ({}, {"question_id": quiz.pk, "answer_id": under_way["short_answer_id"]})
    }
    for url in searches:
        teacher.get(url)
    run_queued_jobs()
    replies = [teacher.get(url) for url in [*sorted(urls), *searches, "/", "/password"]]
    replies = [reply for reply in replies if reply.status_code == 200]
    count, faults = faults_of([*replies, teacher.get("/nowhere"), Client().get("/sign-in")])
    assert (count > 35, faults) == (True, {})


def test_the_pages_for_an_lms(db):
    with FakeMoodle() as lms:
        school = School(lms)
        assignment = lms.add_assignment(school.course)
        for person in (school.ada, school.ben):
            school.submit(assignment, person, "Bananas")
        replies = [school.teacher.get(school.url("activities"))]

        def press_last_button():
            form = html(replies[-1]).select("main form")[-1]
            school.teacher.post(form["action"], form_values(form))
            run_lms_jobs()

        press_last_button()
        assessment = school.ours.assessments.get()
        school.mark(assessment, school.ada, 7.5, "Ripe")
        school.teacher.post(school.url("preview-release", assessment.pk))
        run_lms_jobs()
        replies.append(school.teacher.get(school.url("release", assessment.pk)))
        press_last_button()
        sent = assessment.releases.get().deliveries.get(state="delivered")
        Student.objects.update(is_matched=False)
        urls = [school.url(name, assessment.pk) for name in ("match", "export", "pull-again")]
        urls += [school.url("course"), school.url("as-student", assessment.pk, sent.pk)]
        replies += map(school.teacher.get, urls)
        for route in access.FOR_ADMINISTRATORS:
            url = "/" + route.replace("<int:platform_id>", str(school.platform.pk))
            replies.append(school.admin.get(url))
    count, faults = faults_of(replies)
    assert (count > 8, faults) == (True, {})
