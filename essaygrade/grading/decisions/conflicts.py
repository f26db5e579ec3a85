"""Refusing to overwrite what someone else decided after the grader's page was loaded."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.answers.points import format_points
from essaygrade.core.errors import Refused
from essaygrade.core.wording import ago
from essaygrade.grading.decisions.actions import clash, turn_of
from essaygrade.grading.models import Action, Decision, Edit, Evidence, Mark, Placement, Rating

_CONTESTED: tuple[type[Decision], ...] = (Mark, Evidence, Placement, Rating)

_Actions = dict[int, Action]


class Conflict(Refused):
    """A refusal to overwrite a newer decision.

    With the revision at which it was found, the grader may overrule all up to there.
    """

    status = 409

    def __init__(self, message: str, revision: int | None = None, answer_id: int = 0) -> None:
        super().__init__(message)
        self.answer_id = answer_id
        self.headers = {} if revision is None else {"Revision": str(revision)}


@dataclass(frozen=True)
class Seen:
    """What a grader's page shows: the question at a revision, and the page's own actions."""

    revision: int
    page: str
    most: Decimal | None = None


@contextmanager
def unless_changed(question: Question, seen: Seen) -> Iterator[None]:
    """Roll the block's actions back if they change something that the grader had not seen."""
    with turn_of(seen.page, question) as ours:
        since, most = list(question.actions.filter(pk__gt=seen.revision)), question.max_points
        # An action that was both done and undone meanwhile changed nothing.
        undoing = {one.undone_by_id for one in since}
        standing = [one for one in since if not one.undone_by_id and one.pk not in undoing]
        others = {one.pk: one for one in standing if one.page != seen.page}
        own = {one.pk: one for one in standing if one.page == seen.page}
        yield
        if seen.most not in (None, most) and _gives_points(ours):
            raise changed_maximum(most)
        if others and (found := _overwritten(question, ours, others, own)):
            reason, answer_id = found
            raise Conflict(reason, max(one.pk for one in since), answer_id)


def changed_maximum(most: Decimal) -> Conflict:
    """The conflict for points given on a page that showed another maximum.

    It cannot be overruled, since the points were meant for another maximum.
    """
    told = _("The question is now out of %(most)s points. Reload the page, and give them again.")
    return Conflict(told % {"most": format_points(most)})


def _gives_points(actions: list[Action]) -> bool:
    priced = Q(after__has_any_keys=["points", "floor", "cap"]) | Q(after__is_deleted=False)
    edits = Edit.objects.filter(priced, action__in=actions)
    typed = Rating.objects.filter(action__in=actions, points__isnull=False)
    return Mark.objects.filter(decided_in__in=actions).exists() or edits.exists() or typed.exists()


def _overwritten(
    question: Question, ours: list[Action], others: _Actions, own: _Actions
) -> tuple[str, int] | None:
    """`own` are the page's earlier actions. What they have overruled is not contested again."""
    since, touched = others | own, {model for one in ours for model in one.touched}
    for model in (one for one in _CONTESTED if one in touched):
        changed = _without_repeats(list(_touched_by(model, ours)))
        answers = {row.answer_id for row in changed}
        by_answer = defaultdict(list)
        for row in _touched_by(model, since.values()).filter(answer__in=answers):
            if made := since.get(getattr(row, f"{model.ORIGIN}_id")):
                by_answer[row.answer_id].append((made, row, True))
            if retired := since.get(row.retired_by_id):
                by_answer[row.answer_id].append((retired, row, False))
        for row in changed:
            events = [one for one in by_answer[row.answer_id] if row.competes_with(one[1])]
            if events:
                by, rival, is_made = max(events, key=lambda one: (one[0].pk, one[2], one[1].pk))
                if by.pk in others:
                    return _explain(question, by, rival if is_made else None), row.answer_id
    edits = list(Edit.objects.filter(action__in=ours)) if Edit in touched else []
    newest_first = list(Edit.objects.filter(action__in=since).reverse()) if edits else []
    for one in edits:
        of_row = [old for old in newest_first if (old.model, old.row_id) == (one.model, one.row_id)]
        for name in one.after:
            last = next((old for old in of_row if any(clash(name, n) for n in old.after)), None)
            if last and last.action_id in others:
                return _explain(question, others[last.action_id], None), 0
    return None


def _touched_by(model: type[Decision], actions: Collection[Action]) -> QuerySet[Any]:
    either = Q(**{f"{model.ORIGIN}__in": actions}) | Q(retired_by__in=actions)
    return model._default_manager.filter(either)


def _without_repeats(rows: list[Decision]) -> list[Decision]:
    """A decision that only replaces its like overwrites nothing: the two graders agree."""
    added = {row.content for row in rows if row.is_current}
    repeats = added & {row.content for row in rows if not row.is_current}
    return [row for row in rows if row.content not in repeats]


def _explain(question: Question, action: Action, row: Decision | None) -> str:
    facts = {"who": str(action.actor), "when": ago(action.at)}
    if isinstance(row, Mark) and row.points is not None:
        facts |= {"points": format_points(row.points), "most": format_points(question.max_points)}
        told = _("%(who)s gave an answer here %(points)s / %(most)s %(when)s.")
    elif isinstance(row, Evidence) and row.present:
        told = _("%(who)s confirmed a passage here %(when)s.")
    elif isinstance(row, Evidence) and row.present is False:
        told = _("%(who)s rejected a passage here %(when)s.")
    elif isinstance(row, Rating) and (row.level or row.points is not None):
        given = row.level.name if row.level else format_points(row.points)
        facts |= {"given": given, "criterion": row.criterion.name}
        told = _("%(who)s gave this essay “%(given)s” for “%(criterion)s” %(when)s.")
    else:
        told = _("%(who)s changed this %(when)s.")
    if isinstance(row, Mark) and row.feedback:
        comment = _("Their comment: “%(text)s”") % {"text": Truncator(row.feedback).chars(400)}
        return f"{told % facts} {comment}"
    return told % facts
