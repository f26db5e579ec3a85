from django.db import models

from essaygrade.answers.models import Assessment


class Arrangement(models.Model):
    """What the instructor settles about an assessment's gradebook before releasing to it."""

    assessment = models.OneToOneField(Assessment, models.CASCADE, related_name="arrangement")
    states = models.JSONField(default=list, help_text="[value, label] for each workflow state.")
    state = models.CharField(max_length=30, blank=True, help_text="The one that was chosen.")
    lacks_column = models.BooleanField(default=False, help_text="It must be made first.")
    steps = models.JSONField(default=list, help_text="What to do in the LMS's gradebook.")
    steps_for = models.CharField(max_length=50, blank=True, help_text="A gradebook's key.")
    confirmed_for = models.CharField(max_length=50, blank=True)

    def __str__(self) -> str:
        return f"arrangement of assessment {self.assessment_id}"

    @property
    def is_waiting(self) -> bool:
        return bool(self.steps) and self.steps_for != self.confirmed_for

    @property
    def has_undone_step(self) -> bool:
        return any(step["is_done"] is False for step in self.steps)
