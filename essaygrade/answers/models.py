from pathlib import PurePosixPath

from django.db import models
from django.utils.translation import gettext_lazy as _

from essaygrade.answers.points import DIGITS
from essaygrade.answers.records import Counting, Kind
from essaygrade.courses.models import Course, Student

# Raise it when the same typed answer would be read as another text, so that an upload asks first.
READERS = 2

_INERT_TYPES = {
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    # These are converted first.
    **dict.fromkeys([".docx", ".odt", ".html", ".htm", ".md", ".markdown"], "text/html"),
}


class Assessment(models.Model):
    """An assignment, quiz or exam: the thing that has a gradebook column."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="assessments")
    title = models.CharField(max_length=255)
    created_at = models.DateTimeField(auto_now_add=True)
    is_pulled = models.BooleanField(
        default=False, help_text="Its answers come from an LMS, which a file must not contradict."
    )
    counting = models.CharField(max_length=10, choices=Counting, default=Counting.LAST)
    is_counting_known = models.BooleanField(
        default=False, help_text="The instructor or the LMS has said which attempts count."
    )
    # The instructor's choices at the last upload, offered again at the next.
    column_roles = models.JSONField(default=list, help_text="[header, role] for each column.")
    skipped_questions = models.JSONField(default=list, help_text="Question keys.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title


class Matching(models.TextChoices):
    BOTH = "both", _("By meaning and exact terms")
    MEANING = "meaning", _("By meaning")
    TERMS = "terms", _("By exact terms")


class Fineness(models.IntegerChoices):
    BROADEST = -2, _("Broadest")
    BROAD = -1, _("Broad")
    NORMAL = 0, _("Normal")
    FINE = 1, _("Fine")
    FINEST = 2, _("Finest")


class Question(models.Model):
    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="questions")
    key = models.CharField(max_length=255)
    other_keys = models.JSONField(default=list, help_text="Of the questions merged into it.")
    other_maximums = models.JSONField(default=dict, help_text="What those were out of, by key.")
    label = models.TextField()
    text = models.TextField(blank=True)
    source_text = models.TextField(blank=True, help_text="The text as it was first imported.")
    kind = models.CharField(max_length=10, choices=Kind)
    max_points = models.DecimalField(**DIGITS)
    is_max_guessed = models.BooleanField(
        default=False, help_text="Neither the source nor the instructor has given the maximum."
    )
    scale = models.FloatField(default=1, help_text="By how much its points have been scaled.")
    references = models.JSONField(default=list, help_text="Reference answers.")
    note = models.TextField(blank=True, help_text="For graders. Students never see it.")
    has_imported_note = models.BooleanField(
        default=False, help_text="A source has offered its note, which it may do only once."
    )
    matching = models.CharField(max_length=10, choices=Matching, default=Matching.BOTH)
    fineness = models.SmallIntegerField(choices=Fineness, default=Fineness.NORMAL)
    # How a total is summed from the rubric.
    floor = models.DecimalField(**DIGITS, default=0)
    cap = models.DecimalField(**DIGITS, null=True, help_text="Null for the maximum.")
    starts_from_full = models.BooleanField(
        default=False, help_text="A short answer's rubric items deduct from the maximum."
    )

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["assessment", "key"], name="one_question_per_key"),
            models.CheckConstraint(condition=models.Q(max_points__gt=0), name="worth_points"),
        ]

    def __str__(self) -> str:
        return self.text or self.label

    @property
    def is_essay(self) -> bool:
        return self.kind == Kind.ESSAY

    @property
    def keys(self) -> list[str]:
        """Every key under which a source may give its answers."""
        return [self.key, *self.other_keys]

    def current_answers(self) -> models.QuerySet["Answer"]:
        return self.answers.filter(is_current=True)


class Answer(models.Model):
    """One version of a student's answer. Its text never changes."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="answers")
    student = models.ForeignKey(Student, models.CASCADE, related_name="answers")
    attempt = models.PositiveIntegerField(
        default=1, help_text="Its place among the student's attempts that can count."
    )
    version = models.PositiveIntegerField(default=1)
    is_current = models.BooleanField(default=True)
    text = models.TextField(blank=True)
    is_readable = models.BooleanField(
        default=True,
        help_text="False if a document has a problem, so a person must read it.",
    )
    is_rough = models.BooleanField(
        default=False, help_text="From a source that loses paragraph breaks, letter case or files."
    )
    readers = models.PositiveSmallIntegerField(
        default=READERS, help_text="The version of the file readers that gave its text."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["student_id", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["question", "student", "attempt", "version"], name="one_answer_per_version"
            ),
            models.UniqueConstraint(
                fields=["question", "student", "attempt"],
                condition=models.Q(is_current=True),
                name="one_current_answer",
            ),
        ]

    def __str__(self) -> str:
        return f"answer {self.pk}, version {self.version}"


class Attempt(models.Model):
    """What the LMS gave each question of an attempt, also those that are not graded here."""

    student = models.ForeignKey(Student, models.CASCADE, related_name="attempts")
    number = models.PositiveIntegerField(help_text="As in its answers' `attempt`.")
    lms_marks = models.JSONField(help_text="[points, maximum] by question key. Null is unknown.")

    class Meta:
        ordering = ["student_id", "number"]
        constraints = [models.UniqueConstraint(fields=["student", "number"], name="one_attempt")]

    def __str__(self) -> str:
        return f"attempt {self.number} of student {self.student_id}"


class _WithoutContent(models.Manager["Document"]):
    def get_queryset(self) -> models.QuerySet["Document"]:
        return super().get_queryset().defer("content")


class Document(models.Model):
    """A file handed in with one version of an answer. Its bytes are fetched only when used."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="documents")
    name = models.TextField()
    content = models.BinaryField()
    digest = models.CharField(max_length=64, blank=True, help_text="Empty if there is no original.")
    text = models.TextField(blank=True)
    problem = models.TextField(blank=True, help_text="Why its text, or part of it, is not known.")

    objects = _WithoutContent()

    class Meta:
        ordering = ["pk"]
        # Deleting an assessment would otherwise load every file first.
        base_manager_name = "objects"

    def __str__(self) -> str:
        return self.name

    @property
    def inline_type(self) -> str:
        """The media type in which a page can show it without running anything in it, or ""."""
        return _INERT_TYPES.get(PurePosixPath(self.name).suffix.lower(), "") if self.digest else ""
