"""Decisions. They point at answer versions and offsets only, so they outlive any analysis.

None is ever edited: a change adds a row and retires the one before.
"""

from decimal import Decimal
from typing import Self

from django.db import models
from django.utils.translation import gettext_lazy as _

from essaygrade.answers.models import Answer
from essaygrade.answers.points import DIGITS
from essaygrade.courses.models import User
from essaygrade.grading.models.criteria import Criterion, Level
from essaygrade.grading.models.history import Action
from essaygrade.grading.models.rubric import Argument
from essaygrade.grading.models.worth import Scalable

_RECORD = {"id", "action", "is_current", "retired_by", "marked_by", "decided_in"}


class Decision(models.Model):
    """What a grader decided about one answer version, in one action."""

    action = models.ForeignKey(Action, models.CASCADE)
    answer = models.ForeignKey(Answer, models.CASCADE)
    is_current = models.BooleanField(default=True)
    retired_by = models.ForeignKey(Action, models.CASCADE, null=True, related_name="+")

    ORIGIN = "action"
    """The field that says in which action a person decided this."""

    class Meta:
        abstract = True
        ordering = ["pk"]

    @property
    def place(self) -> tuple[int, ...]:
        return (self.answer_id,)

    @property
    def content(self) -> str:
        """What it says, without who decided it and when."""
        fields = (one for one in self._meta.concrete_fields if one.name not in _RECORD)
        return repr([getattr(self, one.attname) for one in fields])

    def competes_with(self, other: Self) -> bool:
        """Whether the two decide the same thing."""
        return self.answer_id == other.answer_id


class How(models.TextChoices):
    READ = "read", _("read individually")
    GROUP = "group", _("applied to a group")
    PREDICTED = "predicted", _("accepted from a prediction")
    IMPORTED = "imported", _("imported")


INDIVIDUAL = (How.READ, How.IMPORTED)
"""Marks that were given to one answer. A group's mark never replaces them."""

FULL = Decimal("Infinity")
"""As points to give: the question's maximum, whatever that becomes."""


class Mark(Decision):
    """An answer's points and feedback, with who gave them and how."""

    action = models.ForeignKey(Action, models.CASCADE, related_name="marks")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="marks")
    points = models.DecimalField(**DIGITS, null=True, help_text="Null is ungraded.")
    feedback = models.TextField(blank=True)
    how = models.CharField(max_length=20, choices=How)
    was_shown = models.BooleanField(help_text="The answer was on screen when it was marked.")
    follows_arguments = models.BooleanField(
        default=False, help_text="The points are the sum of the essay's arguments."
    )
    is_full = models.BooleanField(default=False, help_text="It starts from the maximum.")
    base = models.DecimalField(**DIGITS, null=True, help_text="Or from these typed points.")
    items = models.JSONField(default=list, help_text="The rubric items that the points sum.")
    adjustment = models.DecimalField(**DIGITS, default=0, help_text="Added last.")
    scale = models.FloatField(default=1, help_text="The question's, when these were its points.")
    # Another grader's action may have summed the mark anew. These say whose judgement it is.
    marked_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    decided_in = models.ForeignKey(Action, models.CASCADE, null=True, related_name="+")

    ORIGIN = "decided_in"

    class Meta(Decision.Meta):
        constraints = [
            models.UniqueConstraint(
                fields=["answer"], condition=models.Q(is_current=True), name="one_current_mark"
            )
        ]

    def __str__(self) -> str:
        return f"{self.points} for answer {self.answer_id}"

    @property
    def is_individual(self) -> bool:
        return self.how in INDIVIDUAL

    @property
    def follows_rubric(self) -> bool:
        return self.follows_arguments or bool(self.items)

    @property
    def start(self) -> Decimal | None:
        """The points that were given outright. None for a mark that rests on the rubric alone."""
        return FULL if self.is_full else self.base

    @start.setter
    def start(self, points: Decimal | None) -> None:
        self.is_full, self.base = points == FULL, None if points == FULL else points


class Placement(Decision):
    """A short answer that a grader took out of its suggested group."""

    beside = models.ForeignKey(
        Answer,
        models.CASCADE,
        related_name="+",
        help_text="It joined the group that this answer was in. Itself, for a group of its own.",
    )

    class Meta(Decision.Meta):
        constraints = [
            models.UniqueConstraint(
                fields=["answer"], condition=models.Q(is_current=True), name="one_placement"
            )
        ]

    def __str__(self) -> str:
        return f"answer {self.answer_id} beside {self.beside_id}"


class AboutPassage(Decision):
    """A decision on a stretch of an answer, in code points."""

    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    class Meta(Decision.Meta):
        abstract = True

    @property
    def place(self) -> tuple[int, ...]:
        return self.answer_id, self.start, self.end

    def competes_with(self, other: Self) -> bool:
        overlaps = self.start < other.end and other.start < self.end
        return super().competes_with(other) and (overlaps or self.place == other.place)


class Example(AboutPassage):
    """A sentence of a cluster that was named as this argument. It suggests, and never scores."""

    argument = models.ForeignKey(Argument, models.CASCADE, related_name="examples")

    def __str__(self) -> str:
        return f"example of argument {self.argument_id}"


class Evidence(AboutPassage):
    """A grader's decision on whether a passage makes an argument."""

    argument = models.ForeignKey(Argument, models.CASCADE, related_name="evidence")
    present = models.BooleanField(null=True, help_text="Null takes the decision back.")
    is_accepted = models.BooleanField(
        default=False, help_text="A suggestion taken unseen. It scores, and teaches nothing."
    )

    class Meta(AboutPassage.Meta):
        constraints = [
            models.UniqueConstraint(
                fields=["argument", "answer", "start", "end"],
                condition=models.Q(is_current=True),
                name="one_current_decision",
            )
        ]

    def __str__(self) -> str:
        return f"evidence for argument {self.argument_id}: {self.present}"

    def competes_with(self, other: Self) -> bool:
        return self.argument_id == other.argument_id and super().competes_with(other)


class PassageComment(AboutPassage):
    text = models.TextField()

    def __str__(self) -> str:
        return f"comment on answer {self.answer_id}"


class Dismissal(AboutPassage):
    """A sentence of a cluster that makes no point, such as a greeting."""

    def __str__(self) -> str:
        return f"dismissal in answer {self.answer_id}"


class TakenOut(Decision):
    """An answer that a grader took out of a sheet, so that no prediction may mark it."""

    def __str__(self) -> str:
        return f"answer {self.answer_id} to be read"


class Rating(Decision, Scalable):
    """The level that a grader chose for an essay on one criterion, or the points they typed."""

    criterion = models.ForeignKey(Criterion, models.CASCADE, related_name="ratings")
    level = models.ForeignKey(Level, models.CASCADE, null=True, related_name="ratings")
    points = models.DecimalField(**DIGITS, null=True)
    factor = models.FloatField(default=1, help_text="The criterion's, when these were typed.")
    remark = models.TextField(blank=True)

    class Meta(Decision.Meta):
        constraints = [
            models.UniqueConstraint(
                fields=["answer", "criterion"],
                condition=models.Q(is_current=True),
                name="one_current_rating",
            )
        ]

    def __str__(self) -> str:
        return f"rating of answer {self.answer_id} on criterion {self.criterion_id}"

    @property
    def place(self) -> tuple[int, ...]:
        return self.answer_id, self.criterion_id

    def competes_with(self, other: Self) -> bool:
        return self.place == other.place


DECISIONS: tuple[type[Decision], ...] = (
    Mark,
    Evidence,
    Example,
    PassageComment,
    Placement,
    Dismissal,
    TakenOut,
    Rating,
)
