"""Documents that no LMS has named: a file per student, or a folder per student."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath
from statistics import median

from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.submissions.handed_in import Attachment, HandedIn, Sorting
from essaygrade.answers.readers.tables.table import TABLE_SUFFIXES
from essaygrade.answers.records import StudentRecord

_LONGEST_NAME = 4
_PART_OF_A_CLASS = re.compile(r"(?:section|class|period|late|essays|submissions)\b", re.IGNORECASE)


class StudentsBy(models.TextChoices):
    FILE = "file", gettext_lazy("Each file is a student's")
    FOLDER = "folder", gettext_lazy("Each folder is a student's")


def sort_loose_files(entries: Sequence[Entry], by: StudentsBy | None) -> Sorting:
    paths = _below_common_folder([entry.path for entry in entries])
    folders = Counter(path.parts[0] for path in paths if len(path.parts) > 1)
    by = by or _likelier(folders)
    stems = Counter(stem for _, stem in {(path.parent, path.stem.casefold()) for path in paths})
    students: dict[str, HandedIn] = {}
    strays = []
    for path, entry in zip(paths, entries, strict=True):
        is_in_folder = by == StudentsBy.FOLDER and len(path.parts) > 1
        if not is_in_folder and path.suffix.lower() in TABLE_SUFFIXES:
            strays.append(entry)
            continue
        owner = path.parts[0] if is_in_folder else path.stem
        # Namesakes in two folders are two people.
        is_shared = not is_in_folder and stems[owner.casefold()] > 1
        student = _student(str(path.parent / owner) if is_shared else owner, owner)
        work = students.setdefault(student.key.casefold(), HandedIn(student, str(entry.path)))
        work.attachments.append(Attachment(entry, path.name, _names_in(owner)))
    source = (
        _("A folder per student")
        if folders and by == StudentsBy.FOLDER
        else _("A file per student")
    )
    sorting = Sorting(source, list(students.values()), strays)
    if any(count > 1 for count in folders.values()):
        sorting.warnings.append(
            _("Each file is taken for one student's. If each folder is, choose that instead.")
            if by == StudentsBy.FILE
            else _("Each folder is taken for one student's. If each file is, choose that instead.")
        )
    return sorting


def _below_common_folder(paths: Sequence[PurePosixPath]) -> list[PurePosixPath]:
    depth = len(os.path.commonprefix([path.parent.parts for path in paths]))
    return [PurePosixPath(*path.parts[depth:]) for path in paths]


def _likelier(folders: Counter[str]) -> StudentsBy:
    """Students are many folders of a few files, and sections a few folders of many."""
    if not folders or any(map(_PART_OF_A_CLASS.match, folders)):
        return StudentsBy.FILE
    is_few_each = median(folders.values()) <= max(2, len(folders))
    return StudentsBy.FOLDER if is_few_each else StudentsBy.FILE


def _student(key: str, owner: str) -> StudentRecord:
    key = " ".join(key.split())[-255:] or "Unnamed"
    if re.fullmatch(r"[^\s@]+@[^\s@]+\.\w+", owner):
        return StudentRecord(key.lower(), email=owner)
    return StudentRecord(key, " ".join(owner.replace("_", " ").split()))


def _names_in(owner: str) -> list[str]:
    """The name may be only part of "ada_okafor_essay 2"."""
    words = re.findall(r"[^\W\d_]+(?:['’][^\W\d_]+)?", owner.partition("@")[0])
    lengths = range(2, _LONGEST_NAME + 1)
    return [
        owner,
        *(" ".join(words[n : n + k]) for k in lengths for n in range(len(words) - k + 1)),
    ]
