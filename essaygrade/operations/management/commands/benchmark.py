from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from essaygrade.analysis.pipeline import site_encoder
from essaygrade.operations.model_command import ModelCommand
from ml.evaluation.datasets import read_graded_questions, read_labelled_cohorts
from ml.evaluation.retrieval import evaluate_retrieval
from ml.evaluation.short_answers import cross_validate, evaluate_test_splits


class Command(ModelCommand):
    help = "Measure the models on labelled data. See docs/benchmarks.md."

    def add_arguments(self, parser: CommandParser) -> None:
        tasks = parser.add_subparsers(dest="task", required=True)
        short = tasks.add_parser("short", help="accuracy of predicted correctness")
        short.add_argument("folder", type=Path, help="holds train.csv and test-*.csv")
        short.add_argument(
            "--cross-validate", action="store_true", help="use train.csv alone, to choose settings"
        )
        arguments = tasks.add_parser("arguments", help="retrieval of sentences by argument")
        arguments.add_argument("file", type=Path, help="labelled sentences, as JSON Lines")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["task"] == "short":
            self._short(options["folder"], options["cross_validate"])
        else:
            self._arguments(options["file"])

    def _short(self, folder: Path, train_only: bool) -> None:
        train = read_graded_questions(folder / "train.csv")
        if train_only:
            results = cross_validate(train, site_encoder())
        else:
            paths = sorted(folder.glob("test-*.csv"))
            tests = {path.stem: read_graded_questions(path) for path in paths}
            if not tests:
                raise CommandError(f"{folder} has no test-*.csv file.", returncode=2)
            results = evaluate_test_splits(train, tests, site_encoder())
        self.stdout.write(f"{'':24}{'answers':>8}{'accuracy':>10}{'majority':>10}")
        for one in results:
            self.stdout.write(
                f"{one.name:24}{one.answers:8}{one.accuracy:10.3f}{one.majority_baseline:10.3f}"
            )

    def _arguments(self, file: Path) -> None:
        results = evaluate_retrieval(read_labelled_cohorts(file), site_encoder())
        if not results:
            raise CommandError(f"No two sentences in {file} share a label.", returncode=2)
        for method, figure in results.items():
            self.stdout.write(f"{method:16} MAP {figure:.3f}")
