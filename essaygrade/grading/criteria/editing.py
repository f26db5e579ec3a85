"""Adding, changing and removing a question's criteria."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.criteria.records import CriterionRecord, LevelRecord
from essaygrade.grading.decisions.actions import acting, edit
from essaygrade.grading.decisions.rubric import (
    check_rubric,
    live_criteria,
    require_short_enough,
    require_within_maximum,
)
from essaygrade.grading.decisions.totals import refresh_totals
from essaygrade.grading.models import Action, ActionKind, Criterion, Level

_LONGEST_NAME = 200


@dataclass(frozen=True)
class Changes:
    """What the criteria's page posts. A key is a stored row's ID, or "" for a new one.

    Whatever it does not name stays, since a colleague may have added that meanwhile.
    """

    criteria: Sequence[CriterionRecord]
    removed_criteria: Collection[int] = ()
    removed_levels: Collection[int] = ()


def save_criteria(actor: User, question: Question, changes: Changes) -> None:
    with acting(actor, question, ActionKind.CHANGE_CRITERIA) as action:
        stored = {str(one.pk): one for one in question.criteria.prefetch_related("levels")}
        for criterion in question.criteria.filter(pk__in=changes.removed_criteria):
            edit(action, criterion, is_deleted=True)
        levels = Level.objects.filter(criterion__question=question)
        for level in levels.filter(pk__in=changes.removed_levels):
            edit(action, level, is_deleted=True)
        for record in changes.criteria:
            if record.key and record.key not in stored:
                raise Refused(_("This page is out of date. Reload it."))
            old = stored.get(record.key)
            require_within_maximum(question, record.name, record.size)
            known = {str(one.pk): one for one in old.levels.all()} if old else {}
            put_criterion(action, record, old, known)
        check_rubric(question)
        refresh_totals(action)


def new_among(question: Question, records: Sequence[CriterionRecord]) -> list[CriterionRecord]:
    """Those whose names the question does not have yet."""
    taken = {one.name.casefold() for one in live_criteria(question)}
    return [one for one in records if " ".join(one.name.split()).casefold() not in taken]


def add_criteria(action: Action, records: Sequence[CriterionRecord]) -> None:
    """Add those that are new. The caller checks the rubric, and sums the marks anew."""
    for record in new_among(action.question, records):
        require_within_maximum(action.question, record.name, record.size)
        put_criterion(action, record, None, {})


def put_criterion(
    action: Action,
    record: CriterionRecord,
    stored: Criterion | None,
    levels: Mapping[str, Level],
    *,
    is_from_lms: bool = False,
) -> None:
    """Make a stored criterion, or a new one, say what the record does.

    `levels` are the stored ones that the record's stand for, by their keys.
    """
    fields = _fields(record, is_from_lms)
    if record.points is not None and record.points <= 0:
        raise Refused(_("The maximum of “%(name)s” must be above zero.") % fields)
    if is_from_lms:
        fields["lms_digest"] = record.digest
        if stored and stored.lms_key:
            # Its points are the LMS's own again, so those typed for it go back to that scale too.
            fields["factor"] = stored.lms_factor
        elif stored:
            fields["lms_factor"] = stored.factor
    # Stored as deleted and then restored, so that undo has an edit to take back.
    criterion = stored or Criterion.objects.create(
        question=action.question, is_deleted=True, **fields
    )
    edit(action, criterion, is_deleted=False, **fields)
    for one in record.levels:
        fields = _fields(one, is_from_lms)
        # A new criterion's levels come and go with it.
        level = levels.get(one.key) or criterion.levels.create(is_deleted=bool(stored), **fields)
        edit(action, level, is_deleted=False, **fields)


def _fields(record: CriterionRecord | LevelRecord, is_from_lms: bool) -> dict[str, Any]:
    name = " ".join(record.name.split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise Refused(_("Give each criterion and level a name of up to 200 characters."))
    require_short_enough(record.description)
    fields = {"name": name, "description": record.description, "points": record.points}
    # The page has only the rounded points, so saving it leaves the exact ones alone.
    if is_from_lms or record.exact:
        fields["exact"] = record.exact
    return fields | ({"lms_key": record.key} if is_from_lms else {})
