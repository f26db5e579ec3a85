"""Finding the multiple-choice questions in a Responses report.

Moodle writes one as "Stem: choice; choice", with the choices in the order that the student saw.
Taken as they stand, the orders would be as many questions.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

_MATCHING = re.compile(r"(.+?)(?: \{.*\}|; \[\[1\]\]) -> \{.*\}")
# Looking for the choices takes time that grows with the square of a text's length.
_LONGEST_QUESTION = 10_000
_TRUE_OR_FALSE = {"true", "false", "tosi", "epätosi", "wahr", "falsch", "sant", "falskt"}


def choice_questions(replies: Mapping[str, set[str]]) -> dict[str, str]:
    """A name for each such text, given the responses and right answers to every text."""
    orders = defaultdict(list)
    for text in replies:
        orders[tuple(sorted(re.findall(r"[^\s;:{}]+", text)))].append(text)
    found = []
    for texts in orders.values():
        given = {_flat(reply) for text in texts for reply in replies[text]}
        if stem := _stem([_flat(text) for text in texts], given):
            found.append((stem, texts))
    # "Which is true?" may be several questions, which only their choices tell apart.
    stems = Counter(stem for stem, _ in found)
    return {
        text: stem if stems[stem] == 1 else _with_sorted_choices(stem, _flat(text))
        for stem, texts in found
        for text in texts
    }


def _stem(texts: list[str], given: set[str]) -> str:
    text = texts[0]
    if len(text) > _LONGEST_QUESTION:
        return ""
    if text.endswith("}") and (matching := _MATCHING.fullmatch(text)):
        return matching[1]
    if given and {reply.casefold() for reply in given} <= _TRUE_OR_FALSE:
        return text
    picked = {choice for reply in given for choice in reply.split("; ")}
    for colon in reversed(list(re.finditer(": ", text))):
        stem, choices = text[: colon.start()], text[colon.end() :].split("; ")
        is_shared = all(other.startswith(stem) for other in texts)
        is_telling = picked or len(set(texts)) > 1
        if len(choices) > 1 and is_shared and is_telling and picked <= set(choices):
            return stem
    return ""


def _with_sorted_choices(stem: str, text: str) -> str:
    choices = re.split(r"; |\} -> \{", text[len(stem) :].strip(":; {}"))
    return f"{stem}: {'; '.join(sorted(choices))}"


def _flat(text: str) -> str:
    return re.sub(r" ([:;])", r"\1", " ".join(text.split()))
