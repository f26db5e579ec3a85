"""A class in which everything looks like HTML, a template and a formula, through every route.

The routes, and the objects that they name, are those of the two access tests.
"""

import re
from collections import defaultdict
from decimal import Decimal
from html import escape
from io import BytesIO
from pprint import pformat

import pytest
from bs4 import BeautifulSoup
from django.db import transaction
from django.test import Client
from openpyxl import load_workbook

from annotation.labels.codebook import change_label
from annotation.models import Dataset, Project
from annotation.workflow.freezing import freeze
from annotation.workflow.sending import send_for_annotation
from essaygrade.answers.models import Assessment, Document
from essaygrade.answers.spreadsheets import as_xlsx
from essaygrade.courses.api import create_course
from essaygrade.courses.models import User
from essaygrade.grading.decisions.comments import add_comment
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.essays.arguments import create_argument
from essaygrade.grading.essays.marks import mark_essay
from essaygrade.grading.short_answers.rubric_items import create_item
from essaygrade.jobs.models import Job
from tests.annotation import conftest as annotating
from tests.annotation import test_access as research_access
from tests.courses import test_access as access
from tests.lti import conftest as schools
from tests.support.clients.pages import UploadPage, form_values, html
from tests.support.clients.school import answers_of, run_lms_jobs
from tests.support.samples import lookalikes, research
from tests.support.samples.classes import as_csv
from tests.support.samples.documents import as_png
from tests.support.samples.lookalikes import in_reply, name, prose

course_ids, research_ids = access.ids, research_access.ids
server, moodle, canvas, school = annotating.server, schools.moodle, schools.canvas, schools.school

ANSWER = prose("answer")
ESSAYS = [f"{ANSWER} air\n\nShops lose {number} customers." for number in range(5)]
NEEDING_AN_LMS = re.compile("/(lms/|pull|match|release/|link)$")


def class_file(answers):
    header = ["student id", "name", "email", "question", "reference answer", "max points", "answer"]
    asked = [prose("question", "+"), prose("reference", "-"), 5]
    rows = [
        [f"{name('key', '=')}{n}", f"{name('student')}{n}", f"{name('email', '+')}{n}", *asked, one]
        for n, one in enumerate(answers)
    ]
    return as_csv([[*header, name("column")], *([*row, prose("cell")] for row in rows)])


def grade_essay(grader, answer):
    question, passage = answer.question, Passage(answer.pk, 0, len(ANSWER))
    details = {"comment": prose("remark"), "description": prose("description")}
    create_argument(grader, question, prose("argument"), Decimal(1), confirmed=[passage], **details)
    add_comment(grader, question, passage, prose("comment"))
    mark_essay(grader, question, answer.pk, None, prose("feedback"))


@pytest.fixture
def instructor(db):
    return User.objects.create(username="instructor", display_name=name("grader"), is_staff=True)


@pytest.fixture
def course(instructor):
    return create_course(prose("course"), instructor)


@pytest.fixture
def quiz(load, instructor):
    quiz = load(class_file([ANSWER, ANSWER, ANSWER, f"{ANSWER} too", "Other"]), "short")
    create_item(instructor, quiz, prose("item"), Decimal(1), prose("remark"))
    for points, answer in enumerate(quiz.answers.all()[1:3]):  # twins, marked differently
        mark_answers(instructor, quiz, [answer.pk], Decimal(points), prose("feedback"))
    return quiz


@pytest.fixture
def essay(load, instructor):
    essay = load(class_file(ESSAYS), "essay")
    grade_essay(instructor, essay.answers.all()[2])
    return essay


@pytest.fixture
def project(share, server):
    dataset = share(class_file(ESSAYS), licence=prose("licence"), credit=prose("credit"))
    Dataset.objects.update(title=prose("dataset"))
    send_for_annotation(dataset)
    Job.objects.all().delete()
    Project.objects.update(must_send=False)
    return Project.objects.get()


@pytest.fixture
def desk(project):
    return research.Desk(project)


class Findings:
    def __init__(self):
        self.roles, self.reached, self.faults = defaultdict(set), set(), {}

    def add(self, route, get, *posts):
        if get.status_code in (200, 302, 405):
            self.reached.add(route)
        for reply in (get, *posts):
            try:
                self.roles[route] |= in_reply(reply)
            except AssertionError as fault:
                self.faults[route] = str(fault)[:300]

    def check(self, routes, roles):
        assert not self.faults, pformat(self.faults)
        unopened = set(routes) - self.reached
        assert not unopened, f"Add what these need to the access tests' `ids`: {unopened}"
        assert set(roles.split()) - set().union(*self.roles.values()) == set()

    def at(self, ending):
        return set().union(*(one for route, one in self.roles.items() if route.endswith(ending)))


def test_every_page_fragment_and_export_of_a_course(teacher, course, course_ids, essay):
    Assessment.objects.update(title=prose("assessment"))
    Document.objects.update(name=f"{name('file')}\r\n.png")
    essay.answers.last().documents.create(name=f"{name('file')}.png", problem="It is a picture.")
    teacher.post(f"/courses/{course.pk}/names", {"names": "show"})
    of_quiz = {
        "question_id": course_ids["quiz_id"],
        "answer_id": course_ids["short_answer_id"],
        "assessment_id": Assessment.objects.get(questions=course_ids["quiz_id"]).pk,
    }
    graded = {
        "answer_id": course_ids["other_answer_id"],
        "argument_id": essay.arguments.get(name=prose("argument")).pk,
    }
    found = Findings()
    for route in access.each_route_afresh():
        variants = [course_ids | one for one in ({}, of_quiz, graded)]
        for url, ids in {access.url_of(route, ids): ids for ids in variants}.items():
            query = {"q": prose("query")} if url.endswith("search") else {}
            found.add(route, teacher.get(url, query_params=query))
            with transaction.atomic():
                found.add(route, *access.attempts(teacher, route, ids))
                transaction.set_rollback(True)
    others = [route for route in access.PERSONAL | {"status"} if "<" not in route]
    for route in others:
        found.add(route, teacher.get(f"/{route}"))

    found.check(
        [route for route in [*access.ROUTES, *others] if not NEEDING_AN_LMS.search(route)],
        "answer key student question reference course assessment grader file query item argument "
        "remark description comment feedback",
    )
    exported = {"key", "student", "email", "answer", "feedback", "comment", "argument", "remark"}
    assert found.at("marks.csv") == found.at("marks.xlsx") == exported
    assert found.at("rubric.json") >= {"argument", "item", "description", "reference"}
    assert found.at("<int:answer_id>/<int:number>") >= {"file"}


@pytest.mark.parametrize(
    ("content", "file_name", "roles"),
    [
        (class_file([ANSWER]), "a.csv", {"answer", "question", "reference", "column"}),
        (as_csv([["id", "answer"], [name("key"), 1], [name("key"), 2]]), "a.csv", {"key"}),
        ({f"{name('file')}.csv": b"%PDF"}, "", {"file"}),
        ({f"{name('file')}.png": as_png(), "b.txt": ANSWER.encode()}, "", {"file", "answer"}),
    ],
    ids=["a table", "a fault in a row", "a refused file", "documents"],
)
def test_the_preview_of_an_upload(teacher, course, content, file_name, roles):
    assert in_reply(UploadPage(teacher, course, content, file_name).response) >= roles


def test_a_workbook_takes_any_character_and_says_where_a_cell_is_cut():
    content = as_xlsx(iter([["Feedback"], ["a\x1bb\uffffc"], ["a" * 32_767], ["a" * 32_768]]))
    _, odd, longest, cut = (cell.value for cell in load_workbook(BytesIO(content)).active["A"])
    assert (odd, longest) == ("a b c", "a" * 32_767)
    assert len(cut) == 32_767 and cut.endswith("the CSV export has all of it]")


def test_every_research_page_and_export(research_ids, researcher, project):
    User.objects.update(is_staff=True)
    change_label(project.labels.first(), prose("label"), prose("description"), None)
    version = freeze(project.dataset)
    ids = research_ids | {"number": version.number, "versions": version.pk}
    api = Client(headers={"Authorization": f"Bearer {ids['token']}"})
    pages = research_access.PAGES + research_access.SETTINGS
    found = Findings()
    for client, routes in ((researcher, pages), (api, research_access.API)):
        for route in routes:
            kinds = ("csv", "jsonl", "labels.json", "md", "zip") if "extension" in route else ("",)
            for kind in kinds:
                named = ids | {"extension": kind}
                found.add(route, *research_access.attempts(client, route, named, follow=True))
    roles = "answer question label description dataset licence credit"
    found.check(pages + research_access.API, roles)
    assert found.at("export.<str:extension>") >= set(roles.split())


def test_a_release_and_the_pages_around_it(school):
    [student] = school.enrol(name("student"))
    title = prose("assessment")
    # Moodle's API gives a title as HTML.
    assignment = school.lms.add_assignment(
        school.course, escape(title) if school.is_moodle else title
    )
    school.submit(assignment, student, escape(ANSWER))
    listed = html(school.teacher.get(school.url("activities")))
    form = listed.find("button", {"aria-label": f"Pull {title}"}).find_parent("form")
    school.teacher.post(school.url("pull"), form_values(form))
    run_lms_jobs()
    assessment = Assessment.objects.get()
    answer = answers_of(assessment).get(text=ANSWER)
    answer.question.kind = "essay"
    answer.question.save()
    grade_essay(User.objects.get(display_name="Tess Teacher"), answer)
    assert school.release(assessment).state(student) == "Released"

    said = {"answer", "argument", "remark", "comment", "feedback"}
    if school.is_moodle:
        assert lookalikes.in_html(assignment.gradebook[student].feedback) == said
    else:
        # Canvas may show it as HTML or as text, so a space follows what would begin markup.
        [comment] = assignment[student].comment_texts
        page = BeautifulSoup(comment, "html.parser")
        assert (page.find(), page.get_text()) == (None, comment)
        assert lookalikes.roles_in(re.sub("(?<=[<&]) ", "", comment)) == said
    assert in_reply(school.launch(student).landing) >= said | {"assessment"}

    found = Findings()
    ids = defaultdict(int, course_id=school.ours.pk, assessment_id=assessment.pk)
    ids["platform_id"] = school.platform.pk
    ids["account_id"] = User.objects.get(display_name="Tess Teacher").pk
    routes = [route for route in access.ROUTES if NEEDING_AN_LMS.search(route)]
    # The Moodle plugin is source code, with nobody's text in it.
    sites = [route for route in access.FOR_ADMINISTRATORS if not route.endswith("essaygrade.zip")]
    for client, tried in ((school.teacher, routes), (school.admin, sites)):
        for route in tried:
            reply = client.get(access.url_of(route, ids))
            if not school.is_moodle:  # the release page shows a comment as it was sent
                reply.content = re.sub(b"(?<=&lt;) |(?<=&amp;) (?=lt;)", b"", reply.content)
            found.add(route, reply)
    found.check(routes + sites, "student assessment")
    if not school.is_moodle:  # tests/lti/pull/test_files.py has Moodle's worksheet
        file = school.teacher.post(school.url("export", assessment.pk), {"kind": "gradebook"})
        assert "csv" in file["Content-Type"] and in_reply(file) == {"student", "assessment"}


@pytest.mark.parametrize(
    "page", [ANSWER, f'<p title="{ANSWER}">', f"<p title='{ANSWER}'>", escape(escape(ANSWER))]
)
def test_the_check_notices_text_that_is_not_escaped_once(page):
    assert lookalikes.in_html(escape(ANSWER)) == {"answer"}
    with pytest.raises(AssertionError):
        lookalikes.in_html(page)
