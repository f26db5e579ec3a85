import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from essaygrade.analysis.commands import ModelCommand
from essaygrade.analysis.encoding import site_encoder
from essaygrade.benchmarks.options import add_paper_options
from ml.datasets.errors import DatasetError
from ml.datasets.questions import Questions, learnable, read_graded_questions
from ml.datasets.splits import set_dev_aside
from ml.short_answers.head import Head
from ml.siamese import KNN, MODELS
from ml.siamese.grader import Grader
from ml.siamese.knn import KnnGrader
from ml.siamese.lexicon import Lexicon
from ml.training.head import train_head

_HEAD = "head"


class Command(ModelCommand):
    help = "Train a short-answer predictor on graded answers. See docs/researchers/papers.md."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", type=Path, help="graded answers: CSV, or a file or folder of SemEval's XML"
        )
        parser.add_argument("more", type=Path, nargs="*", help="more of the same")
        parser.add_argument("--output", type=Path, required=True, help="a .safetensors file")
        parser.add_argument(
            "--model",
            choices=[_HEAD, *MODELS],
            default=_HEAD,
            help="the default model's head, or one of the short-answer paper's models",
        )
        add_paper_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        output = Path(options["output"])
        files = [options["file"], *options["more"]]
        _check(output, files, options)
        questions = _read(files)
        learnable(questions.values())
        model = self._train(questions, options)
        # A running site may be reading the old file, and must never find half of the new one.
        unfinished = output.with_name(f".{output.name}.{os.getpid()}")
        try:
            model.save(unfinished)
            unfinished.replace(output)
        finally:
            unfinished.unlink(missing_ok=True)
        self.stdout.write(f"Trained on {len(questions)} questions; wrote {output}.")

    def _train(self, questions: Questions, options: dict[str, Any]) -> Head | Grader:
        if options["model"] == _HEAD:
            for key, question in questions.items():
                if not any(question.references):
                    raise DatasetError(f"The head needs a reference answer, and “{key}” has none.")
            return train_head(questions.values(), site_encoder())
        lexicon = Lexicon.build(options["vectors"], list(questions.values()))
        if options["model"] == KNN:
            return KnnGrader(lexicon, questions.values())
        # Imported here so that --help does not wait for torch.
        from ml.siamese.training import train_network

        trained = train_network(
            options["model"],
            lexicon,
            *set_dev_aside(questions, options["seed"]),
            epochs=options["epochs"],
            seed=options["seed"],
            report=partial(print, file=sys.stderr),
        )
        self.stdout.write(f"With a tenth of the answers set aside as dev: {trained.summary}.")
        return trained.grader


def _read(files: list[Path]) -> Questions:
    """Files may give one id to different questions, so those after the first are told apart."""
    return {
        f"{key} (file {number})" if number > 1 else key: question
        for number, file in enumerate(files, 1)
        for key, question in read_graded_questions(file).items()
    }


def _check(output: Path, files: list[Path], options: dict[str, Any]) -> None:
    """Now, rather than after minutes of training."""
    problem = ""
    is_input = output.exists() and any(one.exists() and output.samefile(one) for one in files)
    if options["model"] != _HEAD and not options["vectors"]:
        problem = f"{options['model']} needs word vectors: give --vectors FILE."
    elif options["model"] == _HEAD and options["vectors"]:
        problem = f"The head uses no word vectors. Give --model as one of: {', '.join(MODELS)}."
    elif is_input or (output.exists() and not output.is_file()):
        problem = f"{output} cannot be replaced: --output must name a file for the model."
    elif not (output.parent.is_dir() and os.access(output.parent, os.W_OK)):
        problem = f"{output.parent} is not a folder that can be written to."
    if problem:
        raise CommandError(problem, returncode=2)
