from django.db import models


class SignInAttempt(models.Model):
    """A password that was wrong, or is being checked.

    It holds only keyed digests, since people type their password as their name.
    """

    account = models.CharField(max_length=64, db_index=True)
    source = models.CharField(max_length=64, db_index=True, help_text="An address or a browser.")
    is_known_browser = models.BooleanField()
    made_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"Sign-in attempt at {self.made_at}"
