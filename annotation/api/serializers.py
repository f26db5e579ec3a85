"""What the API says. Every field is listed, so that a new column stays private until it is."""

from typing import Any

from django.urls import reverse
from rest_framework import serializers

from annotation.gold.exporting import extensions
from annotation.models import BenchmarkRun, Dataset, Version
from annotation.sharing.permission import DEFAULT_LICENCE
from essaygrade.jobs.models import State

MAX_CLUSTERS = 100_000


class DatasetSerializer(serializers.ModelSerializer[Dataset]):
    class Meta:
        model = Dataset
        fields = ["id", "kind", "title", "licence", "credit", "created_at", "versions"]
        read_only_fields = fields


class ImportSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="JSON Lines, CSV, a Label Studio export, or a ZIP.")
    labels = serializers.FileField(required=False, help_text="The labels' descriptions.")
    title = serializers.CharField(max_length=200, default="")
    licence = serializers.CharField(max_length=200, default=DEFAULT_LICENCE)
    credit = serializers.CharField(max_length=2000, default="")


class ImportedSerializer(serializers.Serializer[Any]):
    dataset = DatasetSerializer()
    warnings = serializers.ListField(child=serializers.CharField())


class VersionSerializer(serializers.ModelSerializer[Version]):
    files = serializers.SerializerMethodField(help_text="Addresses by extension; none if retired.")

    class Meta:
        model = Version
        fields = [
            *("id", "dataset", "number", "title", "licence", "credit", "checksum", "created_at"),
            *(
                "retired_at",
                "successor",
                "provenance",
                "summary",
                "descriptions",
                "parents",
                "files",
            ),
        ]
        read_only_fields = fields
        extra_kwargs = {
            "provenance": {"help_text": "Where the text came from, and how it was frozen."},
            "summary": {"help_text": "The statistics and agreement on its card."},
        }

    def get_files(self, version: Version) -> dict[str, str]:
        absolute = self.context["request"].build_absolute_uri
        offered = [] if version.retired_at else extensions(version)
        return {one: absolute(reverse("api-export", args=[version.pk, one])) for one in offered}


class RunSerializer(serializers.ModelSerializer[BenchmarkRun]):
    encoders = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        help_text="See /encoders/. None for short answers.",
    )
    with_model = serializers.BooleanField(default=False, help_text="Measure the essay model too.")
    clusters = serializers.IntegerField(
        min_value=1, max_value=MAX_CLUSTERS, default=None, allow_null=True
    )
    checksum = serializers.CharField(source="version.checksum", read_only=True)
    state = serializers.ChoiceField(State.choices, source="job.state", read_only=True)
    percent = serializers.IntegerField(source="job.percent", read_only=True)
    error = serializers.CharField(source="job.error", read_only=True)

    class Meta:
        model = BenchmarkRun
        fields = [
            *("id", "version", "checksum", "encoders", "with_model", "clusters", "created_at"),
            *("state", "percent", "error", "report"),
        ]
        read_only_fields = ["report"]
        extra_kwargs = {
            "report": {
                "help_text": "As `benchmark arguments`, or for short answers `reading`, writes it."
            }
        }


class EncoderSerializer(serializers.Serializer[Any]):
    spec = serializers.CharField()


class RowSerializer(serializers.Serializer[Any]):
    """The fields up to `labels` are a sentence's, and the others a short answer's."""

    cohort = serializers.CharField(required=False)
    prompt = serializers.CharField(required=False)
    essay_id = serializers.CharField(required=False)
    position = serializers.IntegerField(required=False)
    text = serializers.CharField(required=False)
    labels = serializers.ListField(child=serializers.CharField(), required=False)
    question_id = serializers.CharField(required=False)
    question = serializers.CharField(required=False)
    reference_answer = serializers.CharField(required=False)
    answer_id = serializers.CharField(required=False)
    answer = serializers.CharField(required=False)
    label = serializers.CharField(required=False)  # type: ignore[assignment]
    correct = serializers.IntegerField(required=False)
    score = serializers.FloatField(required=False)
    marked = serializers.CharField(required=False)
