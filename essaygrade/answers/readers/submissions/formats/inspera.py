"""Inspera's JSON export of candidates' responses.

Source: "Submissions API data model" in Inspera's knowledge base, and a public export of 2018.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from typing import Any

from django.utils.translation import gettext as _

from essaygrade.answers.points import parse_points
from essaygrade.answers.readers.decoding import lost_letters, read_text
from essaygrade.answers.readers.documents import is_handed_in, typed_text_with
from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import MAX_ANSWERS, MAX_CELLS, MAX_FILE_BYTES
from essaygrade.answers.readers.questions import stable_key
from essaygrade.answers.readers.submissions.handed_in import HandedIn, Sorting, asked
from essaygrade.answers.readers.text import clean
from essaygrade.answers.records import StudentRecord
from essaygrade.core.wording import first_few

_EDITED = re.compile(r"<(?:p|div|span|h\d|ul|ol|table|figure|pre|blockquote|img|br)[\s>/]")
_PARAGRAPH = re.compile(r"<(?:p|li|td)[\s>]")
_PICKED = re.compile(r"(?:simple|inline|hotspot|simpleAssociable)Choice_\w+")
_CHOICE_TYPE = re.compile(r"choice|multiple|true|match|hotspot|gap|drag|pairing", re.IGNORECASE)
_UPLOAD = re.compile(r"upload|file|attachment|audio|drawing|sketch", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://\S*(?:inspera|amazonaws)\S*")
_LONGEST_FILE_NAME = 4
"""In words."""


@dataclass(frozen=True)
class _Reply:
    """One candidate's entry for one question."""

    candidate: str
    place: str
    sitting: int
    key: str
    number: str
    title: str
    max_points: Decimal | None
    responses: list[str]
    has_file: bool
    is_picked: bool
    is_scored: bool
    is_marked: bool


def sort(entries: Sequence[Entry]) -> Sorting | None:
    sorting = Sorting(_("Inspera's responses"), [], has_attempts=True)
    replies: list[_Reply] = []
    for entry in entries:
        text, decoding = "", None
        if entry.path.suffix.lower() == ".json" and entry.size <= MAX_FILE_BYTES:
            # A student's damaged file must not stop the others'.
            with suppress(UnreadableFile):
                text, decoding = read_text(entry.read(), entry.encoding)
        if '"ext_inspera_candidates"' not in text:
            sorting.strays.append(entry)
            continue
        sorting.decodings.append(decoding)
        replies += _read(text, entry.path.name, len(replies), sorting.warnings)
        if len(replies) > MAX_ANSWERS:
            raise _too_much(entry.path.name)
    if len(sorting.strays) == len(entries):
        return None
    by_question = defaultdict(list)
    for reply in _without_copies(replies):
        by_question[reply.key].append(reply)
    numbers = Counter(given[0].number for given in by_question.values())
    for place, given in enumerate(by_question.values(), 1):
        number = given[0].number if max(numbers.values()) == 1 and given[0].number else place
        sorting.students += _handed_in(given, f"Q{number}", any(sorting.decodings))
    return sorting


def _without_copies(replies: Sequence[_Reply]) -> list[_Reply]:
    """A candidate who is in two exports with the same responses sat once."""
    sittings: dict[object, list[_Reply]] = {}
    for _sitting, group in groupby(replies, lambda one: one.sitting):
        theirs = list(group)
        given = frozenset((one.candidate, one.key, *one.responses) for one in theirs)
        sittings.setdefault(given, theirs)
    return [reply for theirs in sittings.values() for reply in theirs]


def _read(text: str, name: str, first_sitting: int, warnings: list[str]) -> list[_Reply]:
    # Parsed, an empty list is many times its size.
    if text.count("{") + text.count("[") + text.count(",") > MAX_CELLS:
        raise _too_much(name)
    replies: list[_Reply] = []
    absent = []
    try:
        for candidate in _get(json.loads(text), "candidates"):
            result = candidate.get("result", candidate)
            theirs = list(_replies(result, name, first_sitting + len(replies)))
            is_empty = not any(one.responses or one.has_file for one in theirs)
            if not theirs or (is_empty and _get(result, "attendance") is False):
                absent.append(_string(_get(result, "candidateId")))
            else:
                replies += theirs
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise UnreadableFile(
            _("%(file_name)s is damaged or cut short, or not as Inspera exports it.")
            % {"file_name": name}
        ) from error
    if absent:
        warnings.append(
            _("Left out, for not sitting the test: %(candidates)s.")
            % {"candidates": first_few(absent)}
        )
    return replies


def _replies(result: Any, file_name: str, sitting: int) -> Iterator[_Reply]:
    candidate = _string(_get(result, "candidateId"))
    if not candidate:
        raise ValueError("a candidate has no number")
    seen: Counter[str] = Counter()
    for question in _get(result, "questions") or ():
        number, title, kind, item, slot = (
            _string(_get(question, name))
            for name in (
                "questionNumber",
                "questionTitle",
                "question_type",
                "questionContentItemId",
                "questionId",
            )
        )
        key = item or slot or f"{number} {title}"
        seen[key] += 1
        parts = _get(question, "candidateResponses") or []
        responses = list(filter(None, (_string(_get(part, "response")) for part in parts)))
        fields = (name for part in (question, *parts) for name, value in part.items() if value)
        yield _Reply(
            candidate,
            f"{file_name} ({candidate})",
            sitting,
            stable_key(key if seen[key] == 1 else f"{key} ({seen[key]})"),
            number,
            title,
            _points(_get(question, "maxQuestionScore")),
            responses,
            has_file=any(map(_UPLOAD.search, (kind, *fields))) or any(map(_is_file, responses)),
            is_picked=bool(_CHOICE_TYPE.search(kind))
            or any(map(_PICKED.fullmatch, responses))
            or any(_get(part, "interactionAlternative") for part in parts),
            # An essay has an automatic score too, of 0.
            is_scored=bool(_points(_get(question, "autoScore"))),
            is_marked=bool(_get(question, "manualScores")),
        )


def _handed_in(given: Sequence[_Reply], label: str, is_guessed: bool) -> Iterator[HandedIn]:
    responses = [one for reply in given for one in reply.responses]
    is_marked = 2 * sum(reply.is_marked for reply in given) >= len(given)
    is_choice = not is_marked and any(reply.is_picked or reply.is_scored for reply in given)
    # The code editor and the plain text box give text as it was typed, which may have tags in it.
    is_html = 2 * sum(bool(_EDITED.match(one)) for one in responses) >= len(responses)
    is_html = is_html and any(map(_PARAGRAPH.search, responses))
    first = given[0]
    question = asked(first.key, label, first.title, first.max_points, is_choice=is_choice)
    for reply in given:
        work = HandedIn(
            StudentRecord(reply.candidate), reply.place, question, attempt=reply.sitting
        )
        for response in (one for one in reply.responses if not _ADDRESS.fullmatch(one)):
            if is_html and (_EDITED.match(response) or "</" in response):
                work.add_html(response)
            else:
                work.typed = f"{work.typed}\n\n{response}".strip()
        if reply.has_file:
            problem = _("An uploaded file is not in the export. See it in Inspera.")
            work.documents.append(typed_text_with(problem))
        if is_guessed and (problem := lost_letters(work.typed)):
            work.documents.append(typed_text_with(problem))
        yield work


def _is_file(response: str) -> bool:
    is_named = is_handed_in(response) or response.lower().endswith((".zip", ".xlsx"))
    return bool(_ADDRESS.fullmatch(response)) or (
        is_named and len(response.split()) <= _LONGEST_FILE_NAME
    )


def _get(fields: Any, name: str) -> Any:
    return fields.get(f"ext_inspera_{name}")


def _string(value: object) -> str:
    """JSON can hold half a character, which nothing could store."""
    return "" if value is None else clean(str(value).encode(errors="replace").decode())


def _points(value: Any) -> Decimal | None:
    with suppress(ValueError, TypeError, OverflowError):
        return abs(parse_points(f"{float(value):.2f}"))
    return None


def _too_much(file_name: str) -> UnreadableFile:
    return UnreadableFile(
        _("%(file_name)s holds too much. Export fewer candidates at a time.")
        % {"file_name": file_name}
    )
