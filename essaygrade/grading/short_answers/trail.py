"""What a grader has passed on the way through a short-answer question. It is kept per sign-in."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

from django.http import HttpRequest

from essaygrade.answers.models import Question
from essaygrade.grading.decisions.scope import is_in_scope

_REMEMBERED = 200


@dataclass
class Trail:
    """Answers by what the grader did with them, the latest last."""

    left: list[int] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)
    reads_all: bool = False
    """They have chosen to go on reading, though the rest could be looked over."""

    def leave(self, answer_id: int, is_skipped: bool) -> None:
        self.left = [*_without(self.left, answer_id), answer_id][-_REMEMBERED:]
        self.skipped = _without(self.skipped, answer_id)
        if is_skipped:
            self.skipped = [*self.skipped, answer_id][-_REMEMBERED:]

    def return_to(self, answer_id: int) -> None:
        self.left = _without(self.left, answer_id)

    def before(self, answer_id: int | None) -> int | None:
        place = self.left.index(answer_id) if answer_id in self.left else len(self.left)
        return self.left[place - 1] if place else None


def trail_of(request: HttpRequest, question: Question) -> Trail:
    trail = Trail(**request.session.get(f"trail-{question.pk}", {}))
    trail.left = [pk for pk in trail.left if is_in_scope(question, pk)]
    return trail


@contextmanager
def following(request: HttpRequest, question: Question) -> Iterator[Trail]:
    """The trail, which is stored again afterwards."""
    trail = trail_of(request, question)
    yield trail
    request.session[f"trail-{question.pk}"] = asdict(trail)


def _without(answer_ids: list[int], answer_id: int) -> list[int]:
    return [pk for pk in answer_ids if pk != answer_id]
