"""The manual's pages and pictures. They are public: a tab opened from an LMS has no session."""

from functools import cache

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import mark_safe
from django.utils.text import slugify
from django.views.decorators.http import require_GET
from markdown_it import MarkdownIt


@login_not_required
@require_GET
def page(request: HttpRequest, name: str) -> HttpResponse:
    """Addresses are the files' own paths, so the manual's relative links work unchanged."""
    if name not in _files():
        raise Http404
    file = settings.MANUAL / name
    if file.suffix == ".png":
        return HttpResponse(file.read_bytes(), content_type="image/png")
    title, html = _rendered(file.read_text("utf-8"))
    return render(request, "manual/page.html", {"title": title, "text": mark_safe(html)})


@cache
def _files() -> set[str]:
    files = (one for one in settings.MANUAL.rglob("*") if one.suffix in (".md", ".png"))
    return {one.relative_to(settings.MANUAL).as_posix() for one in files}


def _rendered(source: str) -> tuple[str, str]:
    """A page's title and its HTML, in which each heading can be linked to."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens, headings = markdown.parse(source), []
    for token, following in zip(tokens, tokens[1:], strict=False):
        if token.type == "heading_open":
            headings.append(following.content.replace("`", ""))
            token.attrSet("id", slugify(following.content))
    return headings[0], markdown.renderer.render(tokens, markdown.options, {})
