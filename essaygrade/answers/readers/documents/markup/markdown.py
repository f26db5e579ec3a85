"""Markdown as HTML, without taking a formula's signs for emphasis."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

_FORMULA = re.compile(
    r"\$\$[^$]+\$\$|\$(?=\S)[^$\n]+(?<=\S)\$(?!\d)"
    r"|\\\((?:[^\\]|\\[^()])+\\\)|\\\[(?:[^\\]|\\[^\[\]])+\\\]",
)
_LONGEST_FORMULA = 2000
_ESCAPE = re.compile(r"\\[^a-zA-Z]")
_ONLY_IN_FORMULAS = re.compile(r"[\\^={+<>/]|\w[_*]\w")
_TIMES = re.compile(r"(?<=[^\W_]|\))\*(?=[^\W_]|\()|(?<=\d)\*\*(?=\d)")
_TAGS = re.compile(r"<(sup|sub|s|del|strike)>[^<>]+</\1>")


def _as_typed(state: StateInline, silent: bool) -> bool:
    source, start, end = state.src, state.pos, min(state.posMax, state.pos + _LONGEST_FORMULA)
    found = _FORMULA.match(source, start, end)
    # Markdown also escapes ordinary brackets, as in \[1\].
    if not (found and _ONLY_IN_FORMULAS.search(_ESCAPE.sub("", found[0]))):
        found = _TIMES.match(source, start, end) or _TAGS.match(source, start, end)
    if not found:
        return False
    if not silent:
        state.push("html_inline" if found.re is _TAGS else "text", "", 0).content = found[0]
    state.pos = found.end()
    return True


# Without `html`, a student's "a <b and c> d" stays text. `reference` would swallow "[^1]: Ibid."
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.disable("reference").inline.ruler.before("escape", "as_typed", _as_typed)


def as_html(markdown: str) -> str:
    return str(_MARKDOWN.render(markdown))
