from django.db import models

from essaygrade.courses.models import Course

ENCODE_JOB = "encode"


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Job(models.Model):
    """The record of one piece of work. The broker's message is only a hint to look at it."""

    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="jobs")
    kind = models.CharField(max_length=50, help_text="A key of settings.JOB_HANDLERS.")
    subject_id = models.BigIntegerField(help_text="What the handler works on.")
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED, db_index=True)
    step = models.TextField(blank=True)
    percent = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    model = models.TextField(blank=True, help_text="The language model that ran, if one did.")
    attempts = models.PositiveSmallIntegerField(default=0)
    claimed_until = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["kind", "subject_id"])]

    def __str__(self) -> str:
        return f"{self.kind} of {self.subject_id}: {self.state}"

    @property
    def is_active(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)

    @property
    def is_urgent(self) -> bool:
        """It is short and someone is waiting at the page, so it does not queue behind others."""
        return self.kind == ENCODE_JOB

    @property
    def has_failed(self) -> bool:
        return self.state == State.FAILED
