"""A student's side: making a request about a released mark, and what they see of it."""

from collections import defaultdict
from dataclasses import dataclass

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from essaygrade.answers.models import Answer
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.courses.notices import tell
from essaygrade.grading.decisions.actions import lock
from essaygrade.grading.decisions.marks import current_marks
from essaygrade.grading.decisions.scope import Scopes
from essaygrade.grading.models import Delivery, RegradeRequest
from essaygrade.grading.regrades.windows import in_words, window_of
from essaygrade.grading.release.results import MarkedAnswer
from essaygrade.grading.team.graders import graders_of

LONGEST_REASON = 2000


@dataclass(frozen=True)
class Thread:
    """What one student sees of the requests about one of their answers."""

    own: list[RegradeRequest]
    is_asked_by_another: bool
    """A member of their group has a request open. What that says is not for the others."""
    can_ask: bool


def threads_of(delivery: Delivery) -> dict[int, Thread]:
    """By answer. A request about an earlier version is shown with the later one."""
    window = window_of(delivery.release.assessment)
    answers = Answer.objects.filter(student=delivery.student_id)
    slots = {pk: slot for pk, *slot in answers.values_list("pk", "question", "attempt")}
    by_slot = defaultdict(list)
    for one in RegradeRequest.objects.filter(answer__in=slots):
        by_slot[tuple(slots[one.answer_id])].append(one)
    threads = {}
    for pk, slot in slots.items():
        asked = by_slot[tuple(slot)]
        askers = [one.person_id for one in asked if one.answer_id == pk and not one.sent_at]
        threads[pk] = Thread(
            [one for one in asked if one.person_id == delivery.person_id],
            is_asked_by_another=any(one != delivery.person_id for one in askers),
            can_ask=bool(window and window.is_open and not askers),
        )
    return threads


@transaction.atomic
def ask(delivery: Delivery, mark: MarkedAnswer, reason: str) -> None:
    """Make a request about one of the marks of a delivery that its student can see."""
    answer = Answer.objects.filter(pk=mark["answer_id"], student=delivery.student_id).first()
    if answer is None:
        raise Refused(_("This question has been deleted."))
    lock(answer.question)
    if waiting := answer.regrade_requests.filter(sent_at=None).first():
        if (waiting.person_id, waiting.reason) == (delivery.person_id, reason):
            return
        raise Refused(_("A request about this answer is already waiting for a reply."))
    window = window_of(delivery.release.assessment)
    if not (window and window.is_open):
        raise Refused(in_words(window) or _("Your instructor has not opened regrade requests."))
    answer.regrade_requests.create(person_id=delivery.person_id, contested=mark, reason=reason)

    assessment = answer.question.assessment
    titles = {"course": assessment.course.title, "assessment": assessment.title}
    tell(
        _responsible_for(answer),
        lambda: (
            _("A regrade request in %(course)s") % titles,
            _("A student has asked about a mark in “%(assessment)s”.") % titles,
        ),
        reverse("regrades", args=[assessment.course_id, assessment.pk]),
    )


def _responsible_for(answer: Answer) -> list[User]:
    """The instructors, and of the assistants who may see it, its marker and those assigned."""
    question = answer.question
    involved = {mark.marked_by_id for mark in current_marks([answer.pk]).values()}
    involved.update(question.assignments.values_list("grader__user", flat=True))
    return [
        one.user
        for one in graders_of(question.assessment.course)
        if (one.can_manage or one.user_id in involved)
        and Scopes.of(one).within(question.assessment_id).has(question, answer.pk)
    ]
