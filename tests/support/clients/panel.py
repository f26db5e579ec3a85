"""The short-answer pages as a browser uses them: the panel posts the chosen row's fields."""

import json
from unittest.mock import patch

from essaygrade.courses.api import set_role
from essaygrade.courses.models import Role, User
from essaygrade.grading.web.checks import Check
from tests.support.clients.pages import (
    HTMX,
    client_for,
    exported,
    html,
    question_url,
    run_queued_jobs,
    submit,
)

_OF_ROW = ("answers", "shown", "start", "items", "adjustment", "old_points", "old_feedback")


def page(client, question, name="question", **query):
    return html(client.get(question_url(name, question), query))


def line(client, question, text, name="question"):
    return row_with(page(client, question, name), text)


def row_with(document, text):
    return next(row for row in document.select("[data-line]") if text in row.text)


def group(client, question, text):
    return line(client, question, text).find_parent("section").select_one(".group-head")


def inherited(element):
    """The hx-vals of an element and of those around it."""
    values = {}
    for holder in [*reversed(list(element.parents)), element]:
        values |= json.loads(holder.get("hx-vals", "{}"))
    return values


def mark(client, row, action="save", **typed):
    """`action` is a button's value, or a rubric item."""
    fields = {name: row.get(f"data-{name}", "") for name in _OF_ROW}
    fields |= {"points": fields["old_points"], "feedback": fields["old_feedback"]}
    fields |= {"action": action} if isinstance(action, str) else {"toggle": action.pk}
    scope = row.find_parent(attrs={"data-url": True})
    fields |= inherited(row) | {"seen": scope["data-seen"]}
    return client.post(scope["data-url"], fields | typed, headers=HTMX)


def send(client, form, **changes):
    return submit(client, form, **inherited(form) | changes)


def add_item(client, question, name, points, comment=""):
    form = page(client, question, "rubric").select_one("#new-item")
    assert send(client, form, name=name, points=points, comment=comment).status_code == 200
    run_queued_jobs()
    return question.rubric_items.get(name=name)


def column(client, question, heading="points"):
    """What the export has for the question, by student, where it has anything."""
    rows = exported(client, question.assessment)
    return {student: cell for student, row in rows.items() if (cell := row[f"Q1 {heading}"])}


def assistant_in(course):
    user = User.objects.create(username="Tia")
    set_role(course, user, Role.ASSISTANT)
    return client_for(user)


def as_in_a_large_class():
    """There, an audit is less work than looking over."""
    return patch.object(Check, "is_by_audit", property(lambda check: check.is_due))


def unseen_offer(client, question):
    """The form that accepts predictions unseen, which only a far larger class would be shown."""
    with (
        as_in_a_large_class(),
        patch("essaygrade.grading.short_answers.plan._FEWEST_READ", 0),
        patch("essaygrade.grading.short_answers.plan._FEWEST_ON_A_SHEET", 0),
    ):
        return page(client, question, "look-over").select_one("#accept-unseen")


def confirm_sheet(client, sheet, changes=None, on_screen=None):
    """`changes` gives, by a line's words, the label to press in it."""
    form = sheet.select_one("#verdicts")
    lines, given = form.select("[data-sheet-line]")[:on_screen], {}
    for words, label in (changes or {}).items():
        row = next(one for one in lines if words in one.p.text)
        radio = next(one for one in row.select("label") if one.text == label).input
        given[radio["name"]] = radio["value"]
    return send(client, form, lines=[one.input["value"] for one in lines], **given)
