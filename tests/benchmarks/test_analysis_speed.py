import re
import subprocess
from pathlib import Path

import pytest

import ml.training
from tests.support.samples import classes
from tests.support.site import COMMAND, environment, run

ESSAYS = classes.SAMPLE / "essay.csv"


@pytest.mark.large
def test_both_pipelines_are_timed_away_from_the_users_own_database(tmp_path):
    result = subprocess.run(
        [COMMAND, "benchmark", "speed", ESSAYS, "--essays", "12", "--growth", "3", "--agreement"],
        env=environment(tmp_path / "home", DATABASE_URL=f"sqlite:///{tmp_path}/own.sqlite3"),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("12 essays")
    assert re.search(r"^Processor: \w", result.stdout, re.M)
    for row in (r"plain .*float32", r"essaygrade .*(int8|float16)", "3 "):
        assert re.search(rf"^{row}.* s .* GB$", result.stdout, re.M), row
    assert result.stdout.count("; 0 earlier sentences changed cluster") == 2
    assert 0.99 < float(re.search(r"least ([\d.]+);", result.stdout)[1]) <= 1
    assert not list(tmp_path.iterdir())


def test_a_class_larger_than_the_files_is_refused(tmp_path):
    result = run(tmp_path, "benchmark", "speed", ESSAYS, "--essays", "1000")
    assert result.returncode == 2
    assert re.search(r"There are only \d\d essays", result.stderr)


@pytest.mark.large
def test_the_second_stage_is_timed_on_short_answers_and_on_a_new_argument(tmp_path):
    graded = Path(ml.training.__file__).with_name("model-written-answers.csv")
    options = ["--short", graded, "--essays", ESSAYS, "--argument", "Cars make the air dirty"]
    result = run(tmp_path, "benchmark", "second-stage", *options, "--size", "8")
    assert result.returncode == 0, result.stderr
    for row in ("Reading 8 short answers", "Reading its candidates"):
        assert re.search(rf"^{row} .* s +[1-9]\d*$", result.stdout, re.M), result.stdout
    assert re.search(r"first suggestions .* s +0$", result.stdout, re.M)


def test_timing_an_argument_needs_its_wording(tmp_path):
    result = run(tmp_path, "benchmark", "second-stage", "--essays", ESSAYS)
    assert (result.returncode, "--argument" in result.stderr) == (2, True)
