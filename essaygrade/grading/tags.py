"""Template tags, available on every page."""

from django import template

from essaygrade.answers.models import Answer, Document
from essaygrade.grading.anonymity import author_label, document_label, shows_names

register = template.Library()


@register.simple_tag(takes_context=True)
def author(context: template.RequestContext, answer: Answer) -> str:
    """The only way that a grader's page may name a student."""
    return author_label(context.request, answer)


@register.simple_tag(takes_context=True)
def document_name(context: template.RequestContext, document: Document, number: int) -> str:
    return document_label(context.request, document, number)


@register.simple_tag(takes_context=True)
def names_are_shown(context: template.RequestContext) -> bool:
    return shows_names(context.request)
