"""Brightspace's download of an assignment: each submission's files, and index.html.

Source: open scripts that unpack or imitate it, such as github.com/squell/bb-scripts.
A student has one grade, so their submissions are one piece of work and not attempts.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from bs4 import BeautifulSoup, Tag
from django.utils.translation import gettext as _

from essaygrade.answers.readers.documents import page_source
from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.submissions.comments import add_comments
from essaygrade.answers.readers.submissions.drafts import Joined, joined
from essaygrade.answers.readers.submissions.handed_in import (
    Attachment,
    HandedIn,
    Sorting,
    read_together,
    require_one_assignment,
)
from essaygrade.answers.readers.tables.common.moodle import parse_time
from essaygrade.answers.records import DocumentRecord, StudentRecord
from essaygrade.core.wording import first_few
from essaygrade.courses.names import spellings

# "<user>-<assignment> - <name> - <time>", then " - " or "/" and the file's name.
_OWNER = r"(?:^|/)(?P<user>\d+)-(?P<assignment>\d+) - (?P<name>[^/]{1,200}?)"
_DATED = re.compile(
    rf"{_OWNER} ?- (?P<time>(?:(?! - )[^/]){{0,30}}20\d\d(?:(?! - )[^/]){{1,30}}?)"
    r"(?: - |/|(?=\.html?$))(?P<file>.+)"
)
_UNDATED = re.compile(rf"{_OWNER}(?P<time>)(?: - |/)(?P<file>.+)")
# A teacher's folder, such as "2025-26 - History - Spring 2026 essays", has no time of day.
_TIME_OF_DAY = re.compile(r"20\d\d\D.*?(?:\d{3}|\d(?: h |[ .:h_])\d\d)")
_CLOCK = re.compile(r"\s(\d\d?)(?: h |[ .:h_])?(\d\d)(?:\d\d)?\s?([ap])?\.?\s?(?:m\.?)?$")
_MONTHS = {"mrt": "mar", "mei": "may", "fev": "feb", "set": "sep", "out": "oct"}
_GROUP = re.compile(r"\b(?:group|team|groep|groupe|équipe|grupo|gruppe|grupp|ryhmä)\b", re.I)

_Listed = list[tuple[str, list[str]]]
"""Each name in the index, with the comments under it from the newest."""


@dataclass(frozen=True)
class _File:
    entry: Entry
    user: str
    assignment: str
    names: list[str]
    """A group's comes before that of the member who handed in."""
    time: str
    name: str


def sort(entries: Sequence[Entry]) -> Sorting | None:
    files = _files(entries, _DATED) or _files(entries, _UNDATED)
    taken = {file.entry for file in files}
    indexes = [one for one in entries if one.path.name == "index.html" and one not in taken]
    strays = [one for one in entries if one not in taken and one.path.name != "index.html"]
    pages = [Attachment(index, "index.html").read() for index in indexes]
    lists = [_listed(page_source(page)) for page in pages]
    listed = _merged(lists)
    is_named = len(files) > len(strays) and bool(files[0].time)
    if not (is_named or (files and listed) or any(comments for _name, comments in listed)):
        return None
    sorting = Sorting(_("Brightspace's submissions"), [], strays)
    sorting.decodings += (page.decoding for page in pages)
    if not all(lists):
        sorting.warnings.append(_("index.html is left out, with any comments that are in it."))
    owned = _by_owner(files, {name for name, _comments in listed})
    require_one_assignment((who, f.assignment) for who, theirs in owned.items() for f in theirs)
    attachments = [Attachment(f.entry, f.name, f.names) for some in owned.values() for f in some]
    documents = iter(read_together(attachments))
    revised, added_to = [], []
    for student, theirs in owned.items():
        whole = _in_order(theirs, list(islice(documents, len(theirs))))
        place = str(theirs[0].entry.path)
        sorting.students.append(HandedIn(student, place, documents=whole.current + whole.drafts))
        revised += [student.name or student.key] if whole.drafts else []
        added_to += [student.name or student.key] if whole.has_additions else []
    revised += _add_index(sorting, listed)
    if revised:
        warning = _(
            "The latest version counts, and the earlier is kept beside it, for: %(students)s."
        )
        sorting.warnings.append(warning % {"students": first_few(revised)})
    if added_to:
        warning = _("Files of several submissions are joined into one answer for: %(students)s.")
        sorting.warnings.append(warning % {"students": first_few(added_to)})
    return sorting


def _files(entries: Sequence[Entry], pattern: re.Pattern[str]) -> list[_File]:
    files = []
    for entry in entries:
        found = pattern.search(str(entry.path))
        if found and (not found["time"] or _TIME_OF_DAY.search(found["time"])):
            name = found["file"].rpartition("/")[2]
            name = "Text.html" if name.startswith(".") else name
            user, assignment, names, time = found.group("user", "assignment", "name", "time")
            files.append(_File(entry, user, assignment, names.split(" - "), time, name))
    return files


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


def _in_order(files: Sequence[_File], documents: Sequence[DocumentRecord]) -> Joined:
    by_time = defaultdict(list)
    for file, document in zip(files, documents, strict=True):
        by_time[file.time].append(document)
    if len(by_time) > 1 and not all(map(_parse, by_time)):
        problem = _("It is not known which of the student's submissions is the last.")
        return Joined([document.flagged(problem) for document in documents])
    return joined(sorted(by_time.items(), key=lambda pair: _parse(pair[0]) or datetime.min))


def _parse(time: str) -> datetime | None:
    """A time such as "Mar 4, 2026 915 AM", "4 maart 2026 0915" or "2026-03-04 0915"."""
    time = " ".join(time.casefold().split())
    if not (clock := _CLOCK.search(time)):
        return None
    date, (hour, minute, half) = time[: clock.start()], clock.groups("")
    words = [word for word in re.findall(r"[^\W\d_]+", date) if len(word) > 2]
    numbers = re.findall(r"\d+", date)
    if words and len(numbers) == 2:
        numbers.sort(key=len)
        month = _MONTHS.get(words[-1][:3], words[-1])
        return parse_time(
            f"{numbers[0]} {month} {numbers[1]} {hour}:{minute} {half and half + 'm'}"
        )
    # With the year last, only full stops say that the day comes first.
    if re.fullmatch(r"\d\d?\. ?\d\d?\. ?\d{4}", date):
        numbers.reverse()
    day = "-".join(number.zfill(2) for number in numbers)
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    return None if words else parse_time(f"{day} {hours:02}:{minute}")


def _listed(index: str) -> _Listed:
    listed: _Listed = []
    row = BeautifulSoup(index, "html.parser").find("tr")
    while isinstance(row, Tag):
        if str(row.get("bgcolor")).upper() == "#AAAAAA":
            listed.append((next(row.stripped_strings, ""), []))
        elif listed and (comment := _take_comment(row)) and comment not in listed[-1][1]:
            listed[-1][1].append(comment)
        row = row.find_next("tr")
    return listed


def _take_comment(row: Tag) -> str:
    """It is taken out of the page, so that a table in it is not read as the index's."""
    cells = row.find_all("td", recursive=False)
    label = cells[0].select_one("p > b:first-child") if len(cells) == 2 else None
    if not (label and label.parent and label.get_text().strip().endswith((":", "："))):
        return ""
    parts = [*label.next_siblings, *label.parent.next_siblings]
    comment = Tag(name="div")
    comment.extend(parts[1:] if parts and getattr(parts[0], "name", "") == "br" else parts)
    return str(comment) if comment.get_text().strip() or comment.find("img") else ""


def _merged(lists: Sequence[_Listed]) -> _Listed:
    """Of several downloads' indexes, each student's fullest entry. Namesakes stay apart."""
    fullest: dict[tuple[str, int], list[str]] = {}
    for listed in lists:
        seen: Counter[str] = Counter()
        for name, comments in listed:
            seen[name] += 1
            fullest[name, seen[name]] = max(fullest.get((name, seen[name]), []), comments, key=len)
    return [(name, comments) for (name, _n), comments in fullest.items()]


def _add_index(sorting: Sorting, listed: _Listed) -> list[str]:
    """Add comments and text submissions. Gives the students who revised theirs."""
    known = defaultdict(list)
    for work in sorting.students:
        for spelling in spellings(work.student.name or work.student.key):
            known[spelling].append(work)
    names = [name for name, _comments in listed]
    # If files are of someone whom the index calls otherwise, a new name may be that student's.
    has_everyone = len(sorting.students) <= sum(
        not known.keys().isdisjoint(spellings(n)) for n in names
    )
    commented, unplaced, revised, missing = [], [], [], []
    for name, comments in listed:
        owners = {work.student.key: work for one in spellings(name) for work in known.get(one, ())}
        if not comments:
            missing += [name] if has_everyone and not owners else []
        elif len(owners) > 1 or names.count(name) > 1 or not (owners or has_everyone):
            unplaced.append(name)
        elif owners:
            commented.append((owners.popitem()[1], "".join(reversed(comments))))
        else:
            work = HandedIn(StudentRecord(name, " ".join(reversed(name.split(", ")))), "index.html")
            work.add_html(comments[0])
            sorting.students.append(work)
            for number, draft in enumerate(reversed(comments[1:]), 1):
                work.documents.append(DocumentRecord(f"Earlier text {number}.html", draft.encode()))
            revised += [work.student.name] if comments[1:] else []
    sorting.warnings += add_comments(commented)
    if missing:
        warning = _("index.html lists students who have no work in the download: %(names)s.")
        sorting.warnings.append(warning % {"names": "; ".join(missing)})
    if unplaced:
        warning = _("Text in index.html is left out, as it is unclear whose it is: %(names)s.")
        sorting.warnings.append(warning % {"names": "; ".join(dict.fromkeys(unplaced))})
    return revised
