from typing import Any

from django.core.management.base import CommandParser

from essaygrade.analysis.commands import ModelCommand
from essaygrade.benchmarks.tasks import (
    arguments,
    audit,
    effort,
    load,
    masking,
    pairs,
    reading,
    second_stage,
    short,
    speed,
    workbench,
)
from ml.encoders.devices import processor

TASKS = {
    "short": short,
    "reading": reading,
    "arguments": arguments,
    "pairs": pairs,
    "audit": audit,
    "effort": effort,
    "masking": masking,
    "workbench": workbench,
    "speed": speed,
    "second-stage": second_stage,
    "load": load,
}
_TIMED = (workbench, speed, second_stage, load)


class Command(ModelCommand):
    help = "Measure the models and the site's speed. See docs/researchers/benchmarks.md."

    def add_arguments(self, parser: CommandParser) -> None:
        tasks = parser.add_subparsers(dest="task", required=True)
        for name, task in TASKS.items():
            task.add_arguments(tasks.add_parser(name, help=task.HELP))

    def handle(self, *args: Any, **options: Any) -> None:
        for line in TASKS[options["task"]].run(options):
            self.stdout.write(line)
            self.stdout.flush()
        if TASKS[options["task"]] in _TIMED:
            self.stdout.write(f"Processor: {processor()}")
