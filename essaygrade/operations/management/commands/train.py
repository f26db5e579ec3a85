from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from essaygrade.analysis.encoding import site_encoder
from essaygrade.operations.model_command import ModelCommand
from ml.evaluation.datasets import read_graded_questions
from ml.short_answers.training import train_head


class Command(ModelCommand):
    help = "Train the short-answer head on graded answers. See docs/models.md."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="graded answers, as CSV")
        parser.add_argument("--output", type=Path, required=True, help="a .safetensors file")

    def handle(self, *args: Any, **options: Any) -> None:
        questions = read_graded_questions(options["file"])
        train_head(questions.values(), site_encoder()).save(options["output"])
        self.stdout.write(f"Trained on {len(questions)} questions; wrote {options['output']}.")
