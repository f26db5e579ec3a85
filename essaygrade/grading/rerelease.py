"""Released marks that have changed since, and so must be released again."""

from hashlib import sha256

from django.core.cache import cache
from django.db.models import Count, Max, QuerySet, Sum

from essaygrade.answers.models import Answer, Assessment
from essaygrade.courses.models import Student
from essaygrade.grading.models import Action, Delivery
from essaygrade.grading.outbox import delivered
from essaygrade.grading.results import results_of


def awaiting_rerelease(assessment: Assessment) -> int:
    """How many students were last given marks or comments other than their current ones."""
    rows = delivered().filter(release__assessment=assessment)
    sent = rows.aggregate(count=Count("pk"), last=Max("delivered_at"))
    if not sent["count"]:
        return 0
    # The course page asks this of every assessment, and comparing one loads all its answers.
    key = sha256(repr([sent, _state(assessment)]).encode()).hexdigest()
    return cache.get_or_set(f"rerelease-{key}", lambda: _compare(assessment, rows), None) or 0


def _state(assessment: Assessment) -> list[object]:
    """It changes whenever anyone's result can have."""
    answers = Answer.objects.filter(question__assessment=assessment, is_current=True)
    matches = Student.objects.filter(pk__in=answers.values("student"))
    return [
        assessment.pk,
        Action.objects.filter(question__assessment=assessment).aggregate(Max("pk"), Count("pk")),
        answers.aggregate(Count("pk"), Sum("pk")),
        list(assessment.questions.values_list("key", "label", "text", "max_points")),
        list(matches.order_by("pk", "people").values_list("pk", "people")),
    ]


def _compare(assessment: Assessment, rows: QuerySet[Delivery]) -> int:
    # By person, since a corrected match gives a person another student's marks.
    latest = {
        person: (student, marks)
        for person, student, marks in rows.values_list("person", "student", "marks")
    }
    return sum(
        any(
            latest[person.pk] != (result.student.pk, result.marks)
            for person in result.student.people.all()
            if person.pk in latest and person.role  # Nothing is sent for one who has left.
        )
        for result in results_of(assessment)
    )
