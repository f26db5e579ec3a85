"""What a student wrote to the instructor while handing in."""

import re
from collections.abc import Sequence

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from essaygrade.answers.readers.submissions.handed_in import HandedIn
from essaygrade.answers.readers.text import clean
from essaygrade.answers.records import DocumentRecord

_MARKUP = re.compile(r"</(?:p|div|span|h\d|li|td|a|b|i|em|strong|pre)>|<(?:p>|br\b|img\s)", re.I)
_LONGEST_REMARK = 60
"""In words."""
_LONGEST_QUOTE = 80


def add_field(work: HandedIn, field: str) -> None:
    """Add a text box's content, which is HTML only if the student had an editor."""
    if _MARKUP.search(field):
        work.add_html(field)
    else:
        work.typed = "\n\n".join(filter(None, [work.typed, clean(field)]))


def add_comments(commented: Sequence[tuple[HandedIn, str]]) -> list[str]:
    """Keep each comment beside its answer, or as the answer if there is none. Gives warnings."""
    quotes = []
    for work, field in commented:
        if not (work.typed or work.attachments or work.documents):
            add_field(work, field)
            continue
        comment = HandedIn(work.student, work.place)
        add_field(comment, field)
        text = comment.typed
        if text in (work.typed, *(one.text for one in work.documents)) and not comment.documents:
            continue
        if not text and not comment.documents:
            continue
        is_long = len(text.split()) > _LONGEST_REMARK
        problem = _("This long comment may be part of the answer.") if is_long else ""
        work.documents += comment.documents
        if text:
            work.documents.append(DocumentRecord("Comments.txt", text.encode(), problem=problem))
            quote = Truncator(" ".join(text.split())).chars(_LONGEST_QUOTE)
            quotes.append(f"{work.student.name or work.student.key}: “{quote}”")
    warning = _("Students' comments are kept beside their answers, not in them. %(comments)s")
    return [warning % {"comments": "; ".join(quotes)}] if quotes else []
