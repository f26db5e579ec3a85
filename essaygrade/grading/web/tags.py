"""Template filters and tags, available on every page."""

from decimal import Decimal

from django import template
from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from essaygrade.answers.models import Answer, Document, Question
from essaygrade.answers.points import format_points, signed_points
from essaygrade.core.wording import about_how_long, ago, chance, percent
from essaygrade.grading.decisions.scope import is_in_scope
from essaygrade.grading.team.anonymity import author_label, document_label, shows_names
from essaygrade.grading.web.differences import differences
from essaygrade.grading.web.mentions import shown_text

register = template.Library()
for _filter in (about_how_long, ago, chance, differences, percent, signed_points):
    register.filter(_filter.__name__, _filter)


@register.filter
def points(value: Decimal | str | None) -> str:
    # A variable that a template cannot resolve arrives as "".
    return value if isinstance(value, str) else format_points(value)


@register.simple_tag(takes_context=True)
def author(context: template.RequestContext, answer: Answer, most: int = 0) -> str:
    """An answer's author. It is the only way that a grader's page may name a student."""
    _require_in_scope(context, answer.pk)
    return author_label(context.request, answer, most)


@register.simple_tag(takes_context=True)
def document_name(context: template.RequestContext, document: Document, number: int) -> str:
    _require_in_scope(context, document.answer_id)
    return document_label(context.request, document, number)


@register.simple_tag(takes_context=True)
def names_are_shown(context: template.RequestContext) -> bool:
    return shows_names(context.request)


@register.simple_tag(takes_context=True)
def written(context: template.RequestContext, text: str, answer_id: int, most: int = 0) -> str:
    """An answer's text or a part of it. It is the only way that a grader's page may show one."""
    _require_in_scope(context, answer_id)
    return shown_text(context.request, text, answer_id, most)


def _require_in_scope(context: template.RequestContext, answer_id: int) -> None:
    """A page that has loaded an answer regardless of the scope fails rather than shows it."""
    question = context.get("question")
    if answer_id and isinstance(question, Question) and not is_in_scope(question, answer_id):
        raise PermissionDenied(_("This page would show a student who is not one of yours."))
