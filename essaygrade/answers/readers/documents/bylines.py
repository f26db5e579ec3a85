"""Taking the student's name off the top of an essay, where it would pass for a sentence."""

import re
from collections.abc import Sequence

from essaygrade.courses.names import spellings

_LINES_SEARCHED = 5
_LONGEST_HEADING = 16
_LONGEST_LINE = 400
_LABEL = re.compile(
    r"(?:(?:written |submitted )?by|(?:student(?:'s)? )?name|student|author|nimi|tekijä|namn|von)"
    r"\b[: ]*",
    re.IGNORECASE,
)
_SEPARATOR = re.compile(r"(:\s+|\s+[-–—|/]\s+|,\s+|\s+(?=by\s)|\s+(?=\())", re.IGNORECASE)


def without_byline(text: str, authors: Sequence[str], title: str = "") -> str:
    """The text without its author's name at the top.

    A first heading that repeats the page's `title` and names the student goes whole.
    """
    names = {form for author in authors for form in spellings(author)}
    lines = text.split("\n")
    filled = [place for place, line in enumerate(lines) if line.strip()]
    for place in filled[:_LINES_SEARCHED] if names else []:
        line = lines[place].strip()
        if len(line) > _LONGEST_LINE or len(line.split()) > _LONGEST_HEADING:
            break
        if _is_name(line, names):
            lines[place] = ""
        elif line.endswith("."):
            break
        elif (rest := _without_name(line, names)) != line:
            lines[place] = "" if line == title else rest
    if (shortened := "\n".join(lines)) == text:
        return text
    return re.sub(r"\n{3,}", "\n\n", shortened).strip() or text


def _without_name(heading: str, names: set[str]) -> str:
    for cut in _SEPARATOR.finditer(heading):
        before, after = heading[: cut.start()], heading[cut.end() :]
        if _is_name(before, names):
            return after
        if _is_name(after, names):
            return before
    return heading


def _is_name(text: str, names: set[str]) -> bool:
    label = _LABEL.match(text)
    return not names.isdisjoint(spellings(text) | spellings(text[label.end() :] if label else ""))
