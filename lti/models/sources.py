from django.db import models
from django.utils.translation import gettext_lazy as _

from essaygrade.answers.models import Assessment
from essaygrade.courses.models import Course, Person, Student, User


class ActivityKind(models.TextChoices):
    ASSIGNMENT = "assignment", _("Assignment")
    QUIZ = "quiz", _("Quiz")
    NEW_QUIZ = "new_quiz", _("New Quiz")


class Newcomers(models.TextChoices):
    """What is to become of students who seem to be of another class than those pulled earlier."""

    ASKED = "asked"
    ADMITTED = "admitted"


class Source(models.Model):
    """The activity in the LMS that an assessment is pulled from, and how the last pull went."""

    assessment = models.OneToOneField(Assessment, models.CASCADE, related_name="source")
    course = models.ForeignKey(Course, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=20, choices=ActivityKind)
    activity_id = models.CharField(max_length=50)
    max_points = models.DecimalField(max_digits=10, decimal_places=2, null=True)
    is_anonymous = models.BooleanField(default=False)
    question_keys = models.JSONField(
        default=dict, help_text="For questions that came from a file first: our key by the LMS's."
    )
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    replaceable = models.JSONField(
        default=list, help_text="IDs of students whose graded work the next pull may supersede."
    )
    withheld = models.JSONField(
        default=list, help_text="IDs of students whose graded work has changed in the LMS."
    )
    kept = models.JSONField(default=list, help_text="Those of them that are to stay as graded.")
    rubric = models.JSONField(null=True, help_text="The one that a release fills in, as last seen.")
    notes = models.JSONField(default=list)
    pulled_at = models.DateTimeField(null=True)
    newcomers = models.CharField(max_length=10, choices=Newcomers, blank=True)
    is_ended = models.BooleanField(
        default=False,
        help_text="The activity has gone on to another class, and another assessment.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["course", "kind", "activity_id"],
                condition=models.Q(is_ended=False),
                name="one_source",
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.activity_id}"

    @property
    def undecided(self) -> set[int]:
        return set(self.withheld) - set(self.kept)


class Submission(models.Model):
    """Which of the LMS's submissions a student's current answers in one attempt are."""

    student = models.ForeignKey(Student, models.CASCADE, related_name="submissions")
    number = models.PositiveIntegerField(default=1, help_text="As in its answers' `attempt`.")
    author_key = models.CharField(max_length=100, help_text="The LMS's user or group.")
    attempt = models.JSONField(default=dict, help_text="Read only by the LMS's own connector.")
    parts = models.JSONField(default=list, help_text="Every question of a quiz attempt.")
    submitted_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True)
    extended_until = models.DateTimeField(null=True)
    is_late = models.BooleanField(default=False)
    groups = models.JSONField(default=list, help_text="The names of groups and sections.")
    marker = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["student_id", "number"]
        constraints = [models.UniqueConstraint(fields=["student", "number"], name="one_submission")]

    def __str__(self) -> str:
        return f"submission {self.number} of {self.author_key}"
