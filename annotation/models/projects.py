"""Annotation in progress. A sentence is known by its essay and its position."""

import uuid

from django.db import models

from annotation.models.datasets import Dataset
from essaygrade.courses.models import User


class Project(models.Model):
    dataset = models.OneToOneField(Dataset, models.PROTECT, related_name="project")
    cohort = models.TextField(help_text="Its name in the gold files.")
    prompt = models.TextField(blank=True)
    source = models.CharField(max_length=20, help_text="A gold.drafts.Source.")
    guidelines = models.TextField(blank=True, help_text="Added to the standard ones.")
    annotators_per_essay = models.PositiveSmallIntegerField(default=2)
    is_assisted = models.BooleanField(default=False)
    is_paused = models.BooleanField(default=False, help_text="It is not polled.")
    is_ended = models.BooleanField(default=False, help_text="It waits to be deleted there.")
    masked_for = models.CharField(max_length=64, blank=True, help_text="A Roster's digest.")

    key = models.UUIDField(default=uuid.uuid4, help_text="Proves that a project there is this one.")
    server_url = models.TextField(blank=True)
    remote_id = models.BigIntegerField(null=True)
    is_missing = models.BooleanField(default=False, help_text="The server no longer has it.")
    # What the next sync owes. A sync clears these only if nothing was asked while it ran.
    requests = models.PositiveIntegerField(default=0)
    must_send = models.BooleanField(default=False)
    must_erase = models.BooleanField(default=False)
    fingerprint = models.TextField(blank=True, help_text="A poll that finds the same stops there.")
    findings = models.JSONField(default=list, help_text="A findings.Finding for each odd task.")
    synced_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.dataset.title

    @property
    def is_draft(self) -> bool:
        """Whether it holds only a codebook, since nothing has been sent."""
        return not (self.remote_id or self.is_missing or self.must_send or self.essays.exists())

    @property
    def remote_url(self) -> str:
        is_there = self.remote_id and not self.is_missing
        return f"{self.server_url}/projects/{self.remote_id}" if is_there else ""


class Essay(models.Model):
    """The masked copy that annotators see."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="essays")
    code = models.TextField(help_text="Its pseudonym, or its id in an imported file.")
    first_code = models.TextField(help_text="The same for all of one student's resubmissions.")
    text = models.TextField()
    spans = models.JSONField(help_text="[start, end] of each sentence in the text.")
    answer_spans = models.JSONField(default=list, help_text="The same in the student's answer.")
    task_id = models.BigIntegerField(null=True, help_text="Null while Label Studio lacks it.")
    is_outdated = models.BooleanField(default=False, help_text="More is masked than its task has.")
    # Recorded here, since Label Studio goes on calling an edited region a prediction's.
    suggested_by = models.TextField(blank=True, help_text="The encoder, if ever pre-labelled.")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "code"], name="one_essay")]

    def __str__(self) -> str:
        return self.code

    @property
    def sentences(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]


class SentenceVectors(models.Model):
    """An assisted project's sentence vectors, cached between syncs."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, help_text="Of the sentences and the encoder.")
    vectors = models.BinaryField()

    def __str__(self) -> str:
        return f"vectors of project {self.project_id}"


class Label(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="labels")
    name = models.TextField()
    description = models.TextField(blank=True)
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Spelling(models.Model):
    """A name that a label has or had. Annotations keep names, so this is what a merge changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="spellings")
    text = models.TextField()
    label = models.ForeignKey(
        Label, models.SET_NULL, null=True, related_name="spellings", help_text="Null if dropped."
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text


class AnnotationState(models.TextChoices):
    SUBMITTED = "submitted"
    SKIPPED = "skipped"
    DELETED = "deleted"


class Annotation(models.Model):
    """One annotator's latest work on one essay."""

    essay = models.ForeignKey(Essay, models.CASCADE, related_name="annotations")
    annotator = models.TextField(help_text="Their account in Label Studio.")
    state = models.CharField(max_length=10, choices=AnnotationState)
    labels = models.JSONField(help_text="Spellings by sentence; null where the region is gone.")
    findings = models.JSONField(default=list, help_text="Each a findings.Finding.")
    is_independent = models.BooleanField(default=True, help_text="Nobody else had a hand in it.")
    seconds = models.FloatField(null=True)
    remote_id = models.BigIntegerField(null=True)
    revision = models.TextField(blank=True, help_text="It is read again when this changes.")
    task_id = models.BigIntegerField(null=True, help_text="Null if no sync can take it back.")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["essay", "annotator"], name="one_annotation")
        ]

    def __str__(self) -> str:
        return f"annotation of essay {self.essay_id}"


class GoldDecision(models.Model):
    essay = models.ForeignKey(Essay, models.CASCADE, related_name="decisions")
    position = models.PositiveIntegerField()
    labels = models.JSONField(help_text="Spellings.")
    basis = models.JSONField(help_text="What each annotator had given then.")
    decided_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    decided_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["essay", "position"], name="one_gold")]

    def __str__(self) -> str:
        return f"gold of essay {self.essay_id}, sentence {self.position}"
