from collections.abc import Sequence
from itertools import islice

from django.utils.translation import gettext as _

from essaygrade.answers.readers.documents import answer_text, is_handed_in, typed_text_with
from essaygrade.answers.readers.entries import Entry
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import (
    MAX_ANSWER_LENGTH,
    MAX_NAME_LENGTH,
    MAX_QUESTIONS,
    too_long,
)
from essaygrade.answers.readers.questions import QuestionDraft, doubts_about
from essaygrade.answers.readers.repeats import Repeats
from essaygrade.answers.readers.submissions.attempts import counting_attempts
from essaygrade.answers.readers.submissions.formats import FORMATS
from essaygrade.answers.readers.submissions.handed_in import HandedIn, Sorting, read_together
from essaygrade.answers.readers.submissions.loose import StudentsBy, sort_loose_files
from essaygrade.answers.records import AnswerRecord, ClassRecords, Kind, LmsMark
from essaygrade.core.wording import first_few, grouped


def read_submissions(
    entries: Sequence[Entry],
    by: StudentsBy | None = None,
    kind: Kind | None = None,
    repeats: Repeats = Repeats.REFUSE,
) -> ClassRecords:
    """A class's records from its students' files.

    With `by`, files that only look like an LMS's are read as the instructor says.
    """
    sorting, repeats = _sort(entries, by), Repeats(repeats)
    _check(sorting)
    attached = iter(read_together([one for w in sorting.students for one in w.attachments]))
    for work in sorting.students:
        work.documents[:0] = islice(attached, len(work.attachments))
    answers, warnings = [_answer(work) for work in sorting.students], list(sorting.warnings)
    if sorting.has_attempts:
        answers, notices = counting_attempts(answers, repeats)
        warnings += notices
    drafts = _drafts(sorting, answers)
    if sorting.has_attempts:
        warnings += doubts_about(drafts, is_drawn=True)
    if sorting.strays:
        warnings.append(
            _("Left out, for being no student's: %(files)s.") % {"files": _listed(sorting.strays)}
        )
    decodings = (one.decoding for work in sorting.students for one in work.documents)
    return ClassRecords(
        [draft.finish(kind) for draft in drafts],
        [answer for draft in drafts for answer in draft.answers.values()],
        warnings,
        source=sorting.source,
        has_attempts=sorting.has_attempts,
        counting=repeats.counting if sorting.has_attempts else None,
        decodings=tuple(filter(None, [*decodings, *sorting.decodings])),
    )


def is_a_download(entries: Sequence[Entry]) -> bool:
    """Whether some system's format takes these files for its own."""
    return any(sort(entries) for sort in FORMATS)


def _check(sorting: Sorting) -> None:
    if not sorting.students:
        raise UnreadableFile(_("The file has no answers."))
    if len({work.question.key for work in sorting.students}) > MAX_QUESTIONS:
        raise UnreadableFile(
            _("It has over %(limit)s questions.") % {"limit": grouped(MAX_QUESTIONS)}
        )
    for work in sorting.students:
        if max(len(work.student.key), len(work.student.name)) > MAX_NAME_LENGTH:
            raise UnreadableFile(
                _("%(place)s has over %(limit)s characters where the student should be.")
                % {"place": work.place, "limit": MAX_NAME_LENGTH}
            )


def _answer(work: HandedIn) -> AnswerRecord:
    # Two downloads that were put together have many files twice.
    typed, documents = work.typed, tuple(dict.fromkeys(work.documents))
    if len(typed) > MAX_ANSWER_LENGTH:
        typed, documents = "", (*documents, typed_text_with(str(too_long())))
    return AnswerRecord(
        work.student,
        work.question.key,
        answer_text(typed, documents),
        place=work.place,
        documents=documents,
        attempt=work.attempt,
        lms_mark=LmsMark(out_of=work.question.max_points),
    )


def _drafts(sorting: Sorting, answers: Sequence[AnswerRecord]) -> list[QuestionDraft]:
    drafts = {work.question.key: work.question for work in sorting.students}
    for answer in answers:
        drafts[answer.question_key].answers[answer.student.key, answer.attempt] = answer
    return [draft for draft in drafts.values() if draft.answers]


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
