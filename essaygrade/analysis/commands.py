"""The base of the commands that run a language model."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError

from ml.datasets.errors import DatasetError
from ml.encoders import EncoderUnavailable
from ml.entailment import CrossEncoderUnavailable
from ml.predictors import PredictorUnavailable


class ModelCommand(BaseCommand):
    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except (
            CrossEncoderUnavailable,
            DatasetError,
            EncoderUnavailable,
            PredictorUnavailable,
            OSError,
            UnicodeError,
        ) as error:
            raise CommandError(error, returncode=2) from error
