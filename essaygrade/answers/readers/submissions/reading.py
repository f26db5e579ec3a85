from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

from django.utils import translation
from django.utils.translation import gettext as _

from essaygrade.answers.readers.documents import answer_text, is_handed_in
from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import READ_AT_ONCE
from essaygrade.answers.readers.questions import SUBMISSION_KEY, SUBMISSION_LABEL, QuestionDraft
from essaygrade.answers.readers.submissions.formats import FORMATS
from essaygrade.answers.readers.submissions.handed_in import Attachment, Sorting
from essaygrade.answers.readers.submissions.loose import StudentsBy, sort_loose_files
from essaygrade.answers.records import AnswerRecord, ClassRecords, DocumentRecord, Kind
from essaygrade.core.wording import first_few


def read_submissions(
    entries: Sequence[Entry], by: StudentsBy | None = None, kind: Kind | None = None
) -> ClassRecords:
    """A class's records from its students' files.

    With `by`, files that only look like an LMS's are read as the instructor says.
    """
    sorting = _sort(entries, by)
    drafts: dict[str, QuestionDraft] = {}
    attached = iter(_read_together([one for w in sorting.students for one in w.attachments]))
    for work in sorting.students:
        work.documents[:0] = islice(attached, len(work.attachments))
        key = work.question_key
        label = SUBMISSION_LABEL if key == SUBMISSION_KEY else f"Question {key}"
        draft = drafts.setdefault(key, QuestionDraft(key, key, label))
        text = answer_text(work.typed, work.documents)
        draft.answers[work.student.key] = AnswerRecord(
            work.student, key, text, place=work.place, documents=tuple(work.documents)
        )
    warnings = list(sorting.warnings)
    if sorting.strays:
        warnings.append(
            _("Left out, for being no student's: %(files)s.") % {"files": _listed(sorting.strays)}
        )
    return ClassRecords(
        [draft.finish(kind) for draft in drafts.values()],
        [answer for draft in drafts.values() for answer in draft.answers.values()],
        warnings,
        source=sorting.source,
        decodings=tuple(
            one.decoding for work in sorting.students for one in work.documents if one.decoding
        ),
    )


def _read_together(attachments: Sequence[Attachment]) -> list[DocumentRecord]:
    """In threads, since the converters are processes of their own."""
    with ThreadPoolExecutor(READ_AT_ONCE) as pool:
        return list(pool.map(partial(_read_in, translation.get_language()), attachments))


def _read_in(language: str | None, attachment: Attachment) -> DocumentRecord:
    with translation.override(language):
        return attachment.read()


def _sort(entries: Sequence[Entry], by: StudentsBy | None) -> Sorting:
    if not entries:
        raise UnreadableFile(_("There are no files in it."))
    for sort in () if by else FORMATS:
        if sorting := sort(entries):
            return sorting
    if not any(is_handed_in(entry.path.name) for entry in entries):
        raise UnreadableFile(
            _("There are no documents among %(files)s. Upload a table or a ZIP on its own.")
            % {"files": _listed(entries)}
        )
    return sort_loose_files(entries, by)


def _listed(entries: Sequence[Entry]) -> str:
    return first_few([entry.path for entry in entries])
