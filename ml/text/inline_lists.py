"""Finding the items of a list that has been run together on one line."""

import re
from itertools import pairwise

BULLETS = "•▪◦●‣■\uf0b7"

_BULLET = re.compile(rf"(?<![^\s:;,.!?])[{BULLETS}](?=\s*[^\s{BULLETS}])")
_LABEL = re.compile(r"(?<!\S)(\(?)(\d{1,2}|[a-zA-Z])([.)])(?=\s+\S)")
_WORD = re.compile(r"[^\W\d_]{2,}")
# Beside these, a dot multiplies: 3 • 4, a • b, 2x • (y + 1).
_FACTOR_BEFORE = re.compile(r"(?:[\d)²³]|(?<![^\W\d])[^\W\d])\s*$")
_FACTOR_AFTER = re.compile(r"\s*(?:[-−(√]*\d|[(√]|[^\W\d](?![^\W\d]|\s+[^\W\d]{2}))")
_CONTEXT, _LONGEST_ASIDE = 12, 200


def item_starts(line: str, function_words: frozenset[str]) -> list[int]:
    """Where each item's bullet or label is. Empty unless the line clearly holds a list."""
    return _bullets(line) or _labels(line, function_words)


def _bullets(line: str) -> list[int]:
    starts = [one.start() for one in _BULLET.finditer(line) if not _multiplies(line, one.start())]
    if not starts:
        return []
    items = _items(line, starts)
    if _opens(line, starts[0]):
        # In "• work = force • distance", the second dot goes on with the equation.
        later = zip(starts[1:], pairwise(items), strict=True)
        return [starts[0], *(at for at, (a, b) in later if "=" not in a or _is_clause(b))]
    is_list = len(items) > 1 and all(len(_WORD.findall(item)) > 1 for item in items)
    return starts if is_list and "=" not in line else []


def _multiplies(line: str, place: int) -> bool:
    before = line[max(0, place - _CONTEXT) : place]
    return bool(_FACTOR_BEFORE.search(before) and _FACTOR_AFTER.match(line, place + 1))


def _is_clause(item: str) -> bool:
    return "=" in item or len(_WORD.findall(item)) > 2


def _labels(line: str, function_words: frozenset[str]) -> list[int]:
    """Labels of one style that count up from 1 or a."""
    runs: list[list[re.Match[str]]] = []
    for label in _LABEL.finditer(line):
        if runs and _follows(line, runs[-1][-1], label):
            runs[-1].append(label)
        elif label[2] in ("1", "a", "A"):
            runs.append([label])
    starts = []
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        ends = [*(one.start() for one in run[1:]), following[0].start() if following else len(line)]
        items = [line[label.end() : end] for label, end in zip(run, ends, strict=True)]
        # Not "a) and b) are right".
        says_something = all({*_WORD.findall(item.lower())} - function_words for item in items)
        if says_something and _is_clear(line, run):
            starts += [label.start() for label in run]
    return starts


def _follows(line: str, last: re.Match[str], label: re.Match[str]) -> bool:
    following = str(int(last[2]) + 1) if last[2].isdigit() else chr(ord(last[2]) + 1)
    if label.groups() != (last[1], following, last[3]):
        return False
    # Not the end of "(see page 2)".
    between = max(last.end(), label.start() - _LONGEST_ASIDE), label.start()
    return line.count("(", *between) <= line.count(")", *between)


def _is_clear(line: str, run: list[re.Match[str]]) -> bool:
    """Prose has "because (1) it is cheap and (2) it is clean", and a sentence may end in "2."."""
    first, opens = run[0], _opens(line, run[0].start())
    if first[3] == ".":
        return opens and len(run) > 2
    before = line[max(0, first.start() - _LONGEST_ASIDE) : first.start()]
    is_in_brackets = before.rfind("(") > before.rfind(")")
    return len(run) > 1 if opens else len(run) > 2 and not first[1] and not is_in_brackets


def _opens(line: str, place: int) -> bool:
    return line[max(0, place - _CONTEXT) : place].rstrip()[-1:] in ("", ":", ".", "!", "?")


def _items(line: str, starts: list[int]) -> list[str]:
    return [line[start:end] for start, end in pairwise([*starts, len(line)])]
