"""The blind audit. An assessment has one, which is never started again."""

from django.db import models

from essaygrade.answers.models import Answer, Assessment
from essaygrade.answers.points import DIGITS
from essaygrade.courses.models import User

USUAL_TARGET = 5


class Audit(models.Model):
    assessment = models.OneToOneField(Assessment, models.CASCADE, related_name="audit")
    target = models.PositiveSmallIntegerField(
        default=USUAL_TARGET, help_text="The per cent of wrong marks that a release allows."
    )
    pool = models.JSONField(
        default=dict,
        help_text="By answer, what the last draw left: [its mark's stamp, the draw it joined at].",
    )

    def __str__(self) -> str:
        return f"audit of assessment {self.assessment_id}"


class Draw(models.Model):
    """A mark picked at random, and what a blind reading of its answer found."""

    audit = models.ForeignKey(Audit, models.CASCADE, related_name="draws")
    number = models.PositiveIntegerField(help_text="From 0.")
    # It outlives its answer, since forgetting an error would lower the bound.
    answer = models.ForeignKey(Answer, models.SET_NULL, null=True, related_name="+")
    points = models.DecimalField(**DIGITS, help_text="The mark when it was drawn.")
    scoring = models.CharField(max_length=16, help_text="A digest of what earned points then.")
    pool = models.PositiveIntegerField(help_text="How many marks it was drawn from.")
    since = models.PositiveIntegerField(help_text="The draw at which its mark joined the pool.")
    follows_change = models.BooleanField(help_text="Marks joined the pool at this draw.")
    reader = models.ForeignKey(User, models.PROTECT, related_name="+")
    served_at = models.DateTimeField()

    closed_at = models.DateTimeField(null=True)
    given = models.DecimalField(**DIGITS, null=True, help_text="Null if it was never read.")
    is_wrong = models.BooleanField(null=True, help_text="Null if the two cannot be compared.")
    is_applied = models.BooleanField(default=False, help_text="The reading became the mark.")
    replaced = models.DecimalField(**DIGITS, null=True, help_text="The points that it replaced.")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["audit", "number"], name="one_draw")]

    def __str__(self) -> str:
        return f"draw {self.number} of audit {self.audit_id}"
