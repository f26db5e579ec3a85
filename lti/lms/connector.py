"""What the tool needs of an LMS. `lti.lms.moodle` and `lti.lms.canvas` each provide it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeVar

from django.utils.translation import gettext as _

from essaygrade.answers.records import Counting, DocumentRecord, Kind
from essaygrade.courses.models import Person, User
from lti.lms.absence import Circumstances, Enquiry
from lti.lms.attachments import Undownloaded
from lti.lms.gradebook import Gradebook, Part, Recipient
from lti.lms.rubrics import Rubric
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
    note: str = ""
    """What the question tells its graders, unless that has become the reference."""
    is_right: bool = False
    """The LMS has found this short answer wholly right, so it arrives marked."""


@dataclass(frozen=True)
class Attempt:
    responses: Sequence[Response]
    key: dict[str, Any]
    """What the connector needs to find it again. It is stored as JSON."""
    parts: Sequence[Part] = ()
    circumstances: Circumstances = Circumstances()


@dataclass(frozen=True)
class Work:
    """What one person or group handed in."""

    author_key: str
    people: Sequence[Person]
    attempts: Sequence[Attempt]
    """Every one that can count, oldest first."""
    alias: str = ""
    """A group's name, or the stand-in for an anonymous author's."""
    members: Collection[str] = ()
    """The REST identifiers of all its authors, on the roster or not."""

    @property
    def responses(self) -> list[Response]:
        return [response for attempt in self.attempts for response in attempt.responses]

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

    def authors(self, lms_ids: Collection[object]) -> list[Person]:
        found = [self.people[key] for key in map(str, lms_ids) if key in self.people]
        if not found:
            self.note(_("Left out, as not a student on the roster"))
        return found


class Connector(ABC):
    """Access to one course's activities, whatever else its credential could reach."""

    def __init__(self, link: CourseLink, user: User, *, retries: bool) -> None:
        self.link, self.user, self.retries = link, user, retries

    @abstractmethod
    def activities(self) -> list[Activity]: ...

    @cached_property
    def listed(self) -> list[Activity]:
        """The activities, asked for once."""
        return self.activities()

    @abstractmethod
    def work(self, activity: Activity, pull: Pull) -> Iterator[Work]: ...

    @abstractmethod
    def rubric(self, activity: Activity) -> Rubric | None:
        """An assignment's rubric or marking guide, if it has one that can be used as criteria."""

    @abstractmethod
    def gradebook(self, activity: Activity, column: Gradebook) -> Gradebook:
        """Where the activity's grades go.

        That is its own gradebook if the API can write to it safely; else `column`, saying why.
        """

    @abstractmethod
    def has_newer_work(self, activity: Activity, recipient: Recipient) -> bool:
        """Whether the LMS now counts work of theirs that is not among the pulled attempts.

        Asked for grades that go to the column; an activity's own gradebook warns RESUBMITTED.
        """

    @abstractmethod
    def hides_grades(self, activity: Activity, person: Person) -> bool:
        """Whether the activity keeps its own grade from this student just now."""

    @abstractmethod
    def enquiry(self, activity: Activity) -> Enquiry:
        """What asks whether someone has handed in, and until when they may."""

    def counting(self, activity: Activity) -> Counting:
        """How the activity makes one grade of several attempts."""
        return Counting.LAST

    def current_parts(self, activity: Activity, recipient: Recipient) -> list[Sequence[Part]]:
        """The parts of each pulled attempt as they are now, if the LMS can be asked."""
        return [attempt.parts for attempt in recipient.attempts]
