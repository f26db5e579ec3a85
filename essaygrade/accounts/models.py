from django.db import models

from essaygrade.courses.models import Course, User


class Purpose(models.TextChoices):
    INVITATION = "invitation"
    RESET = "reset"
    EMAIL = "email"


class Link(models.Model):
    """A link that works once. It is deleted when it is used or withdrawn."""

    digest = models.CharField(max_length=64, unique=True, help_text="The token is not stored.")
    purpose = models.CharField(max_length=20, choices=Purpose)
    expires_at = models.DateTimeField()
    made_by = models.ForeignKey(
        User, models.CASCADE, null=True, related_name="+", help_text="Null if its user asked."
    )
    email = models.EmailField(blank=True, help_text="Where it was sent, if it was.")

    user = models.ForeignKey(
        User, models.CASCADE, null=True, related_name="links", help_text="Null in an invitation."
    )
    user_state = models.CharField(max_length=64, blank=True, help_text="It ends if this changes.")

    # The account that an invitation makes.
    username = models.CharField(max_length=150, blank=True)
    name = models.CharField(max_length=150, blank=True)
    is_administrator = models.BooleanField(default=False)
    is_researcher = models.BooleanField(default=False)
    course = models.ForeignKey(
        Course, models.CASCADE, null=True, related_name="+", help_text="In which it assists."
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.purpose} link {self.pk}"
