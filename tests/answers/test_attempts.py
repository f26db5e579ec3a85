import json

import pytest
from django.core.management import call_command

from essaygrade.answers.readers import Repeats, UnreadableFile, read_file
from tests.support.samples.classes import as_csv
from tests.support.samples.exports import attempt, responses_report


@pytest.fixture
def file(tmp_path):
    def file(rows):
        (path := tmp_path / "class.csv").write_bytes(as_csv(rows))
        return path

    return file


def test_a_plain_tables_repeats_are_attempts_only_if_they_are_whole(file, capsys):
    rows = [["student", "question", "answer"], ["ada", "Why?", "heat"], ["ada", "Why?", ""]]
    call_command("read", file(rows), "--json", "--repeats", "average")
    printed = json.loads(capsys.readouterr().out)
    assert [(one["attempt"], one["text"]) for one in printed] == [(1, "heat"), (2, "")]
    with pytest.raises(UnreadableFile, match="attempts cannot be told apart"):
        read_file(file([*rows, ["ada", "How?", "slowly"]]), Repeats.HIGHEST)


def test_new_quizzes_attempts_go_by_their_numbers_and_a_missing_one_is_noticed(file):
    header = ["Name", "ID", "Submitted", "Attempt", "ItemID", "ItemType", "Why?", "EarnedPoints"]
    rows = [["Ada", "11", "2026-05-01", n, "7", "essay", f"try {n}", "0.3333"] for n in "31"]
    records = read_file(file([header, *rows]), Repeats.AVERAGE)
    assert {one.attempt: one.text for one in records.answers} == {1: "try 1", 2: "try 3"}
    assert str(records.answers[0].lms_mark.points) == "0.3333"
    assert any("lacks an earlier attempt" in warning for warning in records.warnings)


def test_moodles_tries_are_not_taken_for_attempts(file):
    rows = responses_report(*(attempt("Ada Oka", ("Why?", text, "-")) for text in "ab"))
    rows[1][3] = rows[2][2] = ""
    with pytest.raises(UnreadableFile, match="Last try"):
        read_file(file(rows), Repeats.AVERAGE)
