"""Released marks as their student sees them."""

from dataclasses import dataclass

from django.db.models import F

from essaygrade.answers.models import Answer
from essaygrade.courses.models import Membership
from essaygrade.grading.models import Delivery
from essaygrade.grading.outbox import delivered
from essaygrade.grading.results import Comment, MarkedAnswer


@dataclass(frozen=True)
class Stretch:
    """A part of an answer's text, with the comments on it."""

    text: str
    comments: list[str]


@dataclass(frozen=True)
class Report:
    delivery: Delivery
    answers: list[tuple[MarkedAnswer, list[Stretch]]]


def reports_for(member: Membership) -> list[Report]:
    """The latest release of each assessment, unless the LMS was hiding its grade."""
    own = delivered().filter(
        person__course=member.course,
        person__user=member.user,
        # A match that has since been corrected was to someone else's work.
        student__people=F("person"),
    )
    latest = {one.release.assessment_id: one for one in own.select_related("release__assessment")}
    return [report_of(latest[key]) for key in sorted(latest) if not latest[key].hidden]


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
