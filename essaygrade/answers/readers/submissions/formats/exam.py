"""EXAM's archive of the files attached to essay answers.

Source: ReviewDocumentsController in github.com/CSCfi/exam.
"""

import re
from collections.abc import Sequence

from django.utils.translation import gettext as _

from essaygrade.answers.readers.documents import typed_text_with
from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.questions import QuestionDraft
from essaygrade.answers.readers.submissions.handed_in import Attachment, HandedIn, Sorting, asked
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
    listings = [entry for entry in others if entry.path.name == "summary.txt"] if ours else []
    summaries = [Attachment(entry, entry.path.name).read() for entry in listings]
    if not any("exam id:" in one.text for one in summaries):
        return None
    texts = dict(pair for one in summaries for pair in _QUESTION.findall(one.text))
    questions: dict[str, QuestionDraft] = {}
    works: dict[tuple[str, ...], HandedIn] = {}
    for found, entry in sorted(ours, key=lambda pair: int(pair[0]["question"])):
        key, student, sitting = slot = found.group("question", "student", "sitting")
        questions.setdefault(key, asked(key, f"Q{len(questions) + 1}", texts.get(key, "")))
        work = HandedIn(
            StudentRecord(student), f"{student}-{sitting}", questions[key], attempt=int(sitting)
        )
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
        [entry for entry in others if entry not in listings],
        [warning],
        has_attempts=True,
        decodings=[one.decoding for one in summaries],
    )
