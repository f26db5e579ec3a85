"""The bar of steps, on every page about a question."""

from typing import Any
from urllib.parse import urlsplit

from django import template
from django.http import HttpRequest
from django.urls import Resolver404, resolve

from essaygrade.answers.models import Question
from essaygrade.grading.path.steps import next_step, steps_of

register = template.Library()

_STEP_OF_PAGE = {
    "question-settings": "set-up",
    "argument": "confirm",
    "guided": "read",
    "essay": "read",
    "original": "originals",
    "look-over": "look-over",
    "look-over-essays": "look-over",
}


@register.inclusion_tag("grading/path/_steps.html", takes_context=True)
def steps(context: template.RequestContext) -> dict[str, Any]:
    request, progress = context.request, context["progress"]
    page: Any = context.flatten()
    found = steps_of(request, context["member"], progress, page)
    return {
        "course": context["course"],
        "question": progress.question,
        "steps": found,
        "due": next_step(found),
        "here": _step_of_page(request, progress.question),
        "seconds": sum(step.seconds for step in found),
        "is_finished": not (progress.unmarked or next_step(found)),
    }


def _step_of_page(request: HttpRequest, question: Question) -> str | None:
    """An update of a part of the page is about the page that asked for it."""
    try:
        page = resolve(urlsplit(request.headers.get("HX-Current-URL", request.path)).path).url_name
    except (Resolver404, ValueError):
        return None
    return "name" if page == "question" and question.is_essay else _STEP_OF_PAGE.get(page or "")
