from decimal import Decimal

import pytest

from essaygrade.courses.api import create_course
from essaygrade.grading.decisions.marks import accept_predictions, mark_answers
from essaygrade.grading.decisions.questions import change_options
from essaygrade.grading.short_answers.rubric_items import create_item
from tests.support.clients.next_year import ids
from tests.support.clients.pages import run_queued_jobs


@pytest.fixture
def new_course(instructor):
    return create_course("Biology next year", instructor)


@pytest.fixture
def last_year(instructor, quiz):
    """Out of 2. The twins cy and dee were marked differently, and hal's mark was never seen."""
    pk = ids(quiz)
    tilt = create_item(instructor, quiz, "Tilt", Decimal(1))
    direct = create_item(instructor, quiz, "Direct light", Decimal(1))
    change_options(instructor, quiz, note="Distance earns nothing.")
    mark_answers(instructor, quiz, [pk["ada"]], None, items=[tilt.pk, direct.pk])
    mark_answers(instructor, quiz, [pk["ben"]], None, items=[tilt.pk])
    mark_answers(instructor, quiz, [pk["cy"], pk["eli"], pk["fay"]], Decimal(0))
    mark_answers(instructor, quiz, [pk["dee"]], Decimal(1))
    accept_predictions(instructor, quiz, {pk["hal"]: Decimal(2)})
    run_queued_jobs()
    return quiz
