"""Released marks as their student sees them."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import F

from essaygrade.answers.models import Answer
from essaygrade.courses.models import Membership
from essaygrade.grading.models import Delivery
from essaygrade.grading.release.outbox import delivered
from essaygrade.grading.release.results import Comment, MarkedAnswer
from essaygrade.grading.release.zeros import without_lapsed_zeros

SHOWN_ELSEWHERE: list[Callable[[list[Delivery]], list[Delivery]]] = []
"""An app that sends grades to a gradebook adds what picks those that it shows a student now."""


@dataclass(frozen=True)
class Stretch:
    """A part of an answer's text, with the comments on it."""

    text: str
    comments: list[str]


@dataclass(frozen=True)
class Report:
    """One released assessment, as its student sees it."""

    delivery: Delivery
    answers: list[tuple[MarkedAnswer, list[Stretch]]]
    partly_shown: set[int]
    """The answers that have more in them than their text, such as a figure."""


def reports_for(member: Membership) -> list[Report]:
    """The latest release of each assessment, unless the LMS may be hiding its grade."""
    own = delivered().filter(
        person__course=member.course,
        person__user=member.user,
        # A match that has since been corrected was to someone else's work.
        student__people=F("person"),
    )
    latest = {one.release.assessment_id: one for one in own.select_related("release__assessment")}
    shown = without_lapsed_zeros([latest[key] for key in sorted(latest)])
    for pick in SHOWN_ELSEWHERE:
        shown = pick(shown)
    return [report_of(one) for one in shown]


def last_delivery(student_id: int, person_id: int | None) -> Delivery | None:
    """What was last released of a student's work: to this person, or with None by private link."""
    rows = delivered().filter(student=student_id, person=person_id)
    return rows.select_related("release__assessment__course").last()


def report_of(delivery: Delivery) -> Report:
    marks: list[MarkedAnswer] = delivery.marks
    answers = Answer.objects.filter(student=delivery.student_id)
    texts = dict(answers.values_list("pk", "text"))
    return Report(
        delivery,
        [
            (mark, _stretches(texts[mark["answer_id"]], mark["comments"]))
            for mark in marks
            if mark["answer_id"] in texts
        ],
        set(answers.filter(is_readable=False).values_list("pk", flat=True)),
    )


def _stretches(text: str, comments: list[Comment]) -> list[Stretch]:
    """Overlapping passages share a stretch."""
    spans: list[tuple[int, int, list[str]]] = []
    for comment in sorted(comments, key=lambda comment: comment["start"]):
        start, end, texts = comment["start"], comment["end"], [comment["text"]]
        if spans and start < spans[-1][1]:
            start, earlier_end, earlier_texts = spans.pop()
            end, texts = max(end, earlier_end), earlier_texts + texts
        spans.append((start, end, texts))
    stretches, place = [], 0
    for start, end, texts in spans:
        stretches += [Stretch(text[place:start].strip(), []), Stretch(text[start:end], texts)]
        place = end
    return [one for one in [*stretches, Stretch(text[place:].strip(), [])] if one.text]
