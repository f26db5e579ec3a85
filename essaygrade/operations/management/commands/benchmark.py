from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management.base import CommandError, CommandParser

from essaygrade.analysis.encoding import site_encoder
from essaygrade.answers.records import Kind
from essaygrade.operations.model_command import ModelCommand
from essaygrade.operations.speed.scratch import Recipe
from essaygrade.operations.speed.timing import measure
from ml.evaluation.audit import simulate, unread_errors
from ml.evaluation.datasets import read_graded_questions, read_labelled_cohorts
from ml.evaluation.retrieval import evaluate_retrieval
from ml.evaluation.short_answers import Questions, cross_validate, evaluate_test_splits


class Command(ModelCommand):
    help = "Measure the models on labelled data, and the pages' speed. See docs/benchmarks.md."

    def add_arguments(self, parser: CommandParser) -> None:
        tasks = parser.add_subparsers(dest="task", required=True)
        short = tasks.add_parser("short", help="accuracy of predicted correctness")
        short.add_argument("folder", type=Path, help="holds train.csv and test-*.csv")
        short.add_argument(
            "--cross-validate", action="store_true", help="use train.csv alone, to choose settings"
        )
        arguments = tasks.add_parser("arguments", help="retrieval of sentences by argument")
        arguments.add_argument("file", type=Path, help="labelled sentences, as JSON Lines")
        audit = tasks.add_parser("audit", help="how often the audit's bound holds on real errors")
        audit.add_argument("folder", type=Path, help="holds test-*.csv")
        audit.add_argument("--answers", type=int, default=2000, help="about how many to grade")
        audit.add_argument("--runs", type=int, default=2000, help="random orders to audit them in")
        speed = tasks.add_parser("workbench", help="how long decisions and pages take")
        speed.add_argument("--short", type=Path, metavar="FILE", help="graded short answers")
        speed.add_argument("--essays", type=Path, nargs="+", metavar="FILE", help="files of essays")
        speed.add_argument(
            "--scale", type=float, default=1, help="1 is 2,000 short answers and 200 essays"
        )
        speed.add_argument("--rounds", type=int, default=40, help="times to repeat each request")
        speed.add_argument(
            "--home", type=Path, metavar="DIR", help="keep the analysed classes here for next time"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["task"] == "short":
            self._short(options["folder"], options["cross_validate"])
        elif options["task"] == "audit":
            self._audit(options["folder"], options["answers"], options["runs"])
        elif options["task"] == "workbench":
            self._workbench(options)
        else:
            self._arguments(options["file"])

    def _short(self, folder: Path, train_only: bool) -> None:
        train = read_graded_questions(folder / "train.csv")
        if train_only:
            results = cross_validate(train, site_encoder())
        else:
            results = evaluate_test_splits(train, _test_splits(folder), site_encoder())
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

    def _audit(self, folder: Path, answers: int, runs: int) -> None:
        if answers < 1 or runs < 1:
            raise CommandError("--answers and --runs must be at least 1.", returncode=2)
        questions = [one for split in _test_splits(folder).values() for one in split.values()]
        # The largest classes first, since those are the ones graded without reading.
        questions.sort(key=lambda one: -len(one.answers))
        for name, errors in unread_errors(questions, site_encoder(), answers).items():
            if not len(errors):
                raise CommandError(f"{folder} has too few answers to audit.", returncode=2)
            self.stdout.write(f"Accepting {name}: {errors.sum()} of {len(errors)} marks are wrong")
            self.stdout.write(f"{'':24}{'held':>8}{'read':>8}{'bound':>8}{'truth':>8}")
            for one in simulate(errors, runs):
                self.stdout.write(
                    f"{one.rule:24}{one.held:8.2%}{one.read:8.0f}{one.bound:8.1%}"
                    f"{one.remaining:8.1%}"
                )

    def _workbench(self, options: dict[str, Any]) -> None:
        scale, rounds, short = options["scale"], options["rounds"], options["short"]
        files = {Kind.SHORT.value: short and [short], Kind.ESSAY.value: options["essays"]}
        recipes = [Recipe(kind, tuple(some), scale) for kind, some in files.items() if some]
        if not recipes:
            raise CommandError("Give --short, --essays or both.", returncode=2)
        if not 0.05 <= scale <= 30 or rounds < 1:
            raise CommandError("--scale must be 0.05 to 30, and --rounds at least 1.", returncode=2)
        with TemporaryDirectory() as temporary:
            for recipe in recipes:
                for line in measure(options["home"] or Path(temporary), recipe, rounds):
                    self.stdout.write(line)
                    self.stdout.flush()


def _test_splits(folder: Path) -> dict[str, Questions]:
    paths = sorted(folder.glob("test-*.csv"))
    if not paths:
        raise CommandError(f"{folder} has no test-*.csv file.", returncode=2)
    return {path.stem: read_graded_questions(path) for path in paths}
