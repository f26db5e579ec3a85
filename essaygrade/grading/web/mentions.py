"""Showing an answer's words, and saying in a message which answers are meant."""

from collections.abc import Sequence

from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from essaygrade.answers.models import Answer, Question
from essaygrade.grading.team.anonymity import author_label, shows_names
from essaygrade.grading.team.own_names import OwnNames

_QUOTED = 80


def shown_text(request: HttpRequest, text: str, answer_id: int, most: int = 0) -> str:
    """An answer's text or a part of it, with its author's name hidden while names are."""
    if text and answer_id and not shows_names(request):
        text = vars(request).setdefault("own_names", OwnNames()).hidden_in(text, answer_id)
    return Truncator(text).chars(most) if most else text


def mention_of(request: HttpRequest, question: Question, answers: Sequence[Answer]) -> str:
    """A sentence. A short answer goes by its words, since a line of several names no author."""
    if not answers:
        return ""
    first, count = answers[0], len(answers)
    if not question.is_essay and first.text and all(one.text == first.text for one in answers):
        text = shown_text(request, first.text, first.pk, _QUOTED)
        return _("This is about the answer: “%(text)s”") % {"text": text}
    if count == 1:
        student = author_label(request, first)
        return _("This is about the answer by %(student)s.") % {"student": student}
    told = ngettext("This is about %(count)s answer.", "This is about %(count)s answers.", count)
    return told % {"count": count}
