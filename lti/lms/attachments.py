"""A submission's files as documents. One that cannot be fetched is listed, and stops no other."""

from collections.abc import Callable, Sequence

from django.utils.translation import gettext as _

from essaygrade.answers.readers import MAX_DOCUMENT_BYTES, read_document
from essaygrade.answers.readers.decoding import name_of
from essaygrade.answers.records import DocumentRecord
from essaygrade.core.errors import Refused
from essaygrade.core.outbound import TooLarge
from essaygrade.courses.models import Person
from lti.protocol.errors import NotConnected


class Undownloaded(DocumentRecord):
    """A file that the next pull may well get."""


def fetch_document(
    name: str, size: int, download: Callable[[], bytes], authors: Sequence[Person]
) -> DocumentRecord:
    try:
        if size > MAX_DOCUMENT_BYTES:
            raise TooLarge
        content = download()
    except NotConnected:
        raise
    except TooLarge:
        limit = _("It is larger than the limit of %(limit)s MB. Open it in the LMS.") % {
            "limit": MAX_DOCUMENT_BYTES >> 20
        }
        # With its size, or it would pass for the smaller file of that name that it replaced.
        return DocumentRecord(f"{name} ({size:,} bytes)", b"", problem=limit)
    except Refused as refusal:
        return Undownloaded(
            name, b"", problem=_("It could not be downloaded. %(reason)s") % {"reason": refusal}
        )
    return _checked(read_document(name, content, [person.name for person in authors]))


def _checked(document: DocumentRecord) -> DocumentRecord:
    """A pull has no preview in which to check a guessed encoding, so its grader must."""
    if document.decoding is None:
        return document
    doubt = _("It is not valid Unicode, and is read as %(name)s. Some letters may be wrong.") % {
        "name": name_of(document.decoding.encoding)
    }
    return document.flagged(doubt)
