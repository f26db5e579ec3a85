"""The marking panel, which the groups, guided and consistency pages share."""

from decimal import Decimal
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.courses.api import Refused
from essaygrade.courses.models import Membership
from essaygrade.grading.forms import fixed_points
from essaygrade.grading.marks import (
    mark_answers,
    mark_group,
    require_in_range,
    standing_marks,
)
from essaygrade.grading.models import INDIVIDUAL
from essaygrade.grading.rubric import live_items
from essaygrade.grading.totals import ZERO, item_points
from essaygrade.grading.views.lookup import guarded


def save_mark(
    request: HttpRequest, member: Membership, question: Question, form: dict[str, Any]
) -> None:
    """Do what a `PanelForm` asks, as one action."""
    with guarded(request, question):
        given = _given(question, form)
        if form["shown"]:
            own = standing_marks().filter(answer__in=form["answers"], how__in=INDIVIDUAL)
            if own.count() == len(set(form["answers"])):
                raise Refused(_("Each answer here has a mark of its own. Change it on its line."))
            mark_group(member.user, question, form["answers"], set(form["shown"]), **given)
        else:
            mark_answers(member.user, question, form["answers"], **given)


def _given(question: Question, form: dict[str, Any]) -> dict[str, Any]:
    feedback, adjustment = form["feedback"], form["adjustment"] or ZERO
    if form["toggle"] is not None:
        items = set(form["items"]) ^ {form["toggle"]}
        return {"points": None, "feedback": feedback, "items": items, "adjustment": adjustment}
    if form["action"] in ("full", "zero", "clear"):
        points = fixed_points(question, form["action"])
        if points is None or points != form["old_points"]:
            # The items and the feedback that went with the old points must go.
            is_old = feedback == form["old_feedback"]
            return {"points": points, "feedback": "" if is_old else feedback}
    elif (points := form["points"]) is None:
        raise Refused(_("Enter the points to give."))
    is_set = points != form["old_points"] or form["action"] in ("full", "zero")
    if form["items"] and is_set:
        adjustment = _adjustment(question, form["items"], points)
    return {
        "points": points,
        "feedback": feedback,
        "items": form["items"],
        "adjustment": adjustment,
    }


def _adjustment(question: Question, item_ids: list[int], points: Decimal) -> Decimal:
    """Points typed over rubric items adjust their sum, so the mark still follows the rubric."""
    require_in_range(question, points)
    return points - item_points(question, live_items(question).filter(pk__in=item_ids))
