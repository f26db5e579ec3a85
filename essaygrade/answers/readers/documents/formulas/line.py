"""A short LaTeX formula as a student would type it, with the brackets that a line needs."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from essaygrade.answers.readers.documents.formulas.signs import FUNCTIONS, RELATIONS, SIGNS
from essaygrade.answers.readers.text import LOWERED, RAISED, lowered, raised

_LONGEST_LINE = 60
_LONGEST_SOURCE = 400
_DEEPEST = 20
_TOKEN = re.compile(
    r"\\(?:text|textrm|mbox|operatorname)\s*\{[^{}\\$]*\}|\\(?:left|right)\s*\.|\\[a-zA-Z]+|\\."
    r"|, (?=\S)|\S",
    re.DOTALL,
)
_UNSEEN = re.compile(r"\\(?:(?:left|right)\s*\.?|[bB]igg?[lr]?|displaystyle|textstyle|!)")
_SPACES = {"~", "\\ ", "\\,", "\\:", "\\;", "\\quad", "\\qquad"}
_ROOTS = {"": "√", "2": "√", "3": "∛", "4": "∜"}
_SAME = {"−": "-", "‐": "-", "–": "-", "⋅": "·", "∗": "*"}
_SHIFTED = RAISED + LOWERED
_FACTOR = rf"[√∛∜]?(?:\d+(?:[.,]\d+)?|[^\W\d_{_SHIFTED}]|∞)[{_SHIFTED}]*[!′']*"
_PRODUCT = re.compile(rf"[\w.∂]+[!′']*|{_FACTOR}")
_WHOLE_NUMBER_BEFORE = re.compile(r"(?<![\w.,/÷√∛∜])\d+ ?$")
_BINDS_BEFORE = re.compile(r"(?:[\w)\]}|!′'.]|[/÷:√∛∜^] ?)$")
_BINDS_AFTER = re.compile(r"[\w(\[{|√∛∜∞∂!′'^°%]|[.,]\d")
_FACTOR_AFTER = re.compile(rf" (?:[\d√∛∜]|(?![aI] )[^\W\d_]\b|\w{{1,3}}[{_SHIFTED}])")


class _Kind(Enum):
    PLAIN = auto()
    FRACTION = auto()
    ROOT = auto()
    FUNCTION = auto()
    WORDS = auto()


@dataclass
class _Term:
    text: str
    kind: _Kind = _Kind.PLAIN
    scripts: str = ""
    """Which of ^ and _ it has."""


class _NeedsLatex(Exception):
    pass


def on_a_line(latex: str, before: str = "", after: str = "") -> str | None:
    """The formula as it must be written between those texts, or None if it needs LaTeX."""
    if len(latex) > _LONGEST_SOURCE:
        return None
    tokens = [one for one in _TOKEN.findall(latex) if not _UNSEEN.fullmatch(one)]
    try:
        line = _joined(_terms(["", *reversed(tokens)], "", 0), before, after)
    except _NeedsLatex:
        return None
    runs_on = any(
        left and right and left in forms and right in forms
        for left, right in [(before[-1:], line[:1]), (line[-1:], after[:1])]
        for forms in (RAISED, LOWERED)
    )
    return None if runs_on or len(line) > _LONGEST_LINE else line


def _terms(tokens: list[str], end: str, depth: int) -> list[_Term]:
    """Takes terms from the reversed tokens, up to and with `end`. The last token is empty."""
    terms: list[_Term] = []
    while (token := tokens.pop()) != end:
        if token in ("^", "_"):
            _add_script(terms, token, _joined(_term(tokens.pop(), tokens, depth + 1)))
        else:
            terms += _term(token, tokens, depth + 1)
    return terms


def _term(token: str, tokens: list[str], depth: int) -> list[_Term]:
    def argument() -> list[_Term]:
        return _term(tokens.pop(), tokens, depth + 1)

    if not token or depth > _DEEPEST:
        raise _NeedsLatex
    if token == "{":
        return _terms(tokens, "}", depth)
    if token in ("\\mathrm", "\\mathit"):
        return argument()
    if token in ("\\frac", "\\dfrac", "\\tfrac"):
        return [_Term(_fraction(_joined(argument()), _joined(argument())), _Kind.FRACTION)]
    if token == "\\sqrt":
        index = _joined(_terms(tokens, "]", depth)[1:]) if tokens[-1:] == ["["] else ""
        if index not in _ROOTS:
            raise _NeedsLatex
        return [_Term(_ROOTS[index] + _as_one(_joined(argument()), under_root=True), _Kind.ROOT)]
    if token in _SPACES:
        return [_Term(" ")]
    if token.startswith("\\") and token[1:] in FUNCTIONS:
        return [_Term(token[1:], _Kind.FUNCTION)]
    if words := re.fullmatch(r"\\(\w+)\s*\{(.*)\}", token, re.DOTALL):
        return [_Term(words[2], _Kind.FUNCTION if words[1] == "operatorname" else _Kind.WORDS)]
    if token not in SIGNS and token[0] in "\\{}^_&%#$∑∏∫∬∮⋃⋂":
        raise _NeedsLatex
    sign = SIGNS.get(token) or _SAME.get(token, token)
    return [_Term(f" {sign} " if sign in RELATIONS else sign)]


def _add_script(terms: list[_Term], sign: str, script: str) -> None:
    base = terms.pop() if terms else _Term("")
    if sign in base.scripts or base.text.strip() in RELATIONS:
        raise _NeedsLatex
    if base.kind in (_Kind.FRACTION, _Kind.ROOT):
        base = _Term(f"({base.text})")
    if sign == "_":
        written = lowered(script)
    else:
        written = "°" if script == "∘" else "^(*)" if script == "*" else raised(script, base.text)
    terms.append(_Term(base.text + written, base.kind, base.scripts + sign))


def _fraction(above: str, below: str) -> str:
    if re.fullmatch(r"([dΔ∂])\w? \1[^\W\d]", f"{above} {below}"):  # a rate, such as dy/dx
        return f"{above}/{below}"
    return f"{above if _PRODUCT.fullmatch(above) else _as_one(above)}/{_as_one(below)}"


def _as_one(text: str, *, under_root: bool = False) -> str:
    """In brackets, unless it is one number, letter or bracket already."""
    if not text:
        raise _NeedsLatex
    outline, count = text, 1
    while count:
        outline, count = re.subn(r"\([^()]*\)", "x", outline)
    is_one = re.fullmatch(r"\d+(?:[.,]\d+)?|[^\W_]" if under_root else _FACTOR, outline)
    return text if is_one else f"({text})"


def _joined(terms: list[_Term], before: str = "", after: str = "") -> str:
    line = ""
    for place, term in enumerate(terms):
        text, rest = term.text, "".join(one.text for one in terms[place + 1 : place + 9])
        following = next((one for one in terms[place + 1 :] if one.text.strip()), _Term(""))
        is_word = following.kind is _Kind.WORDS
        # Inside a formula a space parts nothing, while in a sentence it parts words.
        left = line.rstrip() if line.strip() else before[-20:]
        right = rest if is_word and term.kind is not _Kind.FUNCTION else rest.strip() or after[:8]
        is_bound = bool(_BINDS_AFTER.match(right) or _FACTOR_AFTER.match(right))
        if term.kind is _Kind.FRACTION:
            is_bound |= right[:1] in ("/", "÷")
            if re.fullmatch(r"\d+/\d+", text) and re.search(r"\d ?$", before[-2:] + line):
                # A mixed number, which brackets would turn into a product.
                if is_bound or not _WHOLE_NUMBER_BEFORE.search(before[-20:] + line):
                    raise _NeedsLatex
                text = f" {text}"
            elif is_bound or _BINDS_BEFORE.search(left):
                text = f"({text})"
        elif term.kind is _Kind.ROOT:
            text = f"({text})" if _BINDS_AFTER.match(right) else text
            # A raised digit before the sign would read as the root's index.
            text = f"·{text}" if left[-1:] and left[-1] in RAISED and text[0] != "(" else text
        elif term.kind is _Kind.FUNCTION:
            text = " " * (before + line)[-1:].isalnum() + text + " " * (right[:1] != "(")
        line += text
    # A mixed number's space stays, though its whole part is in the sentence.
    return " " * (line[:1] == " " and before[-1:].isalnum()) + " ".join(line.split())
