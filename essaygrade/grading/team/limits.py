"""Whose work an assistant may see, where the LMS limits them to a group or a section."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Course, Membership, Person, Role, User
from essaygrade.grading.decisions.scope import Scopes
from essaygrade.grading.models import Limit, Reach


@transaction.atomic
def set_limit(
    grader: Membership, assessment: Assessment | None, reach: Reach, people: Collection[Person] = ()
) -> None:
    """Record what the LMS says of one assessment or, with None, of the rest of the course."""
    limit, _new = Limit.objects.get_or_create(
        grader=grader, assessment=assessment, defaults={"reach": reach}
    )
    if (limit.reach, reach) != (Reach.ALLOWED, Reach.UNKNOWN):
        limit.reach = reach
        limit.save(update_fields=["reach"])
    limit.people.set(people)


def allow_everyone(course: Course, limit_ids: Collection[int], is_allowed: bool) -> None:
    """Let assistants see everyone where the LMS does not say whom they may, or take that back."""
    undecided = Limit.objects.filter(
        pk__in=limit_ids, grader__course=course, reach__in=(Reach.UNKNOWN, Reach.ALLOWED)
    )
    if not undecided.update(reach=Reach.ALLOWED if is_allowed else Reach.UNKNOWN):
        raise Refused(_("The LMS has since said whom they may see. Reload the page."))


def waiting_assistants(course: Course, assessments: Collection[Assessment]) -> list[User]:
    """Those who see nobody in some assessment until an instructor allows it."""
    return [
        grader.user
        for grader, limits in _limits_by_grader(course).items()
        if any(Scopes(limits).within(one.pk).is_waiting for one in assessments)
    ]


@dataclass
class Sight:
    """Whom an assistant sees in some assessments."""

    reach: str
    people: list[Person]
    limit_ids: list[int] = field(default_factory=list)
    assessments: list[Assessment] = field(default_factory=list)
    """Empty for all that no other of the assistant's sights names."""


def sights_by_grader(course: Course) -> dict[Membership, list[Sight]]:
    """For each assistant of whom the LMS has spoken, with the rest of the course last."""
    by_grader = _limits_by_grader(course, "people", "assessment")
    return {grader: _sights(limits) for grader, limits in by_grader.items()}


def _sights(limits: list[Limit]) -> list[Sight]:
    def whom(limit: Limit) -> tuple[str, tuple[Person, ...]]:
        return limit.reach, tuple(
            one for one in limit.people.all() if one.role not in (Role.INSTRUCTOR, Role.ASSISTANT)
        ) if limit.reach == Reach.SOME else ()

    of_course = next((one for one in limits if one.assessment_id is None), None)
    usual = whom(of_course) if of_course else (Reach.EVERYONE, ())
    sights = {usual: Sight(usual[0], list(usual[1]))}
    for limit in limits:
        reach, people = key = whom(limit)
        sight = sights.setdefault(key, Sight(reach, list(people)))
        sight.limit_ids.append(limit.pk)
        if limit.assessment and key != usual:
            sight.assessments.append(limit.assessment)
    return sorted(sights.values(), key=lambda sight: not sight.assessments)


def _limits_by_grader(course: Course, *related: str) -> dict[Membership, list[Limit]]:
    limits = Limit.objects.filter(grader__course=course, grader__role=Role.ASSISTANT)
    by_grader = defaultdict(list)
    for limit in limits.select_related("grader__user").prefetch_related(*related).order_by("pk"):
        by_grader[limit.grader].append(limit)
    return by_grader
