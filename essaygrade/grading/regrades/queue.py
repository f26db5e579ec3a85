"""The requests that a grader sees, and whether an assessment is closed."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from essaygrade.answers.api import students_of
from essaygrade.answers.models import Assessment
from essaygrade.courses.models import Membership, Role
from essaygrade.grading.decisions.scope import Scopes
from essaygrade.grading.models import RegradeRequest, RegradeWindow
from essaygrade.grading.regrades.replies import marks_to_release, outcome_of
from essaygrade.grading.regrades.windows import in_words, window_of
from essaygrade.grading.release.changes import awaiting_rerelease, has_released, never_released
from essaygrade.grading.release.results import MarkedAnswer


class State(TextChoices):
    OPEN = "open", _("Needs a reply")
    OUTDATED = "outdated", _("The mark has changed since the reply")
    HELD = "held", _("The reply waits for a release")
    UNREACHABLE = "unreachable", _("Replied, but the student has left")
    SENT = "sent", _("Replied")


@dataclass(frozen=True)
class Entry:
    asked: RegradeRequest
    state: State

    @property
    def needs_reply(self) -> bool:
        return self.state in (State.OPEN, State.OUTDATED)


class Queue:
    """One assessment as one grader sees it. Each part is worked out when a page asks for it."""

    def __init__(self, member: Membership, assessment: Assessment) -> None:
        self.assessment, self.scope = assessment, Scopes.of(member).within(assessment.pk)

    @cached_property
    def window(self) -> RegradeWindow | None:
        return window_of(self.assessment)

    @property
    def window_in_words(self) -> str:
        return in_words(self.window)

    @cached_property
    def marks(self) -> dict[int, MarkedAnswer]:
        """By answer, for the whole class."""
        return marks_to_release(self.assessment)

    @cached_property
    def unsent(self) -> list[Entry]:
        return [self.entry(one) for one in self._requests().filter(sent_at=None)]

    @property
    def to_reply(self) -> list[Entry]:
        return [one for one in self.unsent if one.needs_reply]

    @property
    def held(self) -> list[Entry]:
        return [one for one in self.unsent if one.state == State.HELD]

    @property
    def entries(self) -> list[Entry]:
        """Those that need a reply come first, question by question."""
        every = [*self.unsent, *map(self.entry, self._requests().exclude(sent_at=None))]
        return sorted(every, key=lambda one: (not one.needs_reply, one.state != State.HELD))

    @cached_property
    def is_released(self) -> bool:
        return has_released(self.assessment)

    @cached_property
    def changed(self) -> int:
        """How many students' marks have changed since they were released."""
        return 0 if self.scope.is_limited else awaiting_rerelease(self.assessment)

    @cached_property
    def left_out(self) -> int:
        return 0 if self.scope.is_limited else never_released(self.assessment)

    @cached_property
    def is_closed(self) -> bool:
        """Nothing is left to do. A limited assistant cannot be told, as it is about everyone."""
        if self.scope.is_limited or not (self.window and self.window.has_ended):
            return False
        return self.is_released and not (
            self.to_reply or self.held or self.changed or self.left_out
        )

    def entry(self, asked: RegradeRequest) -> Entry:
        if asked.sent_at:
            return Entry(asked, State.SENT)
        if not asked.replied_at:
            return Entry(asked, State.OPEN)
        if not self._can_be_released_to(asked):
            return Entry(asked, State.UNREACHABLE)
        is_current = asked.outcome == outcome_of(self.marks.get(asked.answer_id))
        return Entry(asked, State.HELD if is_current else State.OUTDATED)

    def _requests(self) -> QuerySet[RegradeRequest]:
        theirs = RegradeRequest.objects.filter(
            self.scope.condition("answer__"), answer__question__assessment=self.assessment
        )
        related = theirs.select_related("answer__question", "answer__student")
        return related.order_by("answer__question_id", "pk")

    def _can_be_released_to(self, asked: RegradeRequest) -> bool:
        person = asked.person_id
        return person is None or (asked.answer.student_id, person) in self._recipients

    @cached_property
    def _recipients(self) -> set[tuple[int, int]]:
        enrolled = students_of(self.assessment).filter(people__role=Role.STUDENT)
        return set(enrolled.values_list("pk", "people"))
