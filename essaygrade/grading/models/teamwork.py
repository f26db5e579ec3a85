"""Who grades what."""

from django.db import models

from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.courses.models import Membership, Person, User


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


class Reach(models.TextChoices):
    EVERYONE = "everyone"
    SOME = "some"
    UNKNOWN = "unknown"
    """The LMS does not say, so they see nobody until an instructor allows everyone."""
    ALLOWED = "allowed"
    """The LMS does not say, and an instructor has allowed everyone."""


class Limit(models.Model):
    """Whose work an assistant may see. An assessment's limit takes the place of the course's."""

    grader = models.ForeignKey(Membership, models.CASCADE, related_name="limits")
    assessment = models.ForeignKey(Assessment, models.CASCADE, null=True, related_name="+")
    reach = models.CharField(max_length=10, choices=Reach)
    people = models.ManyToManyField(Person, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["grader", "assessment"], name="one_limit"),
            models.UniqueConstraint(
                fields=["grader"], condition=models.Q(assessment=None), name="one_course_limit"
            ),
        ]

    def __str__(self) -> str:
        return f"limit of {self.grader}"
