"""Template tags by which other pages show an essay's criteria."""

from decimal import Decimal
from typing import Any

from django import template

from essaygrade.answers.models import Answer, Question
from essaygrade.grading.decisions.ratings import Ratings
from essaygrade.grading.models.worth import hundredths

register = template.Library()


@register.inclusion_tag("grading/criteria/_panel.html", takes_context=True)
def criteria_panel(context: template.RequestContext, answer: Answer) -> dict[str, Any]:
    """The controls for rating an essay. It looks after itself, so leave it out of updates."""
    standing = Ratings(context["question"], [answer.pk]).of(answer.pk)
    page = {name: context[name] for name in ("course", "question")}
    lacking = sum(one.points is None for one in standing)
    return page | {"answer": answer, "standing": standing, "lacking": lacking}


@register.simple_tag(takes_context=True)
def level_sum(context: template.RequestContext, answer: Answer) -> Decimal | None:
    """The points of the levels chosen so far, or None if the question has no criteria."""
    ratings = Ratings(context["question"], [answer.pk])
    return hundredths(ratings.so_far(answer.pk)) if ratings.criteria else None


@register.inclusion_tag("grading/criteria/_chosen.html")
def chosen_levels(question: Question, answer_id: int) -> dict[str, Any]:
    """For a blind reading. A person chose the levels, so only the rest is judged again."""
    return {"standing": Ratings(question, [answer_id]).of(answer_id)}
