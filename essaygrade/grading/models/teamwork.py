"""Who grades what."""

from django.db import models

from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.answers.points import DIGITS
from essaygrade.courses.models import Membership, Person, Student, User


class Assignment(models.Model):
    """A question that a grader is asked to grade. It is not an LMS's assignment."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="assignments")
    grader = models.ForeignKey(Membership, models.CASCADE, related_name="assignments")
    # Where the question is split among its graders.
    parts = models.PositiveSmallIntegerField(null=True, help_text="The size of their share.")
    groups = models.JSONField(default=list, help_text="The groups or sections that are theirs.")
    students = models.ManyToManyField(Student, related_name="+", help_text="Those dealt to them.")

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


class SecondMark(models.Model):
    """Another grader's blind mark for an answer. It neither scores nor teaches."""

    answer = models.OneToOneField(Answer, models.CASCADE, related_name="second_mark")
    grader = models.ForeignKey(User, models.PROTECT, related_name="+")
    points = models.DecimalField(**DIGITS, null=True, help_text="Null while it waits.")
    note = models.TextField(blank=True, help_text="For the instructor. It is never released.")
    marked_at = models.DateTimeField(null=True)
    # As they stood when this was given, so that settling does not make graders seem to agree.
    first_grader = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    first_points = models.DecimalField(**DIGITS, null=True)
    out_of = models.DecimalField(**DIGITS, null=True)
    revision = models.BigIntegerField(default=0, help_text="The question's latest action.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"second mark for answer {self.answer_id}"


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
