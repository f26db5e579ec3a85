"""Whether a record is the answer that is stored, a poorer copy of it, or something new."""

import re
import unicodedata
from collections.abc import Iterable

from essaygrade.answers.models import READERS, Answer, Document
from essaygrade.answers.readers import answer_text
from essaygrade.answers.records import AnswerRecord, DocumentRecord

# What the reader of HTML writes for lists, tables, check boxes, links and raised text.
_LAYOUT = re.compile(
    r"(^(?:(?:\d+\.|[a-zA-Z]+\)) )+|\(https?://\S{1,2000}\)$|[\^_]\(|[|;)☐☒])", re.MULTILINE
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def is_same(record: AnswerRecord, answer: Answer) -> bool:
    """Whether the record is the stored answer.

    Bytes count too where a file is unread or its name is the same: a figure may differ.
    """
    stored = _files(answer)
    # Two of an answer's files may have one name.
    kept = {(one.name, one.digest) for one in stored if one.digest}
    names = {name for name, _digest in kept}
    is_revised = any(
        one.digest and one.name in names and (one.name, one.digest) not in kept
        for one in record.documents
    )
    is_alike = record.text == answer.text and _unread(record.documents) == _unread(stored)
    return is_alike and not is_revised


def has_same_files(record: AnswerRecord, answer: Answer) -> bool:
    """Whether the same files were handed in with the same typed text, however they now read."""
    stored = _files(answer)
    if not _digests(stored) or _digests(stored) != _digests(record.documents):
        return False
    return _typed(record.text, record.documents) == _typed(answer.text, stored)


def may_be_reread(record: AnswerRecord, answer: Answer) -> bool:
    """Whether the record may be the stored work, which is now read in another way.

    Typed text has no original to compare, so any that older readers gave may be.
    """
    is_like = _digests(record.documents) == _digests(_files(answer))
    is_older = answer.readers < READERS and record.is_rough == answer.is_rough
    # Another choice of encoding, which only an upload has, changes just what is not ASCII.
    is_recoded = _NOT_ASCII.sub("?", record.text) == _NOT_ASCII.sub("?", answer.text)
    is_recoded = is_recoded and not record.is_resent
    return is_like and (is_older or is_recoded or has_same_files(record, answer))


def is_poorer_copy(record: AnswerRecord, answer: Answer) -> bool:
    """Whether the record is the stored answer less what its source leaves out or failed to get."""
    stored = _files(answer)
    if record.is_rough and not answer.is_rough:
        texts = [DocumentRecord(one.name, b"", one.text) for one in stored]
        is_alike = is_flattened(answer_text(record.text, texts), answer.text)
        return is_alike and (bool(stored) or not record.documents)
    kept = {bare(one.name) for one in stored if one.digest}
    missing = {bare(one.name) for one in record.documents if one.problem and not one.content}
    arrived = (one for one in record.documents if one.content)
    return (
        bool(missing)
        and missing <= kept
        and _unread(arrived) <= _unread(stored)
        and all(paragraph in answer.text for paragraph in record.text.split("\n\n"))
    )


def is_cleaner_copy(record: AnswerRecord, answer: Answer) -> bool:
    """Whether the record has just the stored words, with the paragraphs and case that they lost."""
    is_better = answer.is_rough and not record.is_rough and answer.is_readable == record.is_readable
    is_typed = bool(record.text) and not record.documents
    return is_better and is_typed and is_flattened(answer.text, record.text)


def is_fuller_copy(record: AnswerRecord, answer: Answer) -> bool:
    """Whether the record is what a rough source gave, followed by the files that it lacked."""
    is_better = answer.is_rough and not record.is_rough
    return is_better and bare(record.text).startswith(bare(answer.text))


def would_lose_files(record: AnswerRecord, answer: Answer) -> bool:
    """Whether the record lacks the answer's files only because its source never has any."""
    has_files = any(one.digest for one in _files(answer))
    return record.is_rough and (has_files or not record.text and bool(answer.text))


def _files(answer: Answer) -> list[Document]:
    return list(answer.documents.all())


def _digests(documents: Iterable[Document | DocumentRecord]) -> set[str]:
    return {one.digest for one in documents} - {""}


def _typed(text: str, documents: Iterable[Document | DocumentRecord]) -> str:
    texts = [DocumentRecord(one.name, b"", one.text) for one in documents]
    return text.removesuffix(answer_text("", texts)).strip()


def _unread(documents: Iterable[Document | DocumentRecord]) -> set[str]:
    return {one.digest or one.name for one in documents if one.problem}


def is_flattened(rough: str, text: str) -> bool:
    """Whether a report's plain text is this text, with or without the signs of its layout."""
    if bare(rough) == bare(text):
        return True
    # Moodle draws a stroke through each letter of deleted words.
    plain, place = bare(re.sub(".\u0336", "", rough)), 0
    for number, piece in enumerate(map(bare, _LAYOUT.split(text))):
        if plain.startswith(piece, place):
            place += len(piece)
        elif number % 2 == 0:
            return False
    return place == len(plain)


def bare(text: str) -> str:
    """The text without case, spacing, underscores and asterisks.

    Moodle's reports use those for bold, italics and list items.
    """
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    return re.sub(r"[\s_*]", "", text).upper().casefold()
