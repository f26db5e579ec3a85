"""What the tool needs of an LMS. `lti.lms.moodle` and `lti.lms.canvas` each provide it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, TypeVar

from django.utils.translation import gettext as _

from essaygrade.answers.records import DocumentRecord, Kind
from essaygrade.courses.models import Person, User
from lti.lms.attachments import Undownloaded
from lti.lms.gradebook import Gradebook, Part, Recipient, mark_of
from lti.models import ActivityKind, CourseLink

T = TypeVar("T")


@dataclass(frozen=True)
class Activity:
    kind: ActivityKind
    id: str
    title: str
    max_points: Decimal | None
    is_anonymous: bool = False
    settings: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """As the LMS gave them. Its connector checks them on use, so an odd one stops no other."""


@dataclass(frozen=True)
class Response:
    """One answer, with what the LMS says about its question."""

    question_key: str
    question: str
    worth: Decimal | None
    text: str
    kind: Kind | None = None
    """None leaves it to the answers' length: an LMS calls any free text an essay."""
    references: tuple[str, ...] = ()
    documents: tuple[DocumentRecord, ...] = ()


@dataclass(frozen=True)
class Work:
    """What one person or group handed in."""

    author_key: str
    people: Sequence[Person]
    responses: Sequence[Response]
    attempt: dict[str, Any]
    parts: Sequence[Part] = ()
    alias: str = ""
    """A group's name, or the stand-in for an anonymous author's."""
    members: Collection[str] = ()
    """The REST identifiers of all its authors, on the roster or not."""

    @property
    def lacks_download(self) -> bool:
        documents = (one for response in self.responses for one in response.documents)
        return any(isinstance(one, Undownloaded) for one in documents)


@dataclass
class Pull:
    """What a connector is given while it pulls."""

    people: dict[str, Person]
    """The roster's students, by REST identifier."""
    report: Callable[[str, float], None]
    counts: dict[str, int] = field(default_factory=dict)

    def note(self, what: str) -> None:
        """Count one case of something that the instructor should know."""
        self.counts[what] = self.counts.get(what, 0) + 1

    def each(self, items: Collection[T]) -> Iterator[T]:
        for done, item in enumerate(items):
            self.report(
                _("Reading %(number)s of %(total)s") % {"number": done + 1, "total": len(items)},
                5 + 90 * done / len(items),
            )
            yield item

    def highest(self, attempts: Sequence[Sequence[Part]]) -> int:
        """Of attempts, oldest first, the place of the one that can still score the most."""
        if len(attempts) > 1 and any(part["mark"] is None for parts in attempts for part in parts):
            self.note(
                _("Of several attempts not fully marked, the one that can score most was taken")
            )
        ceilings = [sum(map(_ceiling, parts)) for parts in attempts]
        return max(reversed(range(len(attempts))), key=ceilings.__getitem__)

    def authors(self, lms_ids: Collection[object]) -> list[Person]:
        found = [self.people[key] for key in map(str, lms_ids) if key in self.people]
        if not found:
            self.note(_("Left out, as not a student on the roster"))
        return found


def _ceiling(part: Part) -> Decimal:
    mark = mark_of(part)
    return Decimal(part["worth"] or 1) if mark is None else mark


class Connector(ABC):
    """Access to one course's activities, whatever else its credential could reach."""

    def __init__(self, link: CourseLink, user: User, *, retries: bool) -> None:
        self.link, self.user, self.retries = link, user, retries

    @abstractmethod
    def activities(self) -> list[Activity]: ...

    @abstractmethod
    def work(self, activity: Activity, pull: Pull) -> Iterator[Work]: ...

    @abstractmethod
    def gradebook(self, activity: Activity, column: Gradebook) -> Gradebook:
        """Where the activity's grades go.

        That is its own gradebook if the API can write to it safely; else `column`, saying why.
        """

    @abstractmethod
    def has_newer_work(self, activity: Activity, recipient: Recipient) -> bool:
        """Whether they have handed in other work since the pull.

        Asked for grades that go to the column; an activity's own gradebook sees for itself.
        """

    def current_parts(self, attempt: dict[str, Any], stored: list[Part]) -> list[Part]:
        """A quiz attempt's parts as they are now, if the LMS can be asked."""
        return stored
