"""The bar of steps, on every page about a question."""

from typing import Any

from django import template

from essaygrade.grading.path.steps import next_step, steps_of

register = template.Library()

_STEP_OF_PAGE = {
    "question-settings": "set-up",
    "guided": "read",
    "mark-guided": "read",
    "look-over": "look-over",
    "confirm-sheet": "look-over",
    "original": "originals",
}


@register.inclusion_tag("grading/path/_steps.html", takes_context=True)
def steps(context: template.RequestContext) -> dict[str, Any]:
    request, progress = context.request, context["progress"]
    page: Any = context.flatten()
    found = steps_of(request, context["member"], progress, page)
    match = request.resolver_match
    return {
        "course": context["course"],
        "question": progress.question,
        "steps": found,
        "due": next_step(found),
        "here": _STEP_OF_PAGE.get(match and match.url_name or ""),
        "seconds": sum(step.seconds for step in found),
        "is_finished": not (progress.unmarked or next_step(found)),
    }
