"""One answer from a student's several submissions, where the system has no attempts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from essaygrade.answers.records import DocumentRecord

_VERSION = re.compile(
    r"\(\d+\)|\b(?:v(?:ersion)? ?\d+|final|draft|revised|new|old|copy|updated|corrected|fixed"
    r"|resubmission)\b"
)


@dataclass
class Joined:
    current: list[DocumentRecord] = field(default_factory=list)
    drafts: list[DocumentRecord] = field(default_factory=list)
    """Originals only: their text is no part of the answer."""
    has_additions: bool = False


def joined(submissions: Sequence[tuple[str, list[DocumentRecord]]]) -> Joined:
    """The files of all the submissions, which are given oldest first, each with its time."""
    result = Joined()
    kept: list[tuple[str, DocumentRecord]] = []
    for time, later in submissions:
        known = {old.digest: old for _then, old in kept if old.digest}
        again = {new.digest for new in later} & known.keys()
        others = [(then, old) for then, old in kept if old.digest not in again]
        earlier = []
        for then, old in others:
            if any(_revises(new, old) for new in later if new.digest not in again):
                result.drafts.append(DocumentRecord(f"{then} - {old.name}", old.content))
            else:
                earlier.append((then, old))
        result.has_additions = bool(earlier)
        kept, rivals = list(earlier), [old for _then, old in earlier]
        for new in later:
            is_revision = any(_revises(new, old) for _then, old in others)
            is_doubtful = not is_revision and _may_replace(new, rivals)
            doubt = _("It was handed in later, and may be meant to replace an earlier file.")
            kept.append((time, known.get(new.digest, new.flagged(doubt) if is_doubtful else new)))
    result.current = [document for _time, document in kept]
    return result


def _revises(new: DocumentRecord, old: DocumentRecord) -> bool:
    """Whether it has nearly all the wording, or the name and is no mere note or picture.

    Less than that is shared by two answers that quote one question.
    """
    if not old.text or 2 * len(new.text) < len(old.text):
        return False
    before, after = _phrases(old.text), _phrases(new.text)
    return _is_namesake(new, old) or len(before & after) >= 0.9 * len(before) > 0


def _may_replace(new: DocumentRecord, earlier: Sequence[DocumentRecord]) -> bool:
    """A short addition is an appendix, but a long one may be the essay written anew."""
    longest = max((len(one.text) for one in earlier), default=0)
    return 2 * len(new.text) >= longest > 0 or any(_is_namesake(new, old) for old in earlier)


def _is_namesake(new: DocumentRecord, old: DocumentRecord) -> bool:
    stems = (PurePosixPath(one.name.casefold()).stem.replace("_", " ") for one in (new, old))
    return len({"".join(filter(str.isalnum, _VERSION.sub("", stem))) for stem in stems}) == 1


def _phrases(text: str) -> set[tuple[str, str]]:
    words = re.findall(r"\w+", text.casefold())
    return set(zip(words, words[1:], strict=False))
