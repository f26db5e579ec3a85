from collections import Counter
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from ml.audit import RISK, Reading, Sample
from ml.datasets.questions import read_graded_questions
from ml.encoders import load_encoder
from ml.evaluation.short_answers.audit import simulate, unread_errors
from ml.evaluation.short_answers.predictions import DefaultModels
from tests.support.samples.classes import shared_file


def test_a_hundred_clean_readings_of_a_thousand_leave_under_five_per_cent():
    assert Sample.from_fixed(1000, [False] * 100).bound == 43
    assert Sample.from_fixed(1000, []).bound == 1000
    assert Sample.from_fixed(3, [True, False, True]).bound == 0
    with pytest.raises(ValueError, match="more marks were read"):
        Sample.from_fixed(1, [False, False])


def test_in_every_order_of_a_small_class_the_bound_ever_fails_at_most_one_time_in_twenty():
    size = 11
    bound = cache(lambda read: Sample.from_fixed(size, read).bound)
    risks = []
    for wrong in range(size + 1):
        orders = [tuple(n in at for n in range(size)) for at in combinations(range(size), wrong)]
        fails = [any(bound(one[:n]) < sum(one[n:]) for n in range(size + 1)) for one in orders]
        risks.append(np.mean(fails))
    assert 0 < max(risks) <= RISK


@pytest.mark.parametrize(("size", "wrong"), [(200, 1), (60, 2), (20, 4)])
def test_nor_in_a_larger_class_with_few_errors(size, wrong):
    def risk(read):
        left = wrong - sum(read)
        if not left or Sample.from_fixed(size, read).is_within(left - 1):
            return bool(left)
        share = left / (size - len(read))
        return share * risk([*read, True]) + (share < 1 and (1 - share) * risk([*read, False]))

    assert 0 < risk([]) <= RISK


def worst_risk(marks, readings=(), changes=1, has_joined=False):
    """The exact chance of a failure, for an instructor who knows the errors and seeks one.

    `marks` are (wrong, since) pairs.
    """
    now = len(readings)
    if not any(wrong for wrong, _ in marks) or now == 7:
        return 0
    sample = Sample.of(readings, [since for _, since in marks])
    if sample.is_within(sum(wrong for wrong, _ in marks) - 1):
        return 1
    drawing = 0
    for mark, alike in Counter(marks).items():
        rest = list(marks)
        rest.remove(mark)
        after = (*readings, Reading(len(marks), *mark, has_joined))
        drawing += alike / len(marks) * worst_risk(rest, after, changes)
    if not (changes and now):
        return drawing
    right, wrong = [one for one in marks if not one[0]], [one for one in marks if one[0]]
    changed = [
        (right + wrong[1:], False),
        (wrong, False),
        ([*marks, (True, now), (True, now)], True),
        ([(is_wrong, now) for is_wrong, _ in marks], True),
    ]
    return max(drawing, *(worst_risk(new, readings, 0, joined) for new, joined in changed))


# A class small enough to enumerate seldom fails at 5%, so a lax risk is the sharper test.
@pytest.mark.parametrize("risk", [RISK, 0.5])
def test_no_removing_adding_or_replacing_of_marks_makes_a_failure_likelier(risk, monkeypatch):
    monkeypatch.setattr("ml.audit.RISK", risk)
    assert 0 < worst_risk([(True, 0)] * 6 + [(False, 0)] * 6) <= risk


def test_earlier_readings_say_nothing_about_marks_that_join_later():
    clean = [Reading(1000 - n, False) for n in range(100)]
    assert Sample.of(clean, [0] * 900).bound == 43
    assert Sample.of(clean, [0] * 900 + [100] * 50).bound == 43 + 50
    assert Sample.of(clean, [100] * 900).bound == 900


def test_errors_in_marks_that_were_all_replaced_do_not_weigh_for_ever():
    bad = [Reading(1000 - n, n % 2 == 0) for n in range(100)]
    good = [Reading(900 - n, False, 100, n == 0) for n in range(100)]
    afresh = Sample.from_fixed(900, [False] * 100).bound
    assert afresh < Sample.of(bad + good, [100] * 800).bound < 2 * afresh


def test_an_unknown_outcome_costs_at_least_as_much_as_an_error():
    def bound(outcome):
        readings = [Reading(200 - n, outcome if n == 90 else False) for n in range(100)]
        return Sample.of(readings, [0] * 100).bound

    assert bound(False) < bound(True) <= bound(None)


@pytest.mark.parametrize("allowed", [0, 10, 50, 400])
def test_reading_as_many_more_as_it_says_is_just_enough(allowed):
    read = [n % 20 == 7 for n in range(60)]
    sample = Sample.from_fixed(1000, read)
    more = sample.more_to_read(allowed)
    assert Sample.from_fixed(1000, read + [False] * more).bound <= allowed
    assert more == 0 or Sample.from_fixed(1000, read + [False] * (more - 1)).bound > allowed


def test_the_estimate_at_an_error_rate_is_near_what_that_rate_then_takes():
    order = [n % 20 == 10 for n in range(1000)]
    more = Sample.from_fixed(1000, order[:60]).more_to_read(50, 0.05)
    assert abs(Sample.from_fixed(1000, order[: 60 + more]).bound - 50) <= 3


def test_the_bound_holds_on_synthetic_errors_however_the_instructor_stops():
    results = {one.rule: one for one in simulate(np.arange(120) < 9, runs=400)}
    assert min(one.held for one in results.values()) >= 0.95
    assert results["stop if it ever fails"].held < 1
    assert results["stop at 5%"].bound <= 0.05 and results["stop at 5%"].read < 120


@pytest.mark.quality
def test_the_bound_holds_on_the_models_real_errors():
    path = shared_file("data/short-answers/scientsbank/train.csv")
    errors = unread_errors(read_graded_questions(path).values(), DefaultModels(load_encoder()), 400)
    assert errors["every prediction"].sum() > 20
    assert min(one.held for one in simulate(errors["every prediction"], runs=1000)) >= 0.95
