"""Suggestions. A new analysis replaces all of them, so no decision may point at one."""

import uuid

from django.db import models

from essaygrade.answers.models import Answer, Fineness, Matching, Question
from essaygrade.answers.records import Kind


class Embedding(models.Model):
    """The encoder's vectors for one answer version: a row per sentence, or one for the whole."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="embeddings")
    encoder_revision = models.CharField(max_length=64)
    spans = models.JSONField(help_text="[start, end] of the passage that each row encodes.")
    vectors = models.BinaryField(help_text="See analysis.vectors.pack.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["answer", "encoder_revision"], name="one_embedding")
        ]

    def __str__(self) -> str:
        return f"vectors of answer {self.answer_id} by {self.encoder_revision}"


class Analysis(models.Model):
    # Never reused, so that it can key a cache.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    question = models.OneToOneField(Question, models.CASCADE, related_name="analysis")
    job_number = models.BigIntegerField(help_text="Keeps a slow job from replacing a later one.")
    kind = models.CharField(max_length=10, choices=Kind)
    language = models.CharField(max_length=10)
    encoder_name = models.TextField()
    encoder_revision = models.CharField(max_length=64)
    has_reference = models.BooleanField()
    predictor = models.TextField(blank=True, help_text="What made the priors, if a predictor ran.")
    predictor_abstained = models.BooleanField(default=False, help_text="It had no opinion.")
    prompt = models.TextField(blank=True, help_text="The question's text when it was analysed.")
    matching = models.CharField(max_length=10, choices=Matching, default=Matching.BOTH)
    fineness = models.SmallIntegerField(choices=Fineness, default=Fineness.NORMAL)
    essay_space = models.CharField(
        max_length=10, blank=True, help_text="ArgumentModel.space. If blank, it is the matching."
    )
    has_common_words = models.BooleanField(default=False, help_text="As in ShortAnswerModel.")
    vectors = models.BinaryField(
        help_text="The model's vectors: a row per Sentence or ShortAnswerSuggestion."
    )
    late_essays = models.PositiveIntegerField(default=0, help_text="Added to the clusters since.")
    late_rows = models.PositiveIntegerField(default=0, help_text="Theirs, which are the last.")
    is_to_be_redone = models.BooleanField(default=False, help_text="New clusters were asked for.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"analysis of question {self.question_id}"

    @property
    def space(self) -> str:
        """Names the scale of its vectors' cosines."""
        return self.essay_space or self.matching


class OtherVectors(models.Model):
    """What an analysis encoded beside the passages: the question, references and single words.

    With them, any worker fits the same space again, whatever its device rounds differently.
    """

    analysis = models.OneToOneField(Analysis, models.CASCADE, related_name="+")
    texts = models.JSONField()
    vectors = models.BinaryField(help_text="A row per text.")

    def __str__(self) -> str:
        return f"other vectors of analysis {self.analysis_id}"


class ShortAnswerSuggestion(models.Model):
    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="suggestions")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    row = models.PositiveIntegerField()
    group = models.PositiveIntegerField()
    # See ml.short_answers.groups.Grouping. Null in an analysis that has only groups.
    kind = models.IntegerField(null=True)
    subgroup = models.PositiveIntegerField(null=True)
    near_twin = models.PositiveIntegerField(null=True)
    twin = models.PositiveIntegerField(null=True)
    prior = models.FloatField(help_text="Expected credit before any mark.")

    class Meta:
        ordering = ["row"]

    def __str__(self) -> str:
        return f"answer {self.answer_id} in group {self.group}"


class Cluster(models.Model):
    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="clusters")
    phrases = models.JSONField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return ", ".join(self.phrases)


class Sentence(models.Model):
    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="sentences")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    row = models.PositiveIntegerField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    cluster = models.ForeignKey(Cluster, models.CASCADE, null=True, related_name="sentences")
    typicality = models.FloatField(default=0, help_text="Similarity to its cluster's centre.")

    class Meta:
        ordering = ["row"]

    def __str__(self) -> str:
        return f"answer {self.answer_id}, {self.start}–{self.end}"


class EncodedText(models.Model):
    """A search, a description or a reference's sentence, in one analysis's vector space."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="encoded_texts")
    digest = models.CharField(max_length=64)
    text = models.TextField()
    vector = models.BinaryField(null=True, help_text="Null while it waits for the worker.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["analysis", "digest"], name="one_encoding")]

    def __str__(self) -> str:
        return f"text {self.digest}"
