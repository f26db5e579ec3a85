"""What a question holds, read in one query, so that a page need not ask for what it lacks.

A question that was found for a page carries its inventory until the next change to it. Any other,
such as a job's, may hold anything. Every change is decided from the rows themselves.
"""

from functools import cache
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Exists, Func, IntegerField, OuterRef, QuerySet, Subquery

from essaygrade.answers.models import Answer, Question
from essaygrade.grading.models import (
    Action,
    Assignment,
    Claim,
    Criterion,
    Dismissal,
    Placement,
    Precedent,
    RubricItem,
    TakenOut,
)

_CARRIED = "_inventory"


class Version(NamedTuple):
    """It changes whenever the decisions that count do."""

    revision: int = 0
    """It rises with every action."""
    # A resubmission or a withdrawal takes decisions out of use without an action.
    newest_answer: int = 0
    answers: int = 0


class Inventory(NamedTuple):
    version: Version | None = None
    has_superseded: bool = True
    has_items: bool = True
    has_criteria: bool = True
    has_assignments: bool = True
    has_precedent: bool = True
    has_placements: bool = True
    has_taken_out: bool = True
    has_dismissals: bool = True
    has_claims: bool = True


def take_inventory(question: Question) -> Version:
    """Have the question carry its inventory. Call it before reading any decision."""
    version, flags = _read(question.pk)
    vars(question)[_CARRIED] = Inventory(version, *flags)
    return version


def drop_inventory(question: Question) -> None:
    vars(question).pop(_CARRIED, None)


def inventory_of(question: Question) -> Inventory:
    return vars(question).get(_CARRIED) or Inventory()


def version_of(question: Question) -> Version:
    return inventory_of(question).version or _read(question.pk)[0]


def _read(question_id: int) -> tuple[Version, list[bool]]:
    sql, params = _statement(connection.vendor)
    with connection.cursor() as cursor:
        cursor.execute(sql, [*params, question_id])
        row = cursor.fetchone() or ()
    count = len(Version._fields)
    return Version(*(one or 0 for one in row[:count])), [bool(one) for one in row[count:]]


@cache
def _statement(_vendor: str) -> tuple[str, tuple[Any, ...]]:
    """Its last parameter, the question, is left out. Making it takes longer than running it."""
    own, of_answers = {"question": OuterRef("pk")}, {"answer__question": OuterRef("pk")}
    current = Answer.objects.filter(**own, is_current=True)
    columns = {
        "revision": _over(Action.objects.filter(**own), "MAX"),
        "newest_answer": _over(current, "MAX"),
        "answer_count": _over(current, "COUNT"),
        "has_superseded": Exists(Answer.objects.filter(**own, is_current=False)),
        "has_items": Exists(RubricItem.objects.filter(**own, is_deleted=False)),
        "has_criteria": Exists(Criterion.objects.filter(**own, is_deleted=False)),
        "has_assignments": Exists(Assignment.objects.filter(**own)),
        "has_precedent": Exists(Precedent.objects.filter(**own)),
        "has_placements": Exists(Placement.objects.filter(**of_answers)),
        "has_taken_out": Exists(TakenOut.objects.filter(**of_answers, is_current=True)),
        "has_dismissals": Exists(Dismissal.objects.filter(**of_answers, is_current=True)),
        "has_claims": Exists(Claim.objects.filter(**of_answers)),
    }
    in_order = ["revision", "newest_answer", "answer_count", *Inventory._fields[1:]]
    asked = Question.objects.filter(pk=0).order_by().annotate(**columns).values_list(*in_order)
    sql, params = asked.query.sql_with_params()
    return sql, params[:-1]


def _over(rows: QuerySet[Any], function: str) -> Subquery:
    total = Func("pk", function=function, output_field=IntegerField())
    return Subquery(rows.order_by().values_list(total))
