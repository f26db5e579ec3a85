import json
import socket

import pytest
import requests

from essaygrade.answers.models import Answer, Question
from essaygrade.operations import demo
from tests.support.site import run, running, wait_for


def test_read_prints_json_warns_and_stores_nothing(tmp_path):
    (tmp_path / "class.csv").write_text("Name;Why?;Grade\nVäinö;Heat;1\nBen;;0\n", "utf-8")
    result = run(tmp_path / "home", "read", tmp_path / "class.csv", "--json")
    assert json.loads(result.stdout) == [
        {"student": "Väinö", "question": "Why?", "text": "Heat"},
        {"student": "Ben", "question": "Why?", "text": ""},
    ]
    assert (result.returncode, result.stderr) == (0, "Ignored columns: Grade.\n")
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("command", ["read", "demo"])
@pytest.mark.parametrize(
    ("name", "cause"), [("empty.csv", "is empty"), ("none.csv", "No such file")]
)
def test_a_refused_file_exits_2(tmp_path, command, name, cause):
    (tmp_path / "empty.csv").touch()
    result = run(tmp_path / "home", command, tmp_path / name)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run(tmp_path / "home", "serve", "--port", str(taken.getsockname()[1]))
    assert result.returncode == 1
    assert "Cannot listen on 127.0.0.1" in result.stderr


@pytest.mark.django_db
def test_the_sample_loads_once():
    for _ in range(2):
        demo.load_demo(demo.SAMPLE_COURSE, demo.read_sample())
    sizes = [(question.kind, question.answers.count()) for question in Question.objects.all()]
    assert sizes == [("short", 40)] * 3 + [("essay", 30), ("essay", 12)]
    assert Answer.objects.filter(text="").exists()


@pytest.mark.large
def test_the_demo_finishes_its_analysis_after_being_killed(tmp_path):
    browser = requests.Session()
    with running(tmp_path / "home", "demo", "--no-browser") as (link, process):
        wait_for(lambda: "Analysing," in browser.get(link).text)
        process.kill()
    with running(tmp_path / "home", "demo", "--no-browser") as (link, _):
        wait_for(lambda: "to go" not in browser.get(link).text)
        page = browser.get(link).text
    assert (page.count("0 of 40"), page.count("0 of 30"), page.count("0 of 12")) == (3, 1, 1)
