"""Blackboard's download of an assignment: for each attempt a receipt, and the files beside it.

Source: the English receipts that open parsers, such as the Go package parselearn, quote.
"""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from bs4 import BeautifulSoup
from django.utils.translation import gettext as _

from essaygrade.answers.readers.decoding import lost_letters, read_text
from essaygrade.answers.readers.documents import typed_text_with
from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.questions import stable_key
from essaygrade.answers.readers.submissions.comments import add_comments, add_field
from essaygrade.answers.readers.submissions.handed_in import (
    Attachment,
    HandedIn,
    Sorting,
    asked,
    require_one_assignment,
)
from essaygrade.answers.readers.text import clean
from essaygrade.answers.records import DocumentRecord, StudentRecord
from essaygrade.courses.names import words_of

# "<assignment>_<user name>_attempt_<time>", with "attempt" in the instructor's language.
_NAME = re.compile(
    r"(?P<stem>(?P<prefix>.+?)_(?P<word>[^\W\d_][^_]*)_(?P<time>\d{4}(?:-\d\d){5}))"
    r"(?:\.txt|_(?P<file>.+))"
)
_HEADING = re.compile(r"\n\n([^\s<:：][^\n<:：]{0,40}[:：]) *(?=\n|\Z)")
_ENGLISH_HEADING = re.compile(r"\n(Submission Field:|Comments:|Files:) *(?=\n|\Z)")
_VALUE = re.compile(r"^[^\n:：]{1,60}[:：] *(.*)", re.MULTILINE)
_USER = re.compile(r"(?P<name>.*)[(（](?P<user>[^()]+)[)）]")
_NOTHING = re.compile(r"There (?:is no student submission text|are no student comments)[ a-z]*\.?")
_NOBODY = re.compile(r"(?:an[oó]n[iy]m\D*)?", re.IGNORECASE)


@dataclass
class _Receipt:
    header: list[str] = field(default_factory=list)
    """The values of its first lines: the student, the assignment, the time and the mark."""
    typed: str = ""
    comment: str = ""
    originals: dict[str, str] = field(default_factory=dict)
    """The student's name for each file in the download."""
    is_english: bool = True


@dataclass
class _Attempt:
    name: re.Match[str]
    files: list[tuple[Entry, str]] = field(default_factory=list)
    document: DocumentRecord | None = None
    receipt: _Receipt = field(default_factory=_Receipt)


def sort(entries: Sequence[Entry]) -> Sorting | None:
    parsed = [(_NAME.fullmatch(entry.path.name), entry) for entry in entries]
    ours = [(found, entry) for found, entry in parsed if found]
    by_stem: dict[str, _Attempt] = {}
    for found, entry in ours:
        attempt = by_stem.setdefault(found["stem"], _Attempt(found))
        if found["file"]:
            attempt.files.append((entry, found["file"]))
        else:
            attempt.document = Attachment(entry, entry.path.name).read()
            attempt.receipt = _receipt(attempt.document)
    attempts = list(by_stem.values())
    is_named = 2 * len(ours) > len(entries) and any(
        found["word"] == "attempt" for found, _e in ours
    )
    if not (is_named or any(_title(one) or _student(one, "").name for one in attempts)):
        return None
    warnings = _clear_translated_blanks(attempts)
    common = os.path.commonprefix([one.name["prefix"] for one in attempts]).rpartition("_")[0]
    titles = {title for one in attempts if (title := _title(one))}
    works = [_handed_in(one, titles, common) for one in attempts]
    require_one_assignment((work.student, work.question.key) for work in works)
    pairs = zip(works, attempts, strict=True)
    warnings += add_comments([(work, one.receipt.comment) for work, one in pairs])
    return Sorting(
        _("Blackboard's submissions"),
        works,
        [entry for found, entry in parsed if not found],
        warnings,
        has_attempts=True,
        decodings=[one.document.decoding for one in attempts if one.document],
    )


def _receipt(document: DocumentRecord) -> _Receipt:
    encoding = document.decoding.encoding if document.decoding else ""
    text = clean(read_text(document.content, encoding)[0])
    is_english = "\nSubmission Field:" in text
    marks = list((_ENGLISH_HEADING if is_english else _HEADING).finditer(text))
    header = _VALUE.findall(text[: marks[0].start()]) if marks else []
    if len(header) < 2 or (len(marks) < 2 and not is_english):
        return _Receipt()
    # The student's text may have such headings too, so the later two are found from the end.
    first, *rest = marks
    files = rest.pop() if rest and (not is_english or rest[-1][1] == "Files:") else None
    comments = next((one for one in rest[::-1] if not is_english or one[1] == "Comments:"), None)
    end = files.start() if files else len(text)
    typed = text[first.end() : comments.start() if comments else end].strip()
    comment = text[comments.end() : end].strip() if comments else ""
    names = [one.strip() for one in _VALUE.findall(text[files.end() :])] if files else []
    return _Receipt(
        [value.strip() for value in header],
        "" if _NOTHING.fullmatch(typed) else typed,
        "" if _NOTHING.fullmatch(comment) else comment,
        dict(zip(names[1::2], names[::2], strict=False)),
        is_english,
    )


def _clear_translated_blanks(attempts: Sequence[_Attempt]) -> list[str]:
    """Blackboard fills an empty field with a sentence, which is known by being the usual one."""
    receipts = [one.receipt for one in attempts if not one.receipt.is_english]
    has_editor = any("</p>" in one.typed for one in receipts)
    no_text = _usual([one.typed for one in receipts if one.originals or has_editor])
    no_comment = _usual([one.comment for one in receipts])
    for one in receipts:
        one.typed = "" if one.typed == no_text else one.typed
        one.comment = "" if one.comment == no_comment else one.comment
    warning = _("“%(sentence)s” is taken for Blackboard's words for an empty field, and left out.")
    return [warning % {"sentence": one} for one in (no_text, no_comment) if one]


def _usual(fields: Sequence[str]) -> str:
    lines = Counter(one for one in fields if re.fullmatch(r"[^<\n]{8,150}", one))
    return next((one for one, n in lines.most_common(1) if n > 1 or len(lines) == 1), "")


def _title(attempt: _Attempt) -> str:
    """The assignment's name as the file's has it, which lacks signs such as a colon."""
    prefix = attempt.name["prefix"]
    named = {_letters(one) for one in attempt.receipt.header[1:]} - {""}
    starts = (prefix[: cut.start()] for cut in re.finditer("_|$", prefix))
    return next((one for one in starts if _letters(one) in named), "")


def _letters(name: str) -> str:
    return "".join(words_of(name))


def _student(attempt: _Attempt, title: str) -> StudentRecord:
    """Both the title and a user name may have underscores. A group or an alias is only a key."""
    prefix = attempt.name["prefix"]
    owner = prefix[len(title) + 1 :] if title else prefix
    for value in attempt.receipt.header[:1]:
        found = _USER.fullmatch(value)
        if found and (
            prefix.endswith(f"_{found['user']}") or _letters(owner) == _letters(found["user"])
        ):
            return StudentRecord(found["user"], found["name"].strip())
    if _NOBODY.fullmatch(owner):
        return StudentRecord(f"{owner} {attempt.name['time']}".strip())
    return StudentRecord(owner)


def _handed_in(attempt: _Attempt, titles: set[str], common: str) -> HandedIn:
    receipt, document, prefix = attempt.receipt, attempt.document, f"{attempt.name['prefix']}_"
    title = _title(attempt) or max(
        (one for one in titles if prefix.startswith(f"{one}_")), key=len, default=common
    )
    student = _student(attempt, title)
    order = int(attempt.name["time"].replace("-", ""))
    work = HandedIn(student, attempt.name["stem"], attempt=order)
    if len(titles) > 1 and title:
        work.question = asked(stable_key(title), title)
    for entry, name in attempt.files:
        original = receipt.originals.get(entry.path.name, name)
        work.attachments.append(Attachment(entry, original, [student.name]))
    typed, linked = _without_file_links(receipt.typed)
    add_field(work, typed)
    if max(len(receipt.originals), linked) > len(attempt.files):
        problem = _("A file that was handed in is not in the download. See it in the LMS.")
        work.documents.append(typed_text_with(problem))
    if document and not receipt.header:
        problem = document.problem or _("It is not laid out as Blackboard's receipts are.")
        work.documents.append(DocumentRecord("Receipt.txt", document.content, problem=problem))
    elif document and document.decoding and (problem := lost_letters(work.typed)):
        work.documents.append(typed_text_with(problem))
    return work


def _without_file_links(typed: str) -> tuple[str, int]:
    """Ultra's editor holds a link to each attached file. Gives their number too."""
    if "data-bbfile" not in typed:
        return typed, 0
    page = BeautifulSoup(typed, "html.parser")
    links = [link.extract() for link in page.select("a[data-bbfile]")]
    return f"<div>{page}</div>", len(links)
