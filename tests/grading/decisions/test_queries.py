"""What one decision asks of the database, in all and while it holds the question's lock."""

import pytest
from django.db import connection

from tests.support.clients.panel import assistant_in, confirm_sheet, inherited, mark, page, send
from tests.support.samples.classes import SEASONS, SEASONS_REFERENCE, class_csv

# Inside a test's transaction, nothing that has been learnt would be kept between requests.
pytestmark = pytest.mark.django_db(transaction=True)

# The session, the user, and the membership with its course.
TO_SIGN_IN = 3


def queries(decide, *given, **more):
    """How many there are after the sign-in's, and how many of them are in a transaction."""
    locked = []

    def count(execute, sql, *rest):
        if not sql.startswith(("BEGIN", "SAVEPOINT", "RELEASE")):
            locked.append(connection.in_atomic_block)
        return execute(sql, *rest)

    with connection.execute_wrapper(count):
        assert decide(*given, **more).status_code == 200
    return len(locked) - TO_SIGN_IN, sum(locked)


def test_a_decision_on_short_answers(teacher, course, load):
    reasons = ("the axis is tilted", "the sun is nearer", "days are longer", "clouds go away")
    openings = ("", "Well, ", "I think ", "Because ", "Maybe ", "In summer ")
    answers = dict(enumerate(f"{one}{why}." for why in reasons for one in openings))
    question, counts = load(class_csv(SEASONS, answers, SEASONS_REFERENCE)), {}
    for _ in range(6):
        served = page(teacher, question, "guided", all=1).select_one("#served [data-line]")
        counts["read"] = queries(mark, teacher, served, "full" if "tilt" in served.text else "zero")
    sheet = page(teacher, question, "look-over")
    counts["sheet"] = queries(confirm_sheet, teacher, sheet, on_screen=2)
    first, second, third, *_ = page(teacher, question).select("[data-line][data-ungraded]")
    counts["line"] = queries(mark, teacher, first, "zero")
    assert mark(assistant_in(course), second, "zero", tab="theirs").status_code == 200
    counts["line, after a colleague's"] = queries(mark, teacher, third, "zero")
    head = page(teacher, question).select_one(".group-head[data-ungraded]")
    counts["group"] = queries(mark, teacher, head, "zero")
    assert counts == {
        "read": (24, 12),
        "sheet": (25, 13),
        "line": (18, 6),
        "line, after a colleague's": (20, 8),
        "group": (20, 8),
    }


def test_a_decision_on_an_essay(grader, rubric):
    ben, counts = grader.answer("ben"), {}
    reader = grader.open("essay", ben)
    decision = {"passages": f"{ben}-0-10", "verdict": "confirm"} | inherited(reader.main)
    counts["argument"] = queries(grader.post, "decide-in-essay", ben, rubric[1], **decision)
    form = grader.open("essay", ben).select_one("#mark")
    counts["mark"] = queries(send, grader.client, form, action="save")
    assert counts == {"argument": (31, 9), "mark": (31, 17)}
