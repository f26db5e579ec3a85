"""Who grades what."""

from django.db import models

from essaygrade.answers.models import Answer, Question
from essaygrade.courses.models import Membership, User


class Assignment(models.Model):
    """A question that a grader is asked to grade. It is not an LMS's assignment."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="assignments")
    grader = models.ForeignKey(Membership, models.CASCADE, related_name="assignments")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["question", "grader"], name="one_assignment")
        ]

    def __str__(self) -> str:
        return f"question {self.question_id} for member {self.grader_id}"


class Claim(models.Model):
    """An answer that has been served to a grader, and for a while is served to no other."""

    answer = models.OneToOneField(Answer, models.CASCADE, related_name="+")
    grader = models.ForeignKey(User, models.CASCADE, related_name="+")
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"claim on answer {self.answer_id}"
