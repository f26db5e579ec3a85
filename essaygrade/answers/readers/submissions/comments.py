"""What a student wrote to the instructor while handing in."""

import re
from collections.abc import Sequence

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from essaygrade.answers.readers.submissions.handed_in import HandedIn
from essaygrade.answers.readers.text import clean
from essaygrade.answers.records import DocumentRecord
from essaygrade.core.wording import first_few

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
    """Keep each comment beside its answer, or as the answer if no attempt has one.

    Gives warnings.
    """
    quotes = []
    with_work = {work.student.key for work, _field in commented if not work.is_empty}
    for work, field in commented:
        if work.student.key not in with_work:
            add_field(work, field)
            continue
        comment = HandedIn(work.student, work.place)
        add_field(comment, field)
        text = comment.typed
        work.documents += comment.documents
        if text in ("", work.typed, *(one.text for one in work.documents)):
            continue
        is_long = len(text.split()) > _LONGEST_REMARK
        problem = _("This long comment may be part of the answer.") if is_long else ""
        work.documents.append(DocumentRecord("Comments.txt", text.encode(), problem=problem))
        quote = Truncator(" ".join(text.split())).chars(_LONGEST_QUOTE)
        quotes.append(f"{work.student.name or work.student.key}: “{quote}”")
    warning = _("Students' comments are kept beside their answers, not in them. %(comments)s")
    return [warning % {"comments": first_few(quotes)}] if quotes else []
