"""Released marks that have changed since, and so must be released again."""

from essaygrade.answers.models import Assessment
from essaygrade.grading.outbox import delivered
from essaygrade.grading.results import results_of


def awaiting_rerelease(assessment: Assessment) -> int:
    """How many students were last given marks or comments other than their current ones."""
    rows = delivered().filter(release__assessment=assessment)
    # By person, since a corrected match gives a person another student's marks.
    latest = {
        person: (student, marks)
        for person, student, marks in rows.values_list("person", "student", "marks")
    }
    if not latest:
        return 0
    return sum(
        any(
            latest[person.pk] != (result.student.pk, result.marks)
            for person in result.student.people.all()
            if person.pk in latest
        )
        for result in results_of(assessment)
    )
