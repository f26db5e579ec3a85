"""Students' requests to have a released mark looked at again."""

from django.db import models
from django.utils import timezone

from essaygrade.answers.models import Answer, Assessment
from essaygrade.courses.models import Person, User


class RegradeWindow(models.Model):
    """When students may ask. Without one, they may not."""

    assessment = models.OneToOneField(Assessment, models.CASCADE, related_name="+")
    opens_at = models.DateTimeField(null=True, help_text="Null if it opened when it was set.")
    closes_at = models.DateTimeField()
    time_zone = models.CharField(max_length=64, help_text="In which everyone is shown its times.")

    def __str__(self) -> str:
        return f"regrade window of assessment {self.assessment_id}"

    @property
    def has_ended(self) -> bool:
        return self.closes_at <= timezone.now()

    @property
    def is_open(self) -> bool:
        return not self.has_ended and (self.opens_at is None or self.opens_at <= timezone.now())


class RegradeRequest(models.Model):
    """One request and its reply. It is open until the student has the reply."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="regrade_requests")
    person = models.ForeignKey(
        Person,
        models.CASCADE,
        null=True,
        related_name="+",
        help_text="Who asked, which no grader is shown. Null by a private link.",
    )
    contested = models.JSONField(help_text="The answer's mark as it had been released.")
    reason = models.TextField()
    asked_at = models.DateTimeField(auto_now_add=True)
    reply = models.TextField(blank=True)
    replied_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    replied_at = models.DateTimeField(null=True)
    outcome = models.CharField(
        max_length=64, blank=True, help_text="A digest of the mark that the reply is about."
    )
    sent_at = models.DateTimeField(null=True, help_text="Null until that mark has been released.")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["answer"], condition=models.Q(sent_at=None), name="one_open_request"
            )
        ]

    def __str__(self) -> str:
        return f"regrade request on answer {self.answer_id}"
