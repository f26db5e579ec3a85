"""Released marks: as their student sees them, and whether they have changed since."""

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256

from django.core.cache import cache
from django.db.models import Count, F, Max, Q, QuerySet, Sum

from essaygrade.answers.models import Answer, Assessment
from essaygrade.courses.models import Membership, Role, Student
from essaygrade.grading.models import Action, Delivery
from essaygrade.grading.release.outbox import delivered
from essaygrade.grading.release.results import Comment, MarkedAnswer, results_of
from essaygrade.grading.release.zeros import standing_zeros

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


def reports_for(member: Membership) -> list[Report]:
    """The latest release of each assessment, unless the LMS may be hiding its grade."""
    own = delivered().filter(
        person__course=member.course,
        person__user=member.user,
        # A match that has since been corrected was to someone else's work.
        student__people=F("person"),
    )
    latest = {one.release.assessment_id: one for one in own.select_related("release__assessment")}
    shown = [latest[key] for key in sorted(latest)]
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


def awaiting_rerelease(assessment: Assessment) -> int:
    """How many students were last given marks or comments other than their current ones."""
    rows = delivered().filter(release__assessment=assessment)
    sent = rows.aggregate(count=Count("pk"), last=Max("delivered_at"))
    if not sent["count"]:
        return 0
    # The course page asks this of every assessment, and comparing one loads all its answers.
    key = sha256(repr([sent, results_state(assessment)]).encode()).hexdigest()
    return cache.get_or_set(f"rerelease-{key}", lambda: _compare(assessment, rows), None) or 0


def never_released(assessment: Assessment) -> int:
    """How many students have answers or a zero here, and have never been given their marks."""
    given = set(delivered().filter(release__assessment=assessment).values_list("student", "person"))
    answers = Answer.objects.filter(question__assessment=assessment, is_current=True)
    zeros = standing_zeros(assessment).values("student")
    authors = Student.objects.filter(Q(pk__in=answers.values("student")) | Q(pk__in=zeros))
    recipients = authors.values_list("pk", "is_matched", "people", "people__role")
    return len(
        {
            student
            for student, is_matched, person, role in recipients
            # Nothing is sent for one who has left, or is known not to be on the roster.
            if (role == Role.STUDENT if person else not is_matched)
            and (student, person) not in given
        }
    )


def results_state(assessment: Assessment) -> list[object]:
    """It changes whenever anyone's result can have."""
    answers = Answer.objects.filter(question__assessment=assessment, is_current=True)
    matches = Student.objects.filter(pk__in=answers.values("student"))
    return [
        assessment.pk,
        assessment.counting,
        Action.objects.filter(question__assessment=assessment).aggregate(Max("pk"), Count("pk")),
        answers.aggregate(Count("pk"), Sum("pk"), Sum("attempt")),
        list(assessment.questions.values_list("key", "label", "text", "max_points")),
        list(matches.order_by("pk", "people").values_list("pk", "people")),
    ]


def _compare(assessment: Assessment, rows: QuerySet[Delivery]) -> int:
    # By person, since a corrected match gives a person another student's marks.
    latest, by_link = {}, {}
    for person, student, marks in rows.values_list("person", "student", "marks"):
        if person:
            latest[person] = student, marks
        else:
            by_link[student] = marks
    return sum(
        by_link.get(result.student.pk, result.marks) != result.marks
        or any(
            latest[person.pk] != (result.student.pk, result.marks)
            for person in result.student.people.all()
            if person.pk in latest and person.role  # Nothing is sent for one who has left.
        )
        for result in results_of(assessment)
    )
