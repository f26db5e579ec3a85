"""Datasets, their frozen versions, and what was measured on those."""

from django.db import models
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from essaygrade.courses.models import Course, User
from essaygrade.jobs.models import Job


class DatasetKind(models.TextChoices):
    ARGUMENTS = "arguments", _("Arguments")
    SHORT_ANSWERS = "short_answers", _("Graded short answers")


class Dataset(models.Model):
    """One essay question, an assessment's shared short answers, or an imported file."""

    kind = models.CharField(max_length=20, choices=DatasetKind)
    title = models.CharField(max_length=200)
    licence = models.CharField(max_length=200)
    credit = models.TextField(blank=True, help_text="Whom to cite.")
    course = models.ForeignKey(
        Course, models.SET_NULL, null=True, related_name="datasets", help_text="Null if imported."
    )
    researchers = models.ManyToManyField(User, related_name="+", help_text="Who may see it.")
    is_open = models.BooleanField(default=False, help_text="So may every other researcher.")
    masked_for = models.CharField(max_length=64, blank=True, help_text="A Roster's digest.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def has_arguments(self) -> bool:
        return self.kind == DatasetKind.ARGUMENTS

    def latest_version(self) -> "Version | None":
        """The version with the newest labels that is not retired.

        An old version's successor has a high number, but old labels.
        """
        live = (one for one in self.versions.all() if one.retired_at is None)
        return max(live, key=lambda one: one.first_number, default=None)


class _WithoutText(models.Manager["Version"]):
    def get_queryset(self) -> models.QuerySet["Version"]:
        return super().get_queryset().defer("content", "origins")


class Version(models.Model):
    """A frozen copy of a dataset. It never changes, except that retiring it erases its text."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    first_number = models.PositiveIntegerField(help_text="Of the freeze that it descends from.")
    # As the dataset had them, so that a citation holds.
    title = models.CharField(max_length=200)
    licence = models.CharField(max_length=200)
    credit = models.TextField(blank=True)
    content = models.TextField(help_text="The JSON Lines file.")
    checksum = models.CharField(max_length=64, help_text="SHA-256 of the content in UTF-8.")
    descriptions = models.JSONField(default=dict, help_text="By label.")
    parents = models.JSONField(default=dict, help_text="By nested label.")
    provenance = models.JSONField(help_text="See gold.drafts.Provenance.")
    origins = models.JSONField(default=dict, help_text="A gold.drafts.Origin by essay id.")
    summary = models.JSONField(help_text="See gold.summaries.")
    created_at = models.DateTimeField(auto_now_add=True)
    retired_at = models.DateTimeField(null=True)
    successor = models.OneToOneField("self", models.SET_NULL, null=True, related_name="predecessor")

    objects = _WithoutText()

    class Meta:
        ordering = ["dataset_id", "number"]
        base_manager_name = "objects"
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"{self.title}, v{self.number}"

    @property
    def stem(self) -> str:
        """What its files are called."""
        return f"{slugify(self.title)[:60] or 'dataset'}-v{self.number}"


class BenchmarkRun(models.Model):
    version = models.ForeignKey(Version, models.CASCADE, related_name="runs")
    encoders = models.JSONField(help_text="Specs, as `benchmark arguments` takes them.")
    with_model = models.BooleanField(help_text="The essay model and the plain one run too.")
    clusters = models.PositiveIntegerField(null=True, help_text="Null for the true count.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    report = models.JSONField(
        null=True, help_text="An ml ArgumentReport, or see gold.short_answer_runs."
    )
    plot = models.BinaryField(null=True, help_text="PNG.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"run {self.pk}"
