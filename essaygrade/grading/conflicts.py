"""Refusing to overwrite what someone else decided after the grader's page was loaded."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.answers.points import format_points
from essaygrade.courses.api import Refused
from essaygrade.grading.actions import clash, decision_revision, lock
from essaygrade.grading.filters import ago
from essaygrade.grading.models import Action, Decision, Edit, Evidence, Mark, Placement

_CONTESTED: tuple[type[Decision], ...] = (Mark, Evidence, Placement)
# The fields that say who decided and when, rather than what.
_RECORD = {"id", "action", "is_current", "retired_by", "marked_by", "decided_in"}

_Actions = dict[int, Action]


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
        since = question.actions.filter(pk__gt=seen.revision, undone_by=None)
        # An action that was both done and undone meanwhile changed nothing.
        standing = list(since.exclude(undid__gt=seen.revision))
        others = {one.pk: one for one in standing if one.page != seen.page}
        own = {one.pk: one for one in standing if one.page == seen.page}
        yield
        ours = question.actions.filter(pk__gt=latest)
        if others and not seen.overrules:
            _check(question, list(ours), others, own)
        ours.update(page=seen.page)


def _check(question: Question, ours: list[Action], others: _Actions, own: _Actions) -> None:
    """`own` are the page's earlier actions. What they have overruled is not contested again."""
    since = others | own
    for model in _CONTESTED:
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
                    raise Conflict(_explain(question, by, rival if is_made else None))
    edits = list(Edit.objects.filter(action__in=ours))
    newest_first = list(Edit.objects.filter(action__in=since).reverse()) if edits else []
    for one in edits:
        of_row = [old for old in newest_first if (old.model, old.row_id) == (one.model, one.row_id)]
        for name in one.after:
            last = next((old for old in of_row if any(clash(name, n) for n in old.after)), None)
            if last and last.action_id in others:
                raise Conflict(_explain(question, others[last.action_id], None))


def _touched_by(model: type[Decision], actions: Collection[Action]) -> QuerySet[Any]:
    either = Q(**{f"{model.ORIGIN}__in": actions}) | Q(retired_by__in=actions)
    return model._default_manager.filter(either)


def _without_repeats(rows: list[Decision]) -> list[Decision]:
    """A decision that only replaces its like overwrites nothing: the two graders agree."""
    said = [
        repr([getattr(row, one.attname) for one in row._meta.fields if one.name not in _RECORD])
        for row in rows
    ]
    added = {what for what, row in zip(said, rows, strict=True) if row.is_current}
    retired = {what for what, row in zip(said, rows, strict=True) if not row.is_current}
    repeats = added & retired
    return [row for what, row in zip(said, rows, strict=True) if what not in repeats]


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
    if isinstance(row, Mark) and row.feedback:
        comment = _("Their comment: “%(text)s”") % {"text": Truncator(row.feedback).chars(400)}
        return f"{told % facts} {comment}"
    return told % facts
