"""The site's connection to Label Studio, and researchers' API tokens."""

from django.db import models

from essaygrade.courses.models import User


class Server(models.Model):
    """The site's one Label Studio."""

    url = models.TextField()
    token = models.TextField(help_text="Encrypted.")
    private_network = models.BooleanField()
    account = models.TextField(help_text="Whose token it is.")
    any_researcher_invites = models.BooleanField(
        default=False, db_default=False, help_text="Even one who may not see all that is there."
    )

    def __str__(self) -> str:
        return self.url


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, help_text="The token is not stored.")
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
