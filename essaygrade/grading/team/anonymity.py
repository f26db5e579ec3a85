"""Students' names, which graders' pages leave out until the grader asks for them."""

import mimetypes
from pathlib import PurePosixPath

from django.db.models import Count
from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from essaygrade.answers.models import Answer, Document
from essaygrade.answers.readers.documents.reading import is_handed_in

_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LENGTH = 4
# Odd, so no two of a million students share a code; large, so codes hide the roster's order.
_SCRAMBLE = 648_055


def shows_names(request: HttpRequest) -> bool:
    return bool(request.session.get(_key(request)))


def set_shows_names(request: HttpRequest, shown: bool) -> None:
    """Show or hide names in this course, until the grader signs out."""
    request.session[_key(request)] = shown


def author_label(request: HttpRequest, answer: Answer, most: int = 0) -> str:
    """The author's name in up to `most` characters, or a code while names are hidden.

    If they have several attempts at the question, it says which this is.
    """
    name = str(answer.student) if shows_names(request) else code_name(answer.student_id)
    name = Truncator(name).chars(most) if most else name
    if answer.student_id not in _with_several_attempts(request, answer.question_id):
        return name
    return _("%(name)s, attempt %(number)s") % {"name": name, "number": answer.attempt}


def document_label(request: HttpRequest, document: Document, number: int) -> str:
    """A file's name, or its `number` from 1 while names are hidden.

    Students name their files after themselves.
    """
    if shows_names(request):
        return document.name
    suffix = PurePosixPath(document.name).suffix
    # "essay.Kim" has no extension.
    is_extension = is_handed_in(document.name) or suffix in mimetypes.types_map
    return _("Document %(number)s") % {"number": number} + (suffix if is_extension else "")


def code_name(student_id: int) -> str:
    number, base = student_id * _SCRAMBLE, len(_ALPHABET)
    code = "".join(_ALPHABET[number // base**place % base] for place in range(_LENGTH))
    return _("Student %(code)s") % {"code": code}


def _with_several_attempts(request: HttpRequest, question_id: int) -> set[int]:
    """The students' IDs, read once in a request."""
    known: dict[int, set[int]] = vars(request).setdefault("several_attempts", {})
    if question_id not in known:
        answers = Answer.objects.filter(question=question_id, is_current=True).order_by()
        counted = answers.values("student").annotate(attempts=Count("pk")).filter(attempts__gt=1)
        known[question_id] = set(counted.values_list("student", flat=True))
    return known[question_id]


def _key(request: HttpRequest) -> str:
    assert request.resolver_match
    return f"names-{request.resolver_match.kwargs['course_id']}"
