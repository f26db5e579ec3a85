"""The records of jobs and of the workers that take them."""

from django.db import models

from essaygrade.courses.models import Course
from essaygrade.jobs.kinds import KINDS, Queue


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Job(models.Model):
    """The record of one piece of work. The broker's message is only a hint to look at it."""

    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="jobs")
    kind = models.CharField(max_length=50, help_text="A key of jobs.kinds.KINDS.")
    subject_id = models.BigIntegerField(help_text="What the handler works on.")
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED, db_index=True)
    step = models.TextField(blank=True)
    percent = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    model = models.TextField(blank=True, help_text="The language model that ran, if one did.")
    attempts = models.PositiveSmallIntegerField(default=0)
    claimed_until = models.DateTimeField(null=True)
    lane = models.CharField(max_length=100, blank=True, help_text="One job runs in each.")
    started_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["kind", "subject_id"])]
        constraints = [
            models.UniqueConstraint(
                fields=["lane"],
                condition=models.Q(state=State.RUNNING) & ~models.Q(lane=""),
                name="one_running_per_lane",
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} of {self.subject_id}: {self.state}"

    @property
    def is_active(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)

    @property
    def queue(self) -> Queue:
        return KINDS[self.kind].queue if self.kind in KINDS else Queue.MODEL

    @property
    def is_urgent(self) -> bool:
        """It is short and someone is waiting at the page, so it does not queue behind others."""
        return self.queue == Queue.URGENT

    @property
    def has_failed(self) -> bool:
        return self.state == State.FAILED


class Worker(models.Model):
    """A process that takes jobs, as it last reported itself."""

    name = models.CharField(max_length=255, unique=True)
    queues = models.JSONField()
    devices = models.TextField(blank=True)
    started_at = models.DateTimeField(auto_now_add=True)
    seen_at = models.DateTimeField()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
