"""The marking panel, which the groups, guided and consistency pages share."""

from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.marks import (
    mark_answers,
    mark_group,
    require_in_range,
    standing_marks,
    toggle_group_item,
)
from essaygrade.grading.decisions.rubric import live_items
from essaygrade.grading.decisions.scope import require_in_scope
from essaygrade.grading.decisions.totals import ZERO, points_from
from essaygrade.grading.models import INDIVIDUAL, How
from essaygrade.grading.web.forms import fixed_points
from essaygrade.grading.web.lookup import guarded


def save_mark(
    request: HttpRequest, member: Membership, question: Question, form: dict[str, Any]
) -> None:
    """Do what a `PanelForm` asks, as one action."""
    answers, shown, feedback = form["answers"], set(form["shown"]), form["feedback"]
    seen = shown.difference(form["off_screen"])
    require_in_scope(question, answers)
    with guarded(request, question):
        given = _given(question, form)
        if not shown:
            if _leaves_its_group(question, form):
                feedback = ""
            mark_answers(member.user, question, answers, feedback=feedback, **given)
            return
        own = standing_marks().filter(answer__in=answers, how__in=INDIVIDUAL)
        if own.count() == len(set(answers)):
            raise Refused(_("Each answer here has a mark of its own. Change it on its line."))
        # The panel shows nothing of a group whose answers differ, so it must replace no more
        # than it was asked to.
        if not (feedback or form["old_feedback"]):
            feedback = None
        if form["toggle"] and form["old_points"] is None and form["points"] is None:
            toggle_group_item(member.user, question, answers, seen, form["toggle"], feedback)
        else:
            mark_group(member.user, question, answers, seen, feedback=feedback, **given)


def _leaves_its_group(question: Question, form: dict[str, Any]) -> bool:
    """A group's feedback explains the group's mark, and not the opposite verdict on one line."""
    fixed = fixed_points(form["action"])
    if fixed is None or not form["feedback"] or form["feedback"] != form["old_feedback"]:
        return False
    with_group = standing_marks().filter(answer__in=form["answers"], how=How.GROUP)
    return with_group.exclude(points=min(fixed, question.max_points)).exists()


def _given(question: Question, form: dict[str, Any]) -> dict[str, Any]:
    """The mark that the page showed, with what was pressed or typed."""
    start, items, adjustment = form["start"], set(form["items"]), form["adjustment"] or ZERO
    scoring = list(live_items(question).filter(pk__in=items).exclude(points=0)) if items else []
    typed, fixed = form["points"], fixed_points(form["action"])
    if form["action"] == "clear":
        start, items = None, set()
    elif fixed is not None:
        # Items that led to this very verdict stay, as its reasons.
        verdict = min(fixed, question.max_points)
        if not verdict == form["old_points"] == points_from(question, fixed, scoring):
            items -= {item.pk for item in scoring}
        start, adjustment = fixed, ZERO
    elif typed is None and not form["toggle"]:
        raise Refused(_("Enter the points to give."))
    elif typed is not None and (typed != form["old_points"] or (start is None and not items)):
        require_in_range(question, typed)
        # Typed over items, they adjust the sum, so that the mark still follows the rubric.
        summed = points_from(question, start, scoring) if scoring else None
        start, adjustment = (typed, ZERO) if summed is None else (start, typed - summed)
    if form["toggle"]:
        items ^= {form["toggle"]}
        if adjustment and not items and start is not None:
            start, adjustment = points_from(question, start, [], adjustment), ZERO
    return {"points": start, "items": items, "adjustment": adjustment}
