"""Whose work an assistant may see, where the LMS limits them to a group or a section."""

from collections.abc import Collection

from django.db import transaction

from essaygrade.answers.models import Assessment
from essaygrade.courses.models import Membership, Person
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
