"""Setting aside clusters that make no point, and saying that the naming is done."""

from collections.abc import Collection

from essaygrade.answers.models import Question
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting, append, retire
from essaygrade.grading.decisions.passages import Passage, require_passages
from essaygrade.grading.decisions.scope import actors_scope
from essaygrade.grading.models import ActionKind, Dismissal


def dismiss(actor: User, question: Question, passages: Collection[Passage]) -> None:
    """Take a cluster's sentences off the board. They can still be suggested for an argument."""
    with acting(actor, question, ActionKind.DISMISS) as action:
        require_passages(question, passages)
        new = set(passages) - {Passage.of(row) for row in _dismissals(passages)}
        append(action, [Dismissal(**one._asdict()) for one in sorted(new)])


def bring_back(actor: User, question: Question, passages: Collection[Passage]) -> None:
    with acting(actor, question, ActionKind.BRING_BACK) as action:
        require_passages(question, passages)
        retire(action, Dismissal.objects.filter(pk__in=[row.pk for row in _dismissals(passages)]))


def finish_naming(actor: User, question: Question) -> None:
    with acting(actor, question, ActionKind.FINISH_NAMING) as action:
        # A request that is sent again records nothing.
        if not is_naming_finished(actor, question):
            action.details["is_for_all"] = not actors_scope(actor, question).is_limited
            action.has_changes = True


def is_naming_finished(grader: User, question: Question) -> bool:
    """The rubric is shared, but one who sees only some students speaks only for themselves."""
    said = question.actions.filter(kind=ActionKind.FINISH_NAMING, undone_by=None)
    return any(
        "is_for_all" in details and (details["is_for_all"] or actor == grader.pk)
        for actor, details in said.values_list("actor", "details")
    )


def _dismissals(passages: Collection[Passage]) -> list[Dismissal]:
    """By overlap, since another analysis may have cut the sentences elsewhere."""
    by_essay: dict[int, list[Passage]] = {}
    for one in passages:
        by_essay.setdefault(one.answer_id, []).append(one)
    rows = Dismissal.objects.filter(answer__in=by_essay, is_current=True)
    return [row for row in rows if any(map(Passage.of(row).overlaps, by_essay[row.answer_id]))]
