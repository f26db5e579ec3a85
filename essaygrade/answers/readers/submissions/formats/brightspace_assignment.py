"""Brightspace's download of an assignment: each submission's files, and index.html.

Source: open scripts that unpack or imitate it, such as github.com/squell/bb-scripts.
A student has one grade, so their submissions are one piece of work and not attempts.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from html import unescape
from itertools import groupby, islice
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from essaygrade.answers.readers.documents import page_source
from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.submissions.comments import add_comments
from essaygrade.answers.readers.submissions.handed_in import (
    Attachment,
    HandedIn,
    Sorting,
    read_together,
)
from essaygrade.answers.readers.tables.common.moodle import parse_time
from essaygrade.answers.records import DocumentRecord, StudentRecord
from essaygrade.courses.names import spellings

# "<user>-<assignment> - <name> - <time>", then " - " or "/" and the file's name.
_OWNER = r"(?:^|/)(?P<user>\d+)-\d+ - (?P<name>[^/]{1,200}?)"
_DATED = re.compile(
    rf"{_OWNER} ?- (?P<time>(?:(?! - )[^/]){{0,30}}20\d\d(?:(?! - )[^/]){{1,30}}?)"
    r"(?: - |/|(?=\.html?$))(?P<file>.+)"
)
_UNDATED = re.compile(rf"{_OWNER}(?P<time>)(?: - |/)(?P<file>.+)")
_CLOCK = re.compile(r"\s(\d\d?)[ .:h_]?(\d\d)(?:\d\d)?\s?([ap])?\.?\s?(?:m\.?)?$")
_MONTHS = {"mrt": "mar", "mei": "may", "fev": "feb", "set": "sep", "out": "oct"}
_GROUP = re.compile(r"\b(?:group|team|groep|groupe|équipe|grupo|gruppe|grupp|ryhmä)\b", re.I)
_INDEX_NAME = re.compile(r"<tr bgcolor=\"?#AAAAAA\"?>(?:\s*<[^<>]*>)*([^<]*)", re.IGNORECASE)
_INDEX_TIME = re.compile(r"</td>\s*<td valign=\"?top\"?>\s*<b>[^<]*:\s*</b>", re.IGNORECASE)
_INDEX_COMMENT = re.compile(r"<p\b[^<>]*>\s*<b>[^<]*:\s*</b>\s*(?:<br ?/?>)?", re.IGNORECASE)
_VERSION = re.compile(
    r"\(\d+\)|\b(?:v(?:ersion)? ?\d+|final|draft|revised|new|old|copy|updated|corrected|fixed"
    r"|resubmission)\b"
)


@dataclass(frozen=True)
class _File:
    entry: Entry
    user: str
    names: list[str]
    """A group's comes before that of the member who handed in."""
    time: str
    name: str


def sort(entries: Sequence[Entry]) -> Sorting | None:
    index = next((one for one in entries if one.path.name == "index.html" and not _file(one)), None)
    parsed = [(_file(entry), entry) for entry in entries if entry is not index]
    files = [file for file, _entry in parsed if file]
    if 2 * len(files) < len(parsed):
        return None
    page = Attachment(index, "index.html").read() if index else None
    listed = _listed(page_source(page)) if page else []
    is_dated = any(file.time for file in files)
    if not (is_dated or (files and index) or any(comments for _name, comments in listed)):
        return None
    strays = [entry for file, entry in parsed if not file]
    sorting = Sorting(_("Brightspace's submissions"), [], strays)
    sorting.decodings.append(page.decoding if page else None)
    if page and not listed:
        sorting.warnings.append(_("index.html is left out, with any comments that are in it."))
    owned = _by_owner(files, {name for name, _comments in listed})
    attachments = [Attachment(f.entry, f.name, f.names) for some in owned.values() for f in some]
    documents = iter(read_together(attachments))
    for student, theirs in owned.items():
        read = list(zip(theirs, islice(documents, len(theirs)), strict=True))
        work = HandedIn(student, str(theirs[0].entry.path))
        work.documents = _latest(student, read, sorting.warnings)
        sorting.students.append(work)
    _add_index(sorting, listed)
    return sorting


def _file(entry: Entry) -> _File | None:
    path = str(entry.path)
    if not (found := _DATED.search(path) or _UNDATED.search(path)):
        return None
    name = found["file"].rpartition("/")[2]
    name = "Text.html" if name.startswith(".") else name
    return _File(entry, found["user"], found["name"].split(" - "), found["time"], name)


def _by_owner(files: Sequence[_File], listed: set[str]) -> dict[StudentRecord, list[_File]]:
    members = defaultdict(set)
    for file in files:
        members[file.user].add(file.names[-1])
    students: dict[str, StudentRecord] = {}
    owned = defaultdict(list)
    for file in files:
        first, *others = file.names
        if others and (first in listed or _GROUP.search(first) or len(members[file.user]) > 1):
            student = StudentRecord(" - ".join(file.names[:-1]))
        else:
            student = StudentRecord(file.user, " ".join(file.names))
        owned[students.setdefault(student.key, student)].append(file)
    return owned


def _latest(
    student: StudentRecord, files: Sequence[tuple[_File, DocumentRecord]], warnings: list[str]
) -> list[DocumentRecord]:
    """The files of all the student's submissions, less those that a later one replaces."""
    times = {file.time: _parse(file.time) for file, _document in files}
    if len(times) > 1 and None in times.values():
        problem = _("It is not known which of the student's submissions is the last.")
        return [_flagged(document, problem) for _file, document in files]
    ordered = sorted(files, key=lambda pair: times[pair[0].time] or datetime.min)
    kept: list[tuple[_File, DocumentRecord]] = []
    for _time, group in groupby(ordered, lambda pair: pair[0].time):
        later, earlier = list(group), []
        for file, old in kept:
            if any(_replaces(new, old) for _file, new in later):
                warning = _("%(student)s: %(file)s of %(time)s is left out for a later version.")
            else:
                warning = _("%(student)s: %(file)s of %(time)s is joined to a later submission.")
                earlier.append((file, old))
            who = student.name or student.key
            warning %= {"student": who, "file": file.name, "time": file.time}
            warnings += [] if warning in warnings else [warning]
        kept = earlier + [
            (file, _doubted(new, [old for _f, old in earlier])) for file, new in later
        ]
    return [document for _file, document in kept]


def _replaces(new: DocumentRecord, old: DocumentRecord) -> bool:
    """Whether it has the same name but for a version's marks, or much of the same wording."""
    if _subject(new.name) == _subject(old.name):
        return True
    before, after = _phrases(old.text), _phrases(new.text)
    return 2 * len(before & after) >= len(before) > 0


def _doubted(new: DocumentRecord, earlier: Sequence[DocumentRecord]) -> DocumentRecord:
    """A short addition is an appendix, but a long one may be the essay written anew."""
    longest = max((len(one.text) for one in earlier), default=0)
    if not longest or 2 * len(new.text) < longest:
        return new
    return _flagged(new, _("It was handed in later, and may be meant to replace an earlier file."))


def _flagged(document: DocumentRecord, problem: str) -> DocumentRecord:
    return replace(document, problem=f"{document.problem} {problem}".strip())


def _subject(file_name: str) -> str:
    path = PurePosixPath(file_name.casefold())
    # A text submission is a page, named anew each time.
    if path.suffix == ".html":
        return path.suffix
    return "".join(filter(str.isalnum, _VERSION.sub("", path.stem.replace("_", " "))))


def _phrases(text: str) -> set[tuple[str, str]]:
    words = re.findall(r"\w+", text.casefold())
    return set(zip(words, words[1:], strict=False))


def _parse(time: str) -> datetime | None:
    """A time such as "Mar 4, 2026 915 AM", "4 maart 2026 0915" or "2026-03-04 0915"."""
    time = " ".join(time.casefold().split())
    if not (clock := _CLOCK.search(time)):
        return None
    date, (hour, minute, half) = time[: clock.start()], clock.groups("")
    words = [word for word in re.findall(r"[^\W\d_]+", date) if len(word) > 2]
    numbers = sorted(re.findall(r"\d+", date), key=len)
    if words and len(numbers) == 2:
        month = _MONTHS.get(words[-1][:3], words[-1])
        return parse_time(
            f"{numbers[0]} {month} {numbers[1]} {hour}:{minute} {half and half + 'm'}"
        )
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    return parse_time(f"{date} {hours:02}:{minute}")


def _listed(index: str) -> list[tuple[str, list[str]]]:
    """Each name in the index, with the comments under it from the newest."""
    _top, *parts = _INDEX_NAME.split(index)
    listed = []
    for name, rows in zip(parts[::2], parts[1::2], strict=True):
        cells = (_INDEX_COMMENT.split(row, maxsplit=1) for row in _INDEX_TIME.split(rows)[:-1])
        comments = dict.fromkeys(cell[1].strip() for cell in cells if len(cell) > 1)
        listed.append((unescape(name).strip(), [f"<div>{one}</div>" for one in comments if one]))
    return listed


def _add_index(sorting: Sorting, listed: Sequence[tuple[str, list[str]]]) -> None:
    known = defaultdict(list)
    for work in sorting.students:
        for spelling in spellings(work.student.name or work.student.key):
            known[spelling].append(work)
    names = [name for name, _comments in listed]
    # If files are of someone whom the index calls otherwise, a new name may be that student's.
    has_everyone = len(sorting.students) <= sum(
        not known.keys().isdisjoint(spellings(n)) for n in names
    )
    commented, unplaced = [], []
    for name, comments in (pair for pair in listed if pair[1]):
        owners = {work.student.key: work for one in spellings(name) for work in known.get(one, ())}
        if len(owners) > 1 or names.count(name) > 1 or not (owners or has_everyone):
            unplaced.append(name)
        elif owners:
            commented.append((owners.popitem()[1], "".join(reversed(comments))))
        else:
            work = HandedIn(StudentRecord(name, " ".join(reversed(name.split(", ")))), "index.html")
            work.add_html(comments[0])
            sorting.students.append(work)
            if len(comments) > 1:
                warning = _("%(student)s: earlier text is left out for a later version.")
                sorting.warnings.append(warning % {"student": work.student.name})
    sorting.warnings += add_comments(commented)
    if unplaced:
        warning = _("Text in index.html is left out, as it is unclear whose it is: %(names)s.")
        sorting.warnings.append(warning % {"names": "; ".join(unplaced)})
