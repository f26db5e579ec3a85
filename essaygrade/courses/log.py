"""Writing the log of who saw names, let data out or destroyed it."""

from datetime import timedelta
from typing import NamedTuple, TypedDict, Unpack

from django.http import HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from essaygrade.courses.models import Course, Event, LogEntry, Membership, User

_SITTING = timedelta(hours=1)
# Reloading and paging repeat these, so each is logged once in a sitting.
_REPEATED = (Event.NAMES_LISTED, Event.DOCUMENTS_OPENED, Event.RESEARCH_READ)
_COURSE_ENDS = (Event.COURSE_DELETED, Event.COURSE_EXPIRED)


class Numbers(TypedDict, total=False):
    assessment: int
    question: int
    dataset: int
    version: int
    students: int
    answers: int
    accounts: int
    months: int
    account: int
    invitation: int


class File(NamedTuple):
    name: str
    content: bytes | str
    media_type: str
    is_inline: bool = False


def record(
    event: Event, actor: User | None, course: Course | None, **numbers: Unpack[Numbers]
) -> None:
    """Add an entry to the log. The actor is None for a command or a job."""
    entry = {"event": event, "actor": actor, "course": course, "numbers": numbers}
    recent = LogEntry.objects.filter(at__gt=timezone.now() - _SITTING)
    if event in _REPEATED and recent.filter(**entry).exists():
        return
    LogEntry.objects.create(
        **entry,
        course_number=course.pk if course else None,
        course_title=course.title if course and event in _COURSE_ENDS else "",
    )


def names_listed(member: Membership, **numbers: Unpack[Numbers]) -> None:
    record(Event.NAMES_LISTED, member.user, member.course, **numbers)


def download(
    file: File, event: Event, actor: User, course: Course | None, **numbers: Unpack[Numbers]
) -> HttpResponse:
    """Log a download and send the file. No page or API view may send one otherwise."""
    record(event, actor, course, **numbers)
    disposition = content_disposition_header(not file.is_inline, file.name) or "inline"
    return HttpResponse(file.content, file.media_type, headers={"Content-Disposition": disposition})
