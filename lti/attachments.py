"""A submission's files as documents. One that cannot be fetched is listed, and stops no other."""

from collections.abc import Callable, Sequence

from essaygrade.answers.readers import MAX_DOCUMENT_BYTES, read_document
from essaygrade.answers.records import DocumentRecord
from essaygrade.courses.api import Refused
from essaygrade.courses.models import Person
from essaygrade.outbound import TooLarge
from lti.errors import NotConnected

NOT_DOWNLOADED = "It could not be downloaded."


def fetch_document(
    name: str, size: int, download: Callable[[], bytes], authors: Sequence[Person]
) -> DocumentRecord:
    try:
        if size > MAX_DOCUMENT_BYTES:
            raise TooLarge
        return read_document(name, download(), [person.name for person in authors])
    except NotConnected:
        raise
    except TooLarge:
        limit = f"It is larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MB. Open it in the LMS."
        return DocumentRecord(name, b"", problem=limit)
    except Refused as refusal:
        return DocumentRecord(name, b"", problem=f"{NOT_DOWNLOADED} {refusal}")
