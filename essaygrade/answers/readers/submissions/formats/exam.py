"""EXAM's archive of the files attached to essay answers.

Source: ReviewDocumentsController in github.com/CSCfi/exam.
"""

import re
from collections.abc import Sequence

from django.utils.translation import gettext as _

from essaygrade.answers.readers.documents import typed_text_with
from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.submissions.handed_in import Asked, Attachment, HandedIn, Sorting
from essaygrade.answers.records import StudentRecord

# Without an attachment there is an empty file in place of the student's folder.
_PATH = re.compile(
    r"(?:^|/)\d+/(?P<question>\d{1,18})(?: #original_question_removed)?/"
    r"(?P<student>[^/]+)-(?P<sitting>\d{1,18})(?:/(?P<file>.+))?$"
)
_QUESTION = re.compile(r"^(\d+): (.*)", re.MULTILINE)


def sort(entries: Sequence[Entry]) -> Sorting | None:
    parsed = [(_PATH.search(str(entry.path)), entry) for entry in entries]
    ours = [(found, entry) for found, entry in parsed if found]
    others = [entry for found, entry in parsed if not found]
    listing = next((entry for entry in others if entry.path.name == "summary.txt"), None)
    if not ours or not listing:
        return None
    summary = Attachment(listing, listing.path.name).read()
    if "exam id:" not in summary.text:
        return None
    texts = dict(_QUESTION.findall(summary.text))
    questions: dict[str, Asked] = {}
    works: dict[tuple[str, ...], HandedIn] = {}
    for found, entry in sorted(ours, key=lambda pair: int(pair[0]["question"])):
        key, student, sitting = slot = found.group("question", "student", "sitting")
        asked = questions.setdefault(key, Asked(key, f"Q{len(questions) + 1}", texts.get(key, "")))
        work = HandedIn(StudentRecord(student), f"{student}-{sitting}", asked, attempt=int(sitting))
        work = works.setdefault(slot, work)
        if found["file"]:
            work.attachments.append(Attachment(entry, entry.path.name))
        else:
            problem = _("No file is attached, and the archive has no typed text. See it in EXAM.")
            work.documents.append(typed_text_with(problem))
    warning = _("EXAM's archive has only attached files. What students typed in EXAM is not in it.")
    return Sorting(
        _("EXAM's attachments"),
        list(works.values()),
        [entry for entry in others if entry is not listing],
        [warning],
        has_attempts=True,
        decodings=[summary.decoding],
    )
