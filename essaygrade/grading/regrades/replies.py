"""Replying to a request. The student gets the reply only with the mark that it is about."""

import json
from collections.abc import Iterable
from hashlib import sha256

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.courses.models import User
from essaygrade.courses.notices import tell
from essaygrade.grading.models import Delivery, RegradeRequest
from essaygrade.grading.release.released import last_delivery
from essaygrade.grading.release.results import MarkedAnswer, results_of

# Rewording or merging the question changes these, and no reply is about them.
_NOT_THE_MARK = ("question", "question_key", "attempt", "counting")


def marks_to_release(assessment: Assessment) -> dict[int, MarkedAnswer]:
    """By answer, what a release would now give its student."""
    return {mark["answer_id"]: mark for result in results_of(assessment) for mark in result.marks}


def outcome_of(mark: MarkedAnswer | None) -> str:
    """A digest of the points and all that is said of them. Blank for an answer with no mark."""
    if mark is None:
        return ""
    said = {name: value for name, value in mark.items() if name not in _NOT_THE_MARK}
    return sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()


def locked_requests() -> QuerySet[RegradeRequest]:
    """A reply and a delivery both lock the request, so that one of them always sees the other."""
    return RegradeRequest.objects.select_for_update(of=["self"], no_key=True)


def write_reply(actor: User, asked: RegradeRequest, text: str, mark: MarkedAnswer | None) -> None:
    """Reply about this mark, to a locked request. With None, the answer has been superseded."""
    asked.reply, asked.outcome = text, outcome_of(mark)
    asked.replied_by, asked.replied_at = actor, timezone.now()
    asked.save()
    released = last_delivery(asked.answer.student_id, asked.person_id)
    if mark is None or (released and _is_about(asked, released.marks)):
        _send(asked)


def send_waiting_replies(delivery: Delivery) -> None:
    theirs = {"answer__student": delivery.student_id, "person": delivery.person_id}
    for asked in locked_requests().filter(**theirs, sent_at=None):
        if _is_about(asked, delivery.marks):
            _send(asked)


def _is_about(asked: RegradeRequest, marks: Iterable[MarkedAnswer]) -> bool:
    return asked.outcome in map(outcome_of, marks)


def _send(asked: RegradeRequest) -> None:
    asked.sent_at = timezone.now()
    asked.save(update_fields=["sent_at"])
    assessment = asked.answer.question.assessment
    members = User.objects.filter(memberships__course=assessment.course_id)
    titles = {"course": assessment.course.title, "assessment": assessment.title}
    if asked.person and asked.person.user_id:
        tell(
            members.filter(pk=asked.person.user_id),
            lambda: (
                _("Your regrade request in %(course)s has a reply") % titles,
                _("Your request about “%(assessment)s” has a reply, shown with your marks.")
                % titles,
            ),
            reverse("course", args=[assessment.course_id]),
        )
