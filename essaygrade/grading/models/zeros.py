"""Zeros for handing in nothing."""

from django.db import models

from essaygrade.answers.models import Assessment
from essaygrade.courses.models import Person, Student, User


class Zero(models.Model):
    """An instructor's zero for someone on the roster. It counts only while they have no answers."""

    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="zeros")
    person = models.ForeignKey(Person, models.CASCADE, related_name="zeros")
    student = models.OneToOneField(
        Student, models.CASCADE, related_name="zero", help_text="Stands for them in a release."
    )
    given_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    given_at = models.DateTimeField()
    # The row stays, since a later release must know that a zero in the LMS is ours.
    is_taken_back = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["assessment", "person"], name="one_zero")]

    def __str__(self) -> str:
        return f"zero for person {self.person_id}"
