"""Refusing to overwrite what someone else decided after the grader's page was loaded."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.answers.points import format_points
from essaygrade.courses.api import Refused
from essaygrade.grading.actions import decision_revision, lock
from essaygrade.grading.filters import ago
from essaygrade.grading.models import Action, Decision, Edit, Evidence, Mark, Placement

_CONTESTED: tuple[type[Decision], ...] = (Mark, Evidence, Placement)


class Conflict(Refused):
    status = 409


@dataclass(frozen=True)
class Seen:
    """What a grader's page shows: the question at a revision, and the page's own actions."""

    revision: int
    page: str
    overrules: bool = False


@contextmanager
def unless_changed(question: Question, seen: Seen) -> Iterator[None]:
    """Roll the block's actions back if they change something that the grader had not seen."""
    with transaction.atomic():
        lock(question)
        latest = decision_revision(question.pk)
        unseen = question.actions.filter(pk__gt=seen.revision).exclude(page=seen.page)
        # An action that was both done and undone meanwhile changed nothing.
        others = list(unseen.filter(undone_by=None).exclude(undid__gt=seen.revision))
        yield
        ours = question.actions.filter(pk__gt=latest)
        if others and not seen.overrules:
            _check(question, list(ours), {action.pk: action for action in others})
        ours.update(page=seen.page)


def _check(question: Question, ours: list[Action], others: dict[int, Action]) -> None:
    for model in _CONTESTED:
        rows, origin = model._default_manager, model.ORIGIN
        changed = rows.filter(Q(**{f"{origin}__in": ours}) | Q(retired_by__in=ours))
        theirs = rows.filter(Q(**{f"{origin}__in": others}) | Q(retired_by__in=others))
        by_answer = defaultdict(list)
        for row in theirs.filter(answer__in=changed.values("answer")).reverse():
            by_answer[row.answer_id].append(row)
        for row in changed.filter(answer__in=by_answer):
            for rival in filter(row.competes_with, by_answer[row.answer_id]):
                made = others.get(getattr(rival, f"{origin}_id"))
                by = made or others[rival.retired_by_id or 0]
                raise Conflict(_explain(question, by, rival if made else None))
    edited = {
        (one.model, one.row_id, name)
        for one in Edit.objects.filter(action__in=ours)
        for name in one.after
    }
    for one in Edit.objects.filter(action__in=others).reverse() if edited else ():
        if any((one.model, one.row_id, name) in edited for name in one.after):
            raise Conflict(_explain(question, others[one.action_id], None))


def _explain(question: Question, action: Action, row: Decision | None) -> str:
    facts = {"who": str(action.actor), "when": ago(action.at)}
    if isinstance(row, Mark) and row.points is not None:
        facts |= {"points": format_points(row.points), "most": format_points(question.max_points)}
        told = _("%(who)s gave an answer here %(points)s / %(most)s %(when)s.")
    elif isinstance(row, Evidence) and row.present:
        told = _("%(who)s confirmed a passage here %(when)s.")
    elif isinstance(row, Evidence) and row.present is False:
        told = _("%(who)s rejected a passage here %(when)s.")
    else:
        told = _("%(who)s changed this %(when)s.")
    return told % facts
