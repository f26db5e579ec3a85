from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.gold.exporting import loose_files
from annotation.gold.importing import import_dataset
from annotation.models import Dataset, Version
from annotation.projects import find_dataset
from annotation.sharing.permission import DEFAULT_LICENCE
from annotation.workflow.freezing import freeze
from essaygrade.core.commands import SiteCommand
from essaygrade.core.errors import Refused
from essaygrade.courses import log
from essaygrade.courses.models import Event


class Command(SiteCommand):
    help = "List, freeze, export and import gold datasets."

    def add_arguments(self, parser: CommandParser) -> None:
        commands = parser.add_subparsers(dest="subcommand", required=True)
        commands.add_parser("list", help="the datasets, by number, and their versions")
        freezing = commands.add_parser("freeze", help="issue the next version")
        freezing.add_argument("dataset", type=int)
        for flag, meaning in (
            ("--finished-only", "leave out essays that still need decisions"),
            ("--top-level-only", "replace nested labels by their parents"),
            ("--all-marks", "short answers: also marks that nobody gave individually"),
        ):
            freezing.add_argument(flag, action="store_true", help=meaning)
        exporting = commands.add_parser("export", help="write a version's files")
        exporting.add_argument("dataset", type=int)
        exporting.add_argument("folder", type=Path, help="a new or empty one")
        exporting.add_argument("--number", type=int, help="the version's; default: the latest")
        importing = commands.add_parser("import", help="a gold file or a Label Studio export")
        importing.add_argument("file", type=Path, help="a NAME.labels.json beside it is read too")
        importing.add_argument("--title", default="")
        importing.add_argument("--licence", default=DEFAULT_LICENCE, help="default: %(default)s")
        importing.add_argument("--credit", default="")

    def do_list(self, options: dict[str, Any]) -> None:
        for dataset in Dataset.objects.prefetch_related("versions"):
            self.stdout.write(f"{dataset.pk}  {dataset.title} ({dataset.kind})")
            for version in dataset.versions.all():
                self._describe(version, "    ")

    def do_freeze(self, options: dict[str, Any]) -> None:
        chosen = {name: options[name] for name in ("finished_only", "top_level_only", "all_marks")}
        self._describe(freeze(find_dataset(options["dataset"]), **chosen))

    def do_export(self, options: dict[str, Any]) -> None:
        dataset, number, folder = (
            find_dataset(options["dataset"]),
            options["number"],
            options["folder"],
        )
        version = (
            dataset.versions.filter(number=number).first() if number else dataset.latest_version()
        )
        if version is None:
            raise Refused("There is no such version. `essaygrade gold list` shows them.")
        files = loose_files(version)
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise Refused(f"{folder} is not empty.")
        numbers = log.Numbers(dataset=dataset.pk, version=version.number)
        log.record(Event.RESEARCH_EXPORTED, None, dataset.course, **numbers)
        for file in files:
            (folder / file.name).write_bytes(file.content)
            self.stdout.write(f"Wrote {folder / file.name}")

    def do_import(self, options: dict[str, Any]) -> None:
        data = options["file"]
        labels = {one for one in [data.parent / f"{data.stem}.labels.json"] if one.exists()}
        with ExitStack() as stack:
            files = [(one.name, stack.enter_context(one.open("rb"))) for one in (data, *labels)]
            imported = import_dataset(
                files, options["title"], options["licence"], options["credit"]
            )
        for warning in imported.warnings:
            self.stderr.write(warning, self.style.WARNING)
        self.stdout.write(f"Imported as dataset {imported.dataset.pk}.")
        if version := imported.dataset.versions.first():
            self._describe(version)
        else:
            self.stdout.write("Adjudicate it if need be, then freeze it.")

    def _describe(self, version: Version, indent: str = "") -> None:
        state = " (retired)" if version.retired_at else ""
        self.stdout.write(f"{indent}version {version.number}  sha256 {version.checksum}{state}")
