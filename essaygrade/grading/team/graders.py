"""A course's graders, and which questions each is asked to grade. An assignment bars nobody."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.courses.api import set_role
from essaygrade.courses.models import Course, Membership, Role, User
from essaygrade.grading.models import Assignment
from essaygrade.grading.team.progress import progress_of

Pair = tuple[int, int]
"""The IDs of a question and of a grader's membership."""


def graders_of(course: Course) -> QuerySet[Membership]:
    graders = course.memberships.filter(role__in=(Role.INSTRUCTOR, Role.ASSISTANT))
    return graders.select_related("user").order_by("pk")


def graders_by_question(course: Course) -> defaultdict[int, list[Membership]]:
    assignments = Assignment.objects.filter(grader__in=graders_of(course))
    by_question = defaultdict(list)
    for one in assignments.select_related("grader__user").order_by("grader_id"):
        by_question[one.question_id].append(one.grader)
    return by_question


@transaction.atomic
def change_assignments(
    assessment: Assessment, added: Collection[Pair], removed: Collection[Pair]
) -> None:
    questions = set(assessment.questions.values_list("pk", flat=True))
    graders = set(graders_of(assessment.course).values_list("pk", flat=True))
    if not all(question in questions and grader in graders for question, grader in added):
        raise Refused(_("A question or a grader here has been removed. Reload the page."))
    stored = Assignment.objects.filter(question__assessment=assessment)
    ended = [one.pk for one in stored if (one.question_id, one.grader_id) in removed]
    stored.filter(pk__in=ended).delete()
    Assignment.objects.bulk_create(
        [Assignment(question_id=question, grader_id=grader) for question, grader in added],
        ignore_conflicts=True,
    )


@transaction.atomic
def split_evenly(assessment: Assessment, grader_ids: Sequence[int]) -> None:
    """Give each question to one grader, so that all have about as many ungraded answers."""
    if not grader_ids:
        raise Refused(_("Tick the graders to split the questions between."))
    loads, pairs = dict.fromkeys(grader_ids, (0, 0)), []
    for one in sorted(progress_of(assessment.questions.all()), key=lambda one: -one.unmarked):
        grader = min(loads, key=loads.__getitem__)
        answers, questions = loads[grader]
        loads[grader] = answers + one.unmarked, questions + 1
        pairs.append((one.question.pk, grader))
    Assignment.objects.filter(question__assessment=assessment).delete()
    change_assignments(assessment, pairs, ())


@transaction.atomic
def set_local_grader(actor: User, course: Course, username: str, role: Role | None) -> User:
    """Add a local account to a course that has no LMS, change its role or, with None, remove it."""
    # Two instructors who remove each other at once must not both succeed.
    Course.objects.select_for_update(no_key=True).get(pk=course.pk)
    if course.is_managed_elsewhere:
        raise Refused(_("This course's graders come from the LMS. Change their roles there."))
    user = User.objects.filter(username=username, is_local=True).first()
    if user is None or (role and not user.is_active):
        raise Refused(
            _("No account is named “%(name)s”. You can invite them instead.")
            % {"name": username[:150]}
        )
    set_role(course, user, role, actor)
    if not course.memberships.filter(role=Role.INSTRUCTOR, user__is_active=True).exists():
        raise Refused(_("A course needs an instructor. Add another one first."))
    return user
