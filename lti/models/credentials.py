from django.db import models

from essaygrade.courses.models import User
from lti.models.platforms import Platform


class SigningKey(models.Model):
    encrypted_private_key = models.TextField()
    public_key = models.JSONField(help_text="A JWK.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.public_key["kid"])


class Invitation(models.Model):
    """Permission for one LMS to register itself. Using it deletes it."""

    token_digest = models.CharField(max_length=64, unique=True)
    private_network = models.BooleanField(default=False)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"invitation until {self.expires_at}"


class Grant(models.Model):
    """An instructor's OAuth2 permission to use Canvas's API in their name."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="grants")
    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    encrypted_access_token = models.TextField()
    encrypted_refresh_token = models.TextField()

    def __str__(self) -> str:
        return f"grant of user {self.user_id}"
