"""Template tags by which other pages show an essay's criteria."""

from decimal import Decimal
from typing import Any

from django import template

from essaygrade.answers.models import Answer, Question
from essaygrade.grading.decisions.ratings import Ratings
from essaygrade.grading.decisions.rubric import live_criteria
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


@register.filter
def has_lms_rubric(question: Question) -> bool:
    """It is looked up once, as a page may ask for each of its cards."""
    known = vars(question)
    if "has_lms_rubric" not in known:
        from_lms = live_criteria(question).exclude(lms_key="")
        known["has_lms_rubric"] = question.is_essay and from_lms.exists()
    return bool(known["has_lms_rubric"])


@register.filter
def usual_points(question: Question) -> str:
    """What a new argument is offered at. An LMS's rubric has no place for its points."""
    return "0" if has_lms_rubric(question) else "1"


@register.inclusion_tag("grading/criteria/_chosen.html")
def chosen_levels(question: Question, answer_id: int) -> dict[str, Any]:
    """For a blind reading. A person chose the levels, so only the rest is judged again."""
    return {"standing": Ratings(question, [answer_id]).of(answer_id)}
