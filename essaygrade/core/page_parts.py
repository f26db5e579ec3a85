"""Places in a page that other apps fill, so that the page need not know them.

A template names a place with `{% parts "course-links" %}`. An app adds a template to it in its
`AppConfig.ready`, and that template sees the page's context.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from django import template
from django.utils.safestring import SafeString, mark_safe

MoreContext = Callable[[template.Context], Mapping[str, Any]]

register = template.Library()
_parts: defaultdict[str, list[tuple[str, MoreContext | None]]] = defaultdict(list)


def add_part(place: str, template_name: str, more: MoreContext | None = None) -> None:
    """Show a template at a place, after those that were added earlier."""
    _parts[place].append((template_name, more))


@register.simple_tag(takes_context=True)
def parts(context: template.Context, place: str) -> SafeString:
    """The parts at a place as HTML, which is empty if none has anything to show."""
    assert context.template
    shown = []
    for name, more in _parts[place]:
        with context.push(more(context) if more else {}):
            shown.append(context.template.engine.get_template(name).render(context))
    return mark_safe("".join(shown).strip())
