"""Which of a question's answers each grader is led to. A share bars nobody from the rest."""

from essaygrade.answers.models import Question
from essaygrade.courses.models import User


def share_of(grader: User, question: Question) -> frozenset[int] | None:
    """The current answers that are the grader's to mark, or None if the question is not split."""
    return None
