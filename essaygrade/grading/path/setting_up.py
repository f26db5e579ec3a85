"""The first step, in which an instructor checks a question's points and reference answers."""

from essaygrade.answers.models import Question
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting
from essaygrade.grading.models import Action, ActionKind

# Whoever has begun to grade has gone past it.
_PAST_IT = (
    ActionKind.SET_UP,
    ActionKind.MARK,
    ActionKind.MARK_GROUP,
    ActionKind.ACCEPT,
    ActionKind.LOOK_OVER,
    ActionKind.DECIDE,
    ActionKind.FINISH_NAMING,
)


def is_set_up(question: Question, known: Action | None = None) -> bool:
    """`known` is any of its actions that has been loaded, which may spare the query."""
    if known and known.kind in _PAST_IT:
        return True
    return question.actions.filter(kind__in=_PAST_IT).exists()


def finish_setting_up(actor: User, question: Question) -> None:
    """The instructor has seen the maximum, so it is a guess no longer."""
    with acting(actor, question, ActionKind.SET_UP):
        Question.objects.filter(pk=question.pk).update(is_max_guessed=False)
