"""Suggestions. A new analysis replaces all of them, so no decision may point at one."""

import hashlib
import json
import uuid

from django.db import models

from essaygrade.answers.models import Answer, Fineness, Matching, Question
from essaygrade.answers.records import Kind
from ml.arguments.space import ARGUMENT_SPACE
from ml.short_answers.groups import Grouping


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
    references_digest = models.CharField(max_length=64, blank=True, help_text="Of those it used.")
    matching = models.CharField(max_length=10, choices=Matching, default=Matching.BOTH)
    fineness = models.SmallIntegerField(choices=Fineness, default=Fineness.NORMAL)
    cross_encoder = models.TextField(
        blank=True, help_text="What ran the second stage. Blank until that has ended."
    )
    vectors = models.BinaryField(
        help_text="The model's vectors: a row per Sentence or ShortAnswerSuggestion."
    )
    late_essays = models.PositiveIntegerField(default=0, help_text="Added to the clusters since.")
    late_rows = models.PositiveIntegerField(default=0, help_text="Theirs, which are the last.")
    parted_rows = models.PositiveIntegerField(
        default=0, help_text="The first sentences, which have been read against a cluster."
    )
    is_to_be_redone = models.BooleanField(default=False, help_text="New clusters were asked for.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"analysis of question {self.question_id}"

    @property
    def space(self) -> str:
        """Names the scale of its vectors' cosines."""
        is_argument_space = self.kind == Kind.ESSAY and self.matching == Matching.BOTH
        return ARGUMENT_SPACE if is_argument_space else self.matching

    @property
    def has_second_stage(self) -> bool:
        return self.kind == Kind.SHORT and self.matching != Matching.TERMS

    @property
    def has_sentence_reading(self) -> bool:
        """Whether it has the essays' second stage, which goes on as arguments are named."""
        return self.kind == Kind.ESSAY and self.matching != Matching.TERMS

    @property
    def awaits_second_stage(self) -> bool:
        return self.has_second_stage and not self.cross_encoder

    def is_outdated(self, question: Question) -> bool:
        """Whether it was made from another text or other references than the question has."""
        now = question.text, digest_of_references(question.references)
        return (self.prompt, self.references_digest) != now

    def is_provisional(self, question: Question) -> bool:
        """Whether its predictions are about to change, so that none may be accepted."""
        return self.awaits_second_stage or self.is_outdated(question)


def digest_of_references(references: list[str]) -> str:
    return hashlib.sha256(json.dumps(references).encode()).hexdigest()


class FittedSpace(models.Model):
    """The state of an analysis's vector space. It is large, so only workers read it.

    Analyses from release 0.1.0 have none, and are made again when one is needed. So a migration
    that deletes these rows is all that a change to the spaces' state or formulas needs.
    """

    analysis = models.OneToOneField(Analysis, models.CASCADE, related_name="+")
    strings = models.JSONField(help_text="Lists of the class's words and n-grams, by name.")
    arrays = models.BinaryField(help_text="NumPy's .npz format.")

    def __str__(self) -> str:
        return f"space of analysis {self.analysis_id}"


class OtherVectors(models.Model):
    """What an analysis encoded beside the passages: the question, references and single words.

    With them, later jobs encode these only once, whatever their device rounds differently.
    """

    analysis = models.OneToOneField(Analysis, models.CASCADE, related_name="+")
    texts = models.JSONField()
    vectors = models.BinaryField(help_text="A row per text.")

    def __str__(self) -> str:
        return f"other vectors of analysis {self.analysis_id}"


class Suggestion(models.Model):
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    row = models.PositiveIntegerField()
    # See ml.short_answers.groups.Grouping.
    kind = models.IntegerField()
    group = models.PositiveIntegerField()
    subgroup = models.PositiveIntegerField()
    near_twin = models.PositiveIntegerField()
    twin = models.PositiveIntegerField()
    prior = models.FloatField(help_text="Expected credit before any mark.")

    class Meta:
        abstract = True
        ordering = ["row"]

    def __str__(self) -> str:
        return f"answer {self.answer_id} in group {self.group}"

    @staticmethod
    def levels(grouping: Grouping, row: int) -> dict[str, int]:
        return {name[:-1]: int(level[row]) for name, level in grouping._asdict().items()}


class ShortAnswerSuggestion(Suggestion):
    """An answer's groups and prior from the first stage.

    It stays after the second, for the pages that were opened before.
    """

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="suggestions")


class RefinedSuggestion(Suggestion):
    """An answer's groups and prior from the second stage."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="refined_suggestions")
    findings = models.BinaryField(help_text="Its row of ShortAnswerModel.findings.")


class ItemReading(models.Model):
    """What the cross-encoder found of one rubric item's wording in every short answer."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="item_readings")
    wording = models.CharField(max_length=32, help_text="A digest.")
    values = models.BinaryField(help_text="The fields of ml's ItemFindings, by the answers' rows.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["analysis", "wording"], name="one_item_reading")
        ]

    def __str__(self) -> str:
        return f"reading of item {self.wording}"


class Reading(models.Model):
    """The cross-encoder's output for one pair. Like an embedding, it outlives the analysis."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="+", db_index=False)
    text = models.CharField(max_length=32, help_text="A digest of what a student wrote.")
    claim = models.CharField(max_length=32, help_text="A digest of what that was compared with.")
    revision = models.CharField(max_length=64)
    is_tuned = models.BooleanField()
    values = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["question", "text", "claim", "revision", "is_tuned"], name="one_reading"
            )
        ]

    def __str__(self) -> str:
        return f"reading of {self.text} against {self.claim}"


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


class EarlierAnswer(models.Model):
    """A short answer to an earlier question, as an example in this analysis's vector space."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="earlier_answers")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    twin = models.BigIntegerField(help_text="An answer of the class that is its twin, or below 0.")
    kind = models.BigIntegerField(help_text="Likewise, one of its kind. 0 for a blank.")
    prior = models.FloatField()
    vector = models.BinaryField()
    findings = models.BinaryField()
    items = models.JSONField(help_text="By earlier rubric item, its chance by the wording.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"answer {self.answer_id} as an example"


class EarlierPassage(models.Model):
    """A passage of an essay for an earlier question, in this analysis's vector space."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="earlier_passages")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="+")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    vector = models.BinaryField()

    def __str__(self) -> str:
        return f"answer {self.answer_id}, {self.start}–{self.end}, as an example"
