"""Where a text has formulas, which are never cut and in which every sign counts."""

import re

# The same as essaygrade/static/essaygrade/formulas.js.
LATEX = re.compile(
    r"(?<!\\)(?:\\\((?:[^\\]|\\[^()]){1,4000}\\\)"
    r"|\\\[(?:[^\\]|\\[^][]){1,4000}\\\]"
    r"|(?<!\$)\$\$(?![.,])[^$]{1,4000}\$\$)"
)
_SPACED_SIGN = re.compile(r" ?([-+*/^=·×]) ?|(?<=[(√]) | (?=\))")
_RUN = re.compile(r"(?:[-+*/^=·×√()\w]|[.,](?=\w))+")
_BRACKETED_PART = re.compile(r"[/^_√]\(|\)[/^]")


def latex_in(text: str) -> list[str]:
    """Each formula without its delimiters and its white space."""
    return ["".join(found[2:-2].split()) for found in LATEX.findall(text)]


def bracketed_in(text: str) -> list[str]:
    """The formulas on a line whose brackets hold an exponent, a root or part of a fraction."""
    plain = _SPACED_SIGN.sub(r"\1", " ".join(LATEX.sub(" ", text).split()))
    return [run for run in _RUN.findall(plain) if _BRACKETED_PART.search(run)]


def masked(text: str) -> str:
    """The text with a word of the same length for each LaTeX formula."""
    return LATEX.sub(lambda found: "X".ljust(len(found[0]), "x"), text)
