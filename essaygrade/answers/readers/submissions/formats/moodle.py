"""Moodle's "Download all submissions", in folders or flat."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from html import unescape
from urllib.parse import unquote

from django.utils.translation import gettext as _

from essaygrade.answers.readers.documents import page_source, unread_in
from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.submissions.handed_in import Attachment, HandedIn, Sorting
from essaygrade.answers.readers.tables.students import participant_key
from essaygrade.answers.records import DocumentRecord, StudentRecord

# Only the default group has no number. Before Moodle 4.1, a folder's name ended in "_".
_PATH = re.compile(
    r"(?:^|/)(?P<name>[^/]+?)(?:_(?P<number>\d+))?_assignsubmission_(?P<plugin>[a-z\d]+)"
    r"(?:_?/|_)(?P<file>.+)",
    re.IGNORECASE,
)
_ANONYMOUS = re.compile(r"participante?|osallistuja|teilnehmer\S*|deltagare", re.IGNORECASE)
_GROUP = re.compile(r"(?:group|team|ryhmä|tiimi|gruppe|grupp|grupo|groupe)\b[^-]*", re.IGNORECASE)

_Files = list[tuple[re.Match[str], Entry]]


def sort(entries: Sequence[Entry]) -> Sorting | None:
    by_owner: dict[str, _Files] = defaultdict(list)
    strays = []
    for entry in entries:
        if found := _PATH.search(str(entry.path)):
            by_owner[found["number"] or ""].append((found, entry))
        else:
            strays.append(entry)
    if not by_owner:
        return None
    names = {number: files[0][0]["name"] for number, files in by_owner.items()}
    # A group's folder carries its id where a student's has their participant number.
    are_groups = "" in names or 2 * sum(map(_is_group, names.values())) > len(names)
    are_alike = len(names) > 2 and len(set(names.values())) == 1
    students = []
    for number, files in by_owner.items():
        name = "" if are_alike or _ANONYMOUS.fullmatch(names[number]) else names[number]
        key = f"Group {number or 0}" if are_groups else participant_key(number)
        students.append(_handed_in(StudentRecord(key, name), files))
    warnings = [_("The folders are taken for groups, each with one answer.")] if are_groups else []
    return Sorting(_("Moodle's submissions"), students, strays, warnings)


def _is_group(name: str) -> bool:
    return bool(_GROUP.fullmatch(name))


def _handed_in(student: StudentRecord, files: _Files) -> HandedIn:
    work = HandedIn(student, str(files[0][1].path))
    online: list[DocumentRecord] = []
    for found, entry in files:
        name = found["file"].rpartition("/")[2]
        if found["plugin"].lower() == "onlinetext":
            online.append(Attachment(entry, name).read())
        else:
            work.attachments.append(Attachment(entry, name, [student.name]))
    # The page's name is translated. Beside it lie the files that it embeds or links to.
    page = next((one for one in online if one.name.lower().endswith(".html")), None)
    embedded = [one for one in online if one is not page]
    source = page_source(page) if page else ""
    unread = unread_in(source)
    if not page or (page.problem and not unread):
        work.documents += online
        return work
    work.typed = page.text
    links = unquote(unescape(source))
    for one in embedded:
        # Moodle keeps a file that the student has taken out of the text again.
        is_used = unread or one.name in links
        work.documents.append(one if is_used else replace(one, text="", problem=""))
    if not any(one.problem for one in work.documents):
        work.documents += unread
    return work
