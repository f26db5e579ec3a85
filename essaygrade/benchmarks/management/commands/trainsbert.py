from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from essaygrade.analysis.commands import ModelCommand
from essaygrade.benchmarks.options import at_least, positive
from ml.datasets.nli import read_inferences
from ml.training.sbert import Recipe, SbertTrainer


class Command(ModelCommand):
    help = "Train SBERT from a BERT and NLI files. See docs/researchers/papers.md."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("bert", help="a BERT's name or folder, or a preset such as finbert")
        parser.add_argument(
            "files", type=Path, nargs="+", help="SNLI's or MNLI's .jsonl or tab-separated .txt"
        )
        parser.add_argument("--output", type=Path, required=True, help="a new or empty folder")
        parser.add_argument("--dev", type=Path, help="pairs to report accuracy on")
        parser.add_argument("--epochs", type=at_least(1), default=Recipe.epochs)
        parser.add_argument("--learning-rate", type=positive, default=Recipe.learning_rate)
        parser.add_argument("--batch-size", type=at_least(1), default=Recipe.batch_size)
        parser.add_argument("--seed", type=at_least(0), default=Recipe.seed)

    def handle(self, *args: Any, **options: Any) -> None:
        # Whatever can be refused is refused before the hours of training.
        pairs = [pair for path in options["files"] for pair in read_inferences(path)]
        dev = read_inferences(options["dev"]) if options["dev"] else []
        output = options["output"]
        output.mkdir(parents=True, exist_ok=True)
        if any(output.iterdir()):
            raise CommandError(f"{output} is not empty. Name a new folder.", returncode=2)
        recipe = Recipe(
            options["epochs"], options["learning_rate"], options["batch_size"], options["seed"]
        )
        trainer = SbertTrainer(options["bert"], recipe)

        self.stdout.write(f"Training on {len(pairs):,} pairs, on {trainer.device}.")
        try:
            for progress in trainer.train(pairs):
                self.stdout.write(
                    f"step {progress.step}/{progress.steps}: loss {progress.loss:.3f}"
                )
                self.stdout.flush()
        except FloatingPointError as error:
            raise CommandError(f"{error} Try a lower --learning-rate.", returncode=2) from error
        trainer.save(output)
        self.stdout.write(f"Wrote {output}.")
        if dev:
            self.stdout.write(f"Accuracy on {len(dev):,} dev pairs: {trainer.accuracy(dev):.3f}")
