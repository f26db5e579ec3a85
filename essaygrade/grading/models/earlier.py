"""What a question takes its examples from. It points at them, so that they go when they go."""

from typing import Any

from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from essaygrade.answers.models import Question
from essaygrade.courses.personal_data import clear_caches


class Precedent(models.Model):
    """Says that an earlier question's marked answers are examples for a later one."""

    question = models.OneToOneField(Question, models.CASCADE, related_name="+")
    earlier = models.ForeignKey(Question, models.CASCADE, related_name="+")
    entries = models.JSONField(
        default=dict, help_text="By an earlier rubric entry's ID, that of its copy."
    )

    wording = models.TextField(blank=True, help_text="The later question's, when this was chosen.")

    def __str__(self) -> str:
        return f"question {self.question_id} after {self.earlier_id}"


@receiver(post_delete, sender=Precedent)
def _forget_what_was_learnt(**_signal: Any) -> None:
    transaction.on_commit(clear_caches)
