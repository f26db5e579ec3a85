"""Canvas's submissions.zip, of an assignment or of a Classic Quiz's file-upload questions."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bs4 import BeautifulSoup
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers.documents import html_text, page_source, unread_in
from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.limits import MAX_NAME_LENGTH
from essaygrade.answers.readers.submissions.handed_in import (
    Attachment,
    HandedIn,
    Sorting,
    asked,
)
from essaygrade.answers.records import DocumentRecord, StudentRecord
from essaygrade.courses.names import spellings

_FILE = r"(?P<file_id>[1-9]\d*)_(?P<file>.+)"
_IN_QUIZ = re.compile(rf"(?P<name>.*?\D)(?P<user>\d+)_question_(?P<question>\d+)_{_FILE}")
_IN_ASSIGNMENT = re.compile(
    r"(?:(?!(?:LATE_)?anon_)(?P<name>[^\sA-Z.]+?)_)??(?:LATE_|late_)?"
    rf"(?P<user>[1-9]\d*|anon_[A-Za-z\d]+)_(?:(?P<page>text|link)\.html|{_FILE})"
)
_LINK = gettext_noop("It is a link, not a document. Open it in Canvas.")


def sort(entries: Sequence[Entry]) -> Sorting | None:
    parsed = [(_parts(entry.path.name), entry) for entry in entries]
    ours = [(parts, entry) for parts, entry in parsed if parts]
    if 2 * len(ours) <= len(entries) or not _is_consistent([parts for parts, _ in ours]):
        return None
    students: dict[tuple[str, str], HandedIn] = {}
    for parts, entry in ours:
        student = StudentRecord(parts["user"], parts["name"].replace("_", " "))
        number = parts.get("question", "")
        work = students.setdefault((student.key, number), HandedIn(student, str(entry.path)))
        if number:
            work.question = asked(number, f"Question {number}")
        if parts.get("page"):
            _add_page(work, Attachment(entry, entry.path.name).read(), parts["page"])
        else:
            work.attachments.append(Attachment(entry, parts["file"], [student.name]))
    strays = [entry for parts, entry in parsed if not parts]
    return Sorting(_("Canvas's submissions"), list(students.values()), strays)


def _parts(file_name: str) -> dict[str, str]:
    found = _IN_QUIZ.fullmatch(file_name) or _IN_ASSIGNMENT.fullmatch(file_name)
    return found.groupdict("") if found else {}


def _is_consistent(files: Sequence[dict[str, str]]) -> bool:
    """Names such as "essay_2026_11_ada.docx" fit the pattern too, but are not ids."""
    users = {(one["user"], one["name"]) for one in files}
    file_ids = [(one["user"], one["file_id"]) for one in files if one["file_id"]]
    has_one_name = len(users) == len({user for user, _ in users})
    is_named = all(name or user.startswith("anon_") for user, name in users)
    return has_one_name and is_named and len(file_ids) == len(set(file_ids))


def _add_page(work: HandedIn, document: DocumentRecord, kind: str) -> None:
    """Canvas heads the page "<assignment>: <student>", even when grading is anonymous."""
    if kind == "text" and document.problem and not document.text:
        work.documents.append(document)
        return
    page = BeautifulSoup(page_source(document), "html.parser")
    if heading := page.find("h1"):
        name = " ".join(heading.extract().get_text().rpartition(": ")[2].split())
        if spellings(name[:MAX_NAME_LENGTH]) & spellings(work.student.name):
            work.student = replace(work.student, name=name)
    if kind == "link":
        link = page.find("a", href=True)
        address = str(link["href"]) if link else "Link"
        work.documents.append(DocumentRecord(address, b"", problem=_(_LINK)))
    else:
        work.typed = html_text(str(page))
        work.documents += unread_in(str(page))
