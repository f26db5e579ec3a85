"""The limits of forms, rubric files, gold imports, analyses and other servers' replies.

tests/answers/test_limits.py has those of the readers.
"""

import gzip
import io
import json
import sqlite3
import sys
from contextlib import closing
from decimal import Decimal

import pytest
import requests
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation.gold.importing import import_dataset
from essaygrade.core.errors import Refused
from essaygrade.core.outbound import Client, OutboundError
from essaygrade.grading.short_answers.rubric_items import create_item
from tests.courses.test_access import stored
from tests.support import site
from tests.support.caps import FRUGAL, MB, cap, run_capped
from tests.support.clients.pages import HTMX, UploadPage, html, question_url, text_of
from tests.support.lms.messages import Reply
from tests.support.lms.server import Server
from tests.support.samples import classes
from tests.support.samples.oversized import docx_with, packed, repeated, understated, xlsx_with

# The address, its other fields, the field, and how long that may be.
FIELDS = [
    ("rubric/add", {"points": 1}, "name", 200),
    ("rubric/add", {"points": 1, "name": "Tilt"}, "comment", 10_000),
    ("originals/{short}/mark", {"action": "full"}, "feedback", 10_000),
    ("arguments/", {"points": 1}, "name", 200),
    ("essays/{essay}/comment", {"passages": "{essay}-0-5"}, "text", 10_000),
    ("essays/{essay}/remarks", {}, "feedback", 10_000),
]


def test_a_field_takes_text_up_to_its_limit(teacher, quiz, essay):
    ids = {"short": quiz.answers.first().pk, "essay": essay.answers.first().pk}
    for address, others, field, limit in FIELDS:
        question = essay if address.startswith(("arguments", "essays")) else quiz
        url = question_url("question", question) + address.format(**ids)
        form = {name: str(value).format(**ids) for name, value in others.items()}
        before = stored()
        for length in (limit + 1, 5 * MB):
            reply = teacher.post(url, form | {field: "a" * length}, headers=HTMX)
            assert reply.status_code == 422 and f"{limit:,}" in reply.text, (address, field)
        assert stored() == before
        assert teacher.post(url, form | {field: "a" * limit}, headers=HTMX).status_code == 200
        assert "a" * limit in str(stored())
    search = question_url("question", quiz) + "search"
    assert "at most 500 characters" not in teacher.get(search, {"q": "a" * 500}).text
    assert "at most 500 characters" in teacher.get(search, {"q": "a" * 501}).text


def test_a_rubric_file_has_a_size_and_a_number_of_entries(teacher, instructor, quiz):
    create_item(instructor, quiz, "Tilt", Decimal(1))
    url = question_url("question", quiz)
    rubric, before = teacher.get(f"{url}rubric.json").json(), stored()

    def preview(content):
        file = SimpleUploadedFile("a.json", content.encode())
        return text_of(html(teacher.post(f"{url}copy-rubric/file", {"file": file}, headers=HTMX)))

    def with_entries(count):
        entries = [{"name": f"Item {number}", "points": 1} for number in range(count)]
        return json.dumps(rubric | {"entries": entries})

    assert "Item 299" in preview(with_entries(300).ljust(500_000))
    assert "up to 500 kB" in preview(with_entries(300).ljust(500_001))
    assert "up to 300" in preview(with_entries(301))
    assert "not a rubric file" in preview("[" * 500_000)
    assert stored() == before


def test_a_list_of_uploaded_files_that_is_nested_too_deep(teacher, course):
    page = UploadPage(teacher, course, {"a.txt": b"Hi."}, bundled="[" * 100_000)
    assert "did not arrive whole" in page.text


def test_a_form_that_is_too_large_is_told_the_limits(teacher):
    for form in ({"title": "a" * 20 * MB}, {"title": ["a"] * 11_001}):
        reply = teacher.post("/", form)
        assert reply.status_code == 400 and "20 MB of text, 11,000 fields" in reply.text


def test_a_gold_zip_that_understates_its_size_is_not_inflated():
    content = understated(packed({"a.jsonl": repeated(b" ", MB)}), "a.jsonl", b" ")
    with pytest.raises(Refused, match="cannot be opened as a ZIP"):
        import_dataset([("a.zip", io.BytesIO(content))])


def test_a_reply_that_is_nested_too_deep():
    with Server() as server:
        server.route("GET", "/deep", lambda request: Reply(b"[" * 100_000))
        reply = Client(private_network=True, retries=False).request("GET", f"{server.url}/deep")
    with pytest.raises(OutboundError, match="not in JSON"):
        reply.json()


FETCH = """
import sys, django
from django.conf import settings
settings.configure(LMS_TIMEOUT=600, INSTALLED_APPS=[
    "django.contrib.auth", "django.contrib.contenttypes", "essaygrade.courses"
], AUTH_USER_MODEL="courses.User")
django.setup()
from essaygrade.core.outbound import Client, TooLarge
try:
    print(len(Client(private_network=True, retries=False).request("GET", sys.argv[1]).content))
except TooLarge as refusal:
    print(refusal)
"""


@pytest.mark.large
@pytest.mark.parametrize(
    ("size", "said"),
    [(200 * MB, str(200 * MB)), (200 * MB + 1, "limit of 200 MB"), (20_000 * MB, "of 200 MB")],
)
def test_a_compressed_reply(size, said, tmp_path):
    body = gzip.compress(bytes(MB)) * (size // MB) + gzip.compress(bytes(size % MB))
    with Server() as server:
        server.route("GET", "/", lambda request: Reply(body, headers={"Content-Encoding": "gzip"}))
        assert said in run_capped(tmp_path, "-c", FETCH, server.url, command=sys.executable).stdout


def rows_in(home, query):
    [database] = home.glob("*.sqlite3")
    with closing(sqlite3.connect(database, timeout=60)) as connection:
        return connection.execute(query).fetchall()


@pytest.mark.large
def test_a_gold_import(tmp_path):
    home, over, bomb = tmp_path / "home", tmp_path / "a.jsonl", tmp_path / "a.zip"
    with over.open("wb") as file:
        file.truncate(100 * MB + 1)
    bomb.write_bytes(packed({"a.jsonl": repeated(b" ", 1500 * MB)}))
    for path in (over, bomb):
        done = run_capped(home, "gold", "import", path)
        assert done.returncode == 2 and "limit is 100 MB" in done.stderr
    assert rows_in(home, "select * from annotation_dataset") == []


@pytest.mark.large
def test_a_question_of_too_many_sentences(tmp_path):
    home, file = tmp_path / "home", tmp_path / "class.csv"
    essays = {f"s{number}": "It works. " * 10_000 for number in range(6)} | {"last": "So."}
    file.write_bytes(classes.class_csv("Why?", essays))
    command = ("demo", file, "--kind", "essay", "--no-browser")
    with site.running(home, *command, env=FRUGAL, seconds=600) as (_, process):
        # PyTorch reserves far more address space than it uses.
        cap(process.pid, memory=8000 * MB, seconds=90)
        failed = "select * from jobs_job where state = 'failed'"
        said = site.wait_for(lambda: process.poll() or rows_in(home, failed), 600)
    assert "more than 60,000 sentences" in str(said)
    assert rows_in(home, "select * from analysis_analysis") == []


@pytest.mark.large
def test_the_site_refuses_uploads_and_goes_on_serving(tmp_path):
    home = tmp_path / "home"
    site.run(home, "adduser", "tess", stdin="a long enough password\n")
    uploads = {
        "limit of 500 MB": ("a.zip", bytes(500 * MB + 1)),
        "limit of 50 MB": ("a.csv", bytes(50 * MB + 1)),
        "limit of 1,048,576 rows": ("a.xlsx", xlsx_with(b'<row r="2000000000"/>')),
        "limit of 300 MB": ("a.docx", docx_with(*[b" " * MB] * 301)),
    }
    with site.running(home, "serve", env=FRUGAL, seconds=600) as (address, process):
        cap(process.pid, seconds=60)
        browser = requests.Session()

        def post(path, form, **more):
            page = html(browser.get(address))
            token = {"X-CSRFToken": page.select_one("[name=csrfmiddlewaretoken]")["value"]}
            return browser.post(address + path, form, headers=token, **more)

        post("/sign-in", {"username": "tess", "password": "a long enough password"})
        post("/", {"title": "Biology"})
        upload = reverse("upload", args=[1])
        for said, file in uploads.items():
            assert said in post(upload, {}, files={"file": file}).text
        assert browser.get(f"{address}/healthz").ok
    assert rows_in(home, "select title from courses_course") == [("Biology",)]
    assert rows_in(home, "select * from answers_assessment") == []
