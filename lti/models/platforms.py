from django.db import models
from django.utils.translation import gettext as _

from essaygrade.courses.models import Course, Membership, User


class Vendor(models.TextChoices):
    """Who makes an LMS. The values are the LMSs' own product_family_code."""

    MOODLE = "moodle"
    CANVAS = "canvas"


class Platform(models.Model):
    """One registration of the tool in an LMS. Hosted Canvas schools share an issuer."""

    issuer = models.CharField(max_length=255)
    client_id = models.CharField(max_length=255)
    auth_url = models.URLField(max_length=1000)
    keyset_url = models.URLField(max_length=1000)
    token_url = models.URLField(max_length=1000, blank=True, help_text="For roster and grades.")
    token_audience = models.CharField(max_length=1000, blank=True, help_text="If not that URL.")
    name = models.CharField(max_length=255, blank=True)
    vendor = models.CharField(max_length=20, choices=Vendor, blank=True)
    private_network = models.BooleanField(default=False)
    accepts_new_deployments = models.BooleanField(default=False)
    api_url = models.URLField(max_length=1000, blank=True, help_text="Never taken from a launch.")
    api_client_id = models.CharField(max_length=255, blank=True)
    encrypted_api_secret = models.TextField(
        blank=True, help_text="Moodle's web-service token, or the secret of Canvas's API key."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "client_id"], name="one_platform")]

    def __str__(self) -> str:
        return f"{self.name or self.issuer} ({self.client_id})"

    @property
    def lms_name(self) -> str:
        return self.get_vendor_display() or _("the LMS")

    @property
    def has_api(self) -> bool:
        return bool(self.vendor and self.api_url and self.encrypted_api_secret)


class Deployment(models.Model):
    platform = models.ForeignKey(Platform, models.CASCADE, related_name="deployments")
    key = models.CharField(max_length=255, help_text="The platform's deployment_id.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["platform", "key"], name="one_deployment")]

    def __str__(self) -> str:
        return f"{self.platform}, deployment {self.key}"


class Identity(models.Model):
    """An LMS's user. Where IDs span deployments, `deployment` is only the one that came first."""

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="identities")
    subject = models.CharField(max_length=255)
    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    lms_id = models.CharField(max_length=255, blank=True, help_text="Their REST identifier.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["deployment", "subject"], name="one_identity")
        ]

    def __str__(self) -> str:
        return f"{self.subject} at {self.deployment}"


class CourseLink(models.Model):
    """An LMS's course. Its `deployment` means the same as an identity's."""

    deployment = models.ForeignKey(Deployment, models.PROTECT, related_name="course_links")
    context_id = models.CharField(max_length=255)
    course = models.OneToOneField(Course, models.CASCADE, related_name="lms")
    roster_url = models.TextField(blank=True)
    line_items_url = models.TextField(blank=True)
    launched_at = models.DateTimeField(null=True)
    roster_read_at = models.DateTimeField(null=True)
    sync_asked_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["deployment", "context_id"], name="one_course_link")
        ]

    def __str__(self) -> str:
        return f"{self.context_id} at {self.deployment}"

    @property
    def platform(self) -> Platform:
        return self.deployment.platform


class Standing(models.Model):
    """How lately, and how surely, a launch has vouched for someone who grades."""

    member = models.OneToOneField(Membership, models.CASCADE, related_name="standing")
    confirmed_at = models.DateTimeField(null=True)
    limits_read_at = models.DateTimeField(null=True)
    is_in_doubt = models.BooleanField(
        default=False, help_text="The LMS does not say whether they are an instructor."
    )
    is_appointed = models.BooleanField(
        default=False, help_text="They are an instructor whenever the LMS does not say."
    )

    def __str__(self) -> str:
        return f"standing of member {self.member_id}"


class PendingLaunch(models.Model):
    """A login that awaits its launch. The launch deletes it, and so cannot be replayed."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="+")
    state = models.CharField(max_length=100, unique=True)
    nonce = models.CharField(max_length=100)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"login from {self.platform}"
