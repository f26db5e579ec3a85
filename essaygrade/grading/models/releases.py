"""The outbox. A preview fills it, so what is released is exactly what the instructor saw."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from essaygrade.answers.models import Assessment
from essaygrade.courses.models import Person, Student, User


class Release(models.Model):
    """One preview of an assessment's grades, and their sending."""

    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="releases")
    previewed_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    previewed_at = models.DateTimeField(null=True, help_text="Null until its rows are there.")
    gradebook = models.CharField(max_length=50, blank=True, help_text="Which kind it goes to.")
    destination = models.TextField(blank=True, help_text="The same, in words.")
    notes = models.JSONField(default=list, help_text="What to know before releasing.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"release of assessment {self.assessment_id}"


class DeliveryState(models.TextChoices):
    """In the order in which they need the instructor's attention."""

    FAILED = "failed", _("Failed")
    CONFLICT = "conflict", _("Needs your decision")
    HELD = "held", _("Held back")
    READY = "ready", _("Ready")
    QUEUED = "queued", _("Sending")
    DELIVERED = "delivered", _("Released")
    UNCHANGED = "unchanged", _("Already released")


class Delivery(models.Model):
    """One person's grade on its way to the gradebook. By private link, it has no person."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="deliveries")
    student = models.ForeignKey(Student, models.CASCADE, related_name="deliveries")
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="deliveries")
    label = models.TextField(help_text="Never names someone who is marked anonymously.")
    state = models.CharField(max_length=20, choices=DeliveryState)
    reason = models.TextField(blank=True)
    total = models.DecimalField(max_digits=10, decimal_places=2, null=True)
    out_of = models.DecimalField(max_digits=10, decimal_places=2, null=True)
    working = models.TextField(blank=True, help_text="If the total is not the marks' plain sum.")
    marks = models.JSONField(default=list, help_text="Per question, as the student will see them.")
    fields = models.JSONField(default=dict, help_text="The gradebook's fields, as they should be.")
    added_comment = models.TextField(blank=True, help_text="For a gradebook that appends them.")
    adds_comment = models.BooleanField(default=False, help_text="It was not there at the preview.")
    found = models.JSONField(default=dict, help_text="The fields as the instructor was shown them.")
    warning = models.TextField(blank=True, help_text="A doubt that the instructor was shown.")
    hidden = models.TextField(blank=True, help_text="Why the LMS hides the grade, if it does.")
    released_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    sent_at = models.DateTimeField(null=True, help_text="Recorded before each write.")
    delivered_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["release", "person"], name="one_delivery")]

    def __str__(self) -> str:
        return f"delivery {self.pk}: {self.state}"


class PrivateLink(models.Model):
    """What opens one student's released marks, in a course that has no LMS."""

    student = models.OneToOneField(Student, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, db_index=True, blank=True, help_text="Of its key.")
    key = models.TextField(blank=True, help_text="Encrypted. Both are blank once it is revoked.")
    changed_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"private link of student {self.student_id}"
