"""Decisions. They point at answer versions and offsets only, so they outlive any analysis.

Marks and evidence are never edited: a change adds a row and retires the one before.
"""

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from essaygrade.answers.models import Answer, Question
from essaygrade.answers.points import DIGITS
from essaygrade.courses.models import User

COLOURS = 10


class ActionKind(models.TextChoices):
    MARK = "mark"
    MARK_GROUP = "mark_group"
    IMPORT_MARKS = "import_marks"
    DECIDE = "decide"
    CREATE_ARGUMENT = "create_argument"
    ADD_EXAMPLES = "add_examples"
    CHANGE_ARGUMENT = "change_argument"
    DELETE_ARGUMENT = "delete_argument"
    CHANGE_QUESTION = "change_question"


class Action(models.Model):
    """One thing that a grader did. It ties together all the rows that this added."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="actions")
    actor = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=30, choices=ActionKind)
    details = models.JSONField(
        default=dict,
        encoder=DjangoJSONEncoder,
        help_text="For rows that are changed in place: their values before and after.",
    )
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.kind} on question {self.question_id}"


class How(models.TextChoices):
    READ = "read", "read individually"
    GROUP = "group", "applied to a group"
    IMPORTED = "imported", "imported"


class Mark(models.Model):
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="marks")
    points = models.DecimalField(**DIGITS, null=True, help_text="Null clears the mark.")
    feedback = models.TextField(blank=True)
    how = models.CharField(max_length=20, choices=How)
    was_shown = models.BooleanField(help_text="A person saw this answer, so models may learn.")
    follows_arguments = models.BooleanField(
        default=False, help_text="The points are the sum of the essay's confirmed arguments."
    )
    is_current = models.BooleanField(default=True)
    action = models.ForeignKey(Action, models.CASCADE, related_name="marks")
    marked_by = models.ForeignKey(
        User,
        models.PROTECT,
        related_name="+",
        help_text="Whose judgement it is; another grader's action may have summed it anew.",
    )

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["answer"], condition=models.Q(is_current=True), name="one_current_mark"
            )
        ]

    def __str__(self) -> str:
        return f"{self.points} for answer {self.answer_id}"

    @property
    def is_individual(self) -> bool:
        return self.how in (How.READ, How.IMPORTED)


class Argument(models.Model):
    """A point that essays make, named by the instructor."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="arguments")
    name = models.CharField(max_length=200)
    points = models.DecimalField(**DIGITS, help_text="Negative for an unwanted argument.")
    colour = models.PositiveSmallIntegerField(help_text="A place in the palette.")
    is_deleted = models.BooleanField(default=False, help_text="Its evidence stays as history.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class _AboutPassage(models.Model):
    action = models.ForeignKey(Action, models.CASCADE)
    answer = models.ForeignKey(Answer, models.CASCADE)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    class Meta:
        abstract = True
        ordering = ["pk"]


class Example(_AboutPassage):
    """A sentence of a cluster that was named as this argument. It suggests, and never scores."""

    argument = models.ForeignKey(Argument, models.CASCADE, related_name="examples")

    def __str__(self) -> str:
        return f"example of argument {self.argument_id}"


class Evidence(_AboutPassage):
    """A grader's decision on whether a passage makes an argument."""

    argument = models.ForeignKey(Argument, models.CASCADE, related_name="evidence")
    present = models.BooleanField(null=True, help_text="Null takes the decision back.")
    is_current = models.BooleanField(default=True)

    class Meta(_AboutPassage.Meta):
        abstract = False
        constraints = [
            models.UniqueConstraint(
                fields=["argument", "answer", "start", "end"],
                condition=models.Q(is_current=True),
                name="one_current_decision",
            )
        ]

    def __str__(self) -> str:
        return f"evidence for argument {self.argument_id}: {self.present}"
