"""Serving each ungraded answer to one grader at a time."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from essaygrade.answers.models import Question
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import lock_only
from essaygrade.grading.decisions.inventory import inventory_of
from essaygrade.grading.decisions.marks import marked_ids
from essaygrade.grading.decisions.scope import in_scope
from essaygrade.grading.models import Claim
from essaygrade.grading.team.shares import share_of

CLAIM = timedelta(minutes=20)


def claim_first(
    grader: User,
    question: Question,
    candidates: Iterable[Sequence[int]],
    *,
    check_share: bool = True,
) -> list[int]:
    """Claim the first candidate that no colleague holds, and return its ungraded answers.

    A candidate is the answers that are read as one, such as identical ones. The grader's earlier
    claims on the question end. Only their share is claimed, unless `check_share` is false: for an
    answer that they have chosen, or candidates that are from their share already.
    """
    share = share_of(grader, question) if check_share else None
    return _claim(grader, question, candidates, share)


@transaction.atomic
def _claim(
    grader: User,
    question: Question,
    candidates: Iterable[Sequence[int]],
    share: frozenset[int] | None,
) -> list[int]:
    lock_only(question)
    now, claims = timezone.now(), Claim.objects.filter(answer__question=question)
    claims.filter(Q(grader=grader) | Q(until__lte=now)).delete()
    held, marked = set(claims.values_list("answer", flat=True)), marked_ids(question)
    for candidate in candidates:
        waiting = [pk for pk in candidate if pk not in marked and (share is None or pk in share)]
        if waiting and held.isdisjoint(waiting):
            Claim.objects.bulk_create(
                Claim(answer_id=pk, grader=grader, until=now + CLAIM) for pk in waiting
            )
            return waiting
    return []


def held_by_colleagues(grader: User, question: Question) -> set[int]:
    if not inventory_of(question).has_claims:
        return set()
    return set(colleagues_claims(grader, question).values_list("answer", flat=True))


def colleagues_claims(grader: User, question: Question) -> QuerySet[Claim]:
    return in_scope(question, _held_by_others(grader))


def held_by_colleague(grader: User, answer_id: int) -> User | None:
    claim = _held_by_others(grader).filter(answer=answer_id).select_related("grader").first()
    return claim.grader if claim else None


def _held_by_others(grader: User) -> QuerySet[Claim]:
    return Claim.objects.filter(until__gt=timezone.now()).exclude(grader=grader)
