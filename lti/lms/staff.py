"""What an LMS says of a course's staff: their roles, and whose work each may see."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from essaygrade.courses.models import Role
from essaygrade.courses.roster import Member
from essaygrade.grading.models import Reach
from lti.models import CourseLink, Source
from lti.protocol.replies import Json


@dataclass(frozen=True)
class Enrolled(Member):
    """Someone as the roster or their own launch describes them."""

    custom: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Sight:
    """Whose work the LMS lets someone see."""

    reach: Reach
    subjects: Collection[str] | None = ()
    """With SOME, who they are; None if the LMS has not answered that."""


class Staff:
    """One reading of a course's staff. This base class has the roster alone to go by."""

    limits_activities = False
    """Whether an activity can have a limit other than the course's."""

    def __init__(
        self,
        link: CourseLink,
        roster: Sequence[Enrolled],
        launcher: Enrolled | None,
        *,
        retries: bool,
    ) -> None:
        """The roster is empty if it could not be read."""
        self.link, self.launcher, self.retries = link, launcher, retries
        self.roster = {one.subject: one for one in roster}

    def roles(self, subjects: Collection[str]) -> dict[str, Role | None]:
        """The roles of those whom the LMS is sure of."""
        return {one: self.roster[one].role for one in subjects if one in self.roster}

    def listed_as_learners(self) -> set[str]:
        """Those who teach, although the roster calls them students."""
        return set()

    def sight(self, subject: str, source: Source | None) -> Sight:
        """In one activity or, with None, in the course. Raises Refused if the LMS fails."""
        return Sight(Reach.UNKNOWN)
