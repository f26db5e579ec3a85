"""Criteria, such as structure and style, on which every essay is rated beside its arguments."""

from decimal import Decimal

from django.db import models

from essaygrade.answers.models import Question
from essaygrade.answers.points import DIGITS
from essaygrade.grading.models.worth import Scalable


class Criterion(Scalable):
    """It has either levels to choose from, or a maximum up to which points are typed."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="criteria")
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    points = models.DecimalField(**DIGITS, null=True, help_text="The most that can be typed.")
    factor = models.FloatField(default=1, help_text="How it has been scaled with its question.")
    is_deleted = models.BooleanField(default=False, help_text="Its ratings stay as history.")
    lms_key = models.TextField(blank=True, help_text="Its ID in the LMS's rubric.")
    lms_digest = models.CharField(max_length=16, blank=True, help_text="Of what it said there.")
    lms_factor = models.FloatField(default=1, help_text="Its factor when its points are the LMS's.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def live_levels(self) -> list["Level"]:
        """From the lowest up."""
        live = (one for one in self.levels.all() if not one.is_deleted)
        return sorted(live, key=lambda one: (one.points, one.pk))

    @property
    def most(self) -> Decimal:
        return self.points or max(one.points for one in self.live_levels)

    @property
    def best(self) -> Decimal:
        """The same, as it adds to a sum."""
        return self.worth or max(one.worth for one in self.live_levels)


class Level(Scalable):
    criterion = models.ForeignKey(Criterion, models.CASCADE, related_name="levels")
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    points = models.DecimalField(**DIGITS)
    is_deleted = models.BooleanField(default=False, help_text="Its ratings stay as history.")
    lms_key = models.TextField(blank=True, help_text="Its ID in the LMS's rubric.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class PulledRubric(models.Model):
    """The LMS's rubric as it was at the last pull, whether or not it is in use here."""

    question = models.OneToOneField(Question, models.CASCADE, related_name="pulled_rubric")
    criteria = models.JSONField()
    most = models.DecimalField(**DIGITS, help_text="The maximum at which marks equal the LMS's.")

    def __str__(self) -> str:
        return f"rubric pulled for question {self.question_id}"
