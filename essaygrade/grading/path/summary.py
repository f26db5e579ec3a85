"""How an assessment's answers were marked, and so how much reading was saved."""

from dataclasses import dataclass

from django.db.models import Count, Q

from essaygrade.courses.models import User
from essaygrade.grading.checking.pool import BLANK
from essaygrade.grading.decisions.marks import marks_in_scope
from essaygrade.grading.models import How
from essaygrade.grading.team.progress import Progress


@dataclass(frozen=True)
class Tally:
    progress: Progress
    read: int
    """Identical answers are read once."""
    unseen: int
    imported: int
    by_others: int

    @property
    def looked_over(self) -> int:
        return self.progress.marked - self.read - self.unseen - self.imported


def tally_of(grader: User, progress: Progress) -> Tally:
    read, imported = Q(how=How.READ), Q(how=How.IMPORTED)
    counts = marks_in_scope(progress.question).aggregate(
        texts=Count("answer__text", filter=read & Q(answer__is_readable=True), distinct=True),
        originals=Count("pk", filter=read & Q(answer__is_readable=False)),
        unseen=Count("pk", filter=Q(was_shown=False) & ~BLANK),
        imported=Count("pk", filter=imported),
        by_others=Count("pk", filter=~Q(marked_by=grader) & ~imported),
    )
    return Tally(progress, counts.pop("texts") + counts.pop("originals"), **counts)
