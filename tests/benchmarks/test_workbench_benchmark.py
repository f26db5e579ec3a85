import re
import subprocess

import pytest

from essaygrade.benchmarks.performance import scratch, staging, timing
from essaygrade.benchmarks.performance.browser import Browser
from essaygrade.benchmarks.performance.classes import make_class
from tests.support.samples import classes
from tests.support.site import COMMAND, environment


@pytest.mark.large
def test_short_answers_are_timed_away_from_the_users_own_database(tmp_path):
    rows = [["question_id", "question", "reference_answer", "answer", "correct"]]
    for answer in classes.SEASONS_ANSWERS.values():
        rows.append([1, classes.SEASONS, classes.SEASONS_REFERENCE, answer, int("tilt" in answer)])
    short = tmp_path / "short.csv"
    short.write_bytes(classes.as_csv(rows))
    result = subprocess.run(
        [COMMAND, "benchmark", "workbench", "--short", short, "--scale", "0.05", "--rounds", "1"],
        env=environment(tmp_path / "home", DATABASE_URL=f"sqlite:///{tmp_path}/own.sqlite3"),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert re.search(r"^100 short answers .* late: 60 marked", result.stdout, re.M)
    for name in ("group mark", "line mark", "guided mark", "audit reading", "undo"):
        assert re.search(rf"^  {name} +\d+ +1 +\d+ +\d+ +150\b", result.stdout, re.M), name
    assert list(tmp_path.iterdir()) == [short]


def test_each_timed_decision_on_essays_is_saved(live_server):
    made = make_class("essay", [classes.SAMPLE / "essay.csv"], scale=0.2)
    staging.set_up(made)
    staging.grade(made, *scratch.STAGES["late"])
    before = scratch.describe(live_server.url)
    assert (before.answers, before.distinct) == (40, 40)
    browser = Browser(before)
    timing.play(browser, "essay", "late", rounds=0)
    assert len(browser.decisions) == 7
    assert scratch.describe(live_server.url).actions == before.actions + 7
