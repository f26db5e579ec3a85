from django.db import models

from essaygrade.courses.models import Course, User


class Platform(models.Model):
    """One registration of the tool in an LMS. Hosted Canvas schools share an issuer."""

    issuer = models.CharField(max_length=255)
    client_id = models.CharField(max_length=255)
    auth_url = models.URLField(max_length=1000)
    keyset_url = models.URLField(max_length=1000)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "client_id"], name="one_platform")]

    def __str__(self) -> str:
        return f"{self.issuer} ({self.client_id})"


class Deployment(models.Model):
    platform = models.ForeignKey(Platform, models.CASCADE, related_name="deployments")
    key = models.CharField(max_length=255, help_text="The platform's deployment_id.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["platform", "key"], name="one_deployment")]

    def __str__(self) -> str:
        return f"{self.platform}, deployment {self.key}"


class Identity(models.Model):
    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="identities")
    subject = models.CharField(max_length=255)
    user = models.OneToOneField(User, models.CASCADE, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["deployment", "subject"], name="one_identity")
        ]

    def __str__(self) -> str:
        return f"{self.subject} at {self.deployment}"


class CourseLink(models.Model):
    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="course_links")
    context_id = models.CharField(max_length=255)
    course = models.OneToOneField(Course, models.CASCADE, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["deployment", "context_id"], name="one_course_link")
        ]

    def __str__(self) -> str:
        return f"{self.context_id} at {self.deployment}"


class PendingLaunch(models.Model):
    """A login that awaits its launch. The launch deletes it, and so cannot be replayed."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="+")
    state = models.CharField(max_length=100, unique=True)
    nonce = models.CharField(max_length=100)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"login from {self.platform}"
