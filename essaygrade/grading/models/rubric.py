"""What earns points: arguments in essays, and rubric items in short answers."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from essaygrade.answers.models import Question
from essaygrade.answers.points import DIGITS
from essaygrade.grading.models.worth import Scalable

COLOURS = 10


class RubricEntry(Scalable):
    name = models.CharField(max_length=200)
    points = models.DecimalField(**DIGITS, help_text="Negative for a deduction.")
    comment = models.TextField(blank=True, help_text="For every student whose mark uses it.")
    is_deleted = models.BooleanField(default=False, help_text="Its uses stay as history.")

    class Meta:
        abstract = True
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Stance(models.TextChoices):
    WANTED = "wanted", _("Wanted")
    UNWANTED = "unwanted", _("Unwanted")
    NEUTRAL = "neutral", _("Neutral")


class Argument(RubricEntry):
    """A point that essays make, named by the instructor."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="arguments")
    description = models.TextField(blank=True, help_text="Sentences like it are suggested.")
    stance = models.CharField(max_length=10, choices=Stance, default=Stance.WANTED)
    colour = models.PositiveSmallIntegerField(help_text="A place in the palette.")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")
    counts_at_most = models.PositiveSmallIntegerField(
        null=True, help_text="How many of the wanted arguments nested in it can score."
    )


class RubricItem(RubricEntry):
    question = models.ForeignKey(Question, models.CASCADE, related_name="rubric_items")
