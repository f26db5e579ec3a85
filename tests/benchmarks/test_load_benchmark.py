"""How the load benchmark judges a run. tests/services/test_load.py runs it."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import call_command
from django.core.management.base import CommandError

from essaygrade.benchmarks.performance.load.database import Stored
from essaygrade.benchmarks.performance.load.ledger import Row, Write, lost_writes
from essaygrade.benchmarks.performance.load.trial import Outcome, report
from essaygrade.benchmarks.performance.load.visitor import Tally

FIRST, SECOND = Write("p", ("ada",), "1", True), Write("q", ("ada", "ben"), "2", True, seen=1)
OLD = Row("p", "ada", "1", 1, is_current=False, is_individual=True)
ADA, BEN = Row("q", "ada", "2", 2), Row("q", "ben", "2", 2)


@pytest.mark.parametrize(
    ("second", "rows", "fault"),
    [
        (SECOND, [OLD, ADA, BEN], None),
        (SECOND, [ADA, BEN], "ada: acknowledged 1, stored nothing"),
        (SECOND, [OLD, ADA], "ben: acknowledged 2, stored nothing"),
        (SECOND, [OLD, ADA, replace(BEN, value="0")], "ben: acknowledged 2, stored 0"),
        (SECOND, [OLD, ADA, replace(BEN, is_current=False)], "ben: 2 no longer counts"),
        (replace(SECOND, is_acknowledged=False), [OLD, ADA, BEN], "ben: refused, yet stored"),
        (replace(SECOND, seen=0), [OLD, ADA, BEN], "ada: 1 was overwritten unseen"),
        (replace(SECOND, seen=0, overrules=True), [OLD, ADA, BEN], None),
        (replace(SECOND, is_for_group=True), [replace(OLD, is_current=True), BEN], None),
        (replace(SECOND, is_for_group=True), [OLD, ADA, BEN], "ada: acknowledged 2, stored 2"),
    ],
)
def test_each_way_of_losing_a_write_is_found(second, rows, fault):
    lost = lost_writes([FIRST, second], rows)
    assert [one.startswith(fault) for one in lost] == [True] if fault else lost == []


def outcome(tally, failures=(), logged=()):
    at = [datetime(2030, 1, 1, tzinfo=UTC) + timedelta(seconds=n) for n in range(11)]
    analyses = [(at[0], at[4]), (at[2], at[5]), (at[8], None)]
    return Outcome([tally], Stored([], analyses, list(failures)), list(logged), at[0], at[10])


def test_conflicts_do_not_fail_a_run():
    lines = list(report(outcome(Tally(conflicts=3))))
    assert {"Conflicts: 3", "Analyses: 2 finished; one was running 70% of the time"} < set(lines)


@pytest.mark.parametrize(
    "bad",
    [
        outcome(Tally(writes=[FIRST])),
        outcome(Tally(errors=["GET / answered 500."])),
        outcome(Tally(), failures=["A job failed."]),
        outcome(Tally(), logged=["Traceback"]),
    ],
)
def test_a_lost_write_or_any_error_fails_it(bad):
    with pytest.raises(CommandError, match="errors or lost writes"):
        list(report(bad))


@pytest.mark.parametrize(
    "arguments", ["--graders 0", "--seconds nan", "--database sqlite:///a", "--workers 2"]
)
def test_options_that_make_no_sense_are_refused(arguments):
    with pytest.raises(CommandError, match=arguments.split()[0]):
        call_command("benchmark", "load", *arguments.split())
