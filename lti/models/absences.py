from django.db import models

from essaygrade.courses.models import Person
from lti.models.sources import Source


class Found(models.TextChoices):
    NOTHING = "nothing"
    DRAFT = "draft"
    WORK = "work"
    """They have handed in, and the pull left it out or came before it."""
    EXCUSED = "excused"
    UNLISTED = "unlisted"
    """The work was not set for them, or the LMS does not show them to us."""


class Absentee(models.Model):
    """What the LMS last said of someone on the roster who has no answers here."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="absentees")
    person = models.ForeignKey(Person, models.CASCADE, related_name="absences")
    found = models.CharField(max_length=10, choices=Found)
    due_at = models.DateTimeField(null=True, help_text="Their own date, with any extension.")
    is_extended = models.BooleanField(default=False)
    is_date_known = models.BooleanField(default=True)
    refusal = models.TextField(blank=True, help_text="Why the activity cannot be sent a zero.")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["source", "person"], name="one_absentee")]

    def __str__(self) -> str:
        return f"absence of person {self.person_id}"
