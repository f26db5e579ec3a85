from argparse import BooleanOptionalAction
from dataclasses import replace
from typing import Any

from django.core.management.base import CommandParser

from annotation.labels.adjudication import standings
from annotation.labels.codebook import Codebook
from annotation.models import Project
from annotation.projects import find_dataset, request_sync
from annotation.workflow.progress import progress_of, reports_on
from annotation.workflow.sending import Options, send_for_annotation
from essaygrade.core.commands import SiteCommand
from essaygrade.core.errors import Refused
from essaygrade.courses import log
from essaygrade.courses.models import Event
from essaygrade.jobs.api import carry_out

_DATASET = "its number in `essaygrade gold list`"


class Command(SiteCommand):
    help = "Send a shared question's essays to Label Studio, or fetch its annotations."

    def add_arguments(self, parser: CommandParser) -> None:
        commands = parser.add_subparsers(dest="subcommand", required=True)
        send = commands.add_parser("send", help="create the project, or add what is new")
        send.add_argument("dataset", type=int, help=_DATASET)
        send.add_argument("--annotators", type=int, metavar="N", help="for each essay; at first 2")
        send.add_argument(
            "--assisted", action=BooleanOptionalAction, help="pre-label essays; at first off"
        )
        sync = commands.add_parser("sync", help="fetch annotations, and report on them")
        sync.add_argument("dataset", type=int, help=_DATASET)

    def do_send(self, options: dict[str, Any]) -> None:
        dataset = find_dataset(options["dataset"])
        project = Project.objects.filter(dataset=dataset).first()
        given = {"annotators_per_essay": options["annotators"], "is_assisted": options["assisted"]}
        changes = {name: value for name, value in given.items() if value is not None}
        chosen = replace(Options.of(project) if project else Options(), **changes)
        job = send_for_annotation(dataset, chosen)
        log.record(Event.RESEARCH_SENT, None, dataset.course, dataset=dataset.pk)
        carry_out(job)
        self._report(Project.objects.get(dataset=dataset))

    def do_sync(self, options: dict[str, Any]) -> None:
        project = Project.objects.filter(dataset=find_dataset(options["dataset"])).first()
        job = request_sync(project) if project and not project.is_ended else None
        if not (project and job):
            raise Refused("That dataset has no project in Label Studio.")
        carry_out(job)
        project.refresh_from_db()
        self._report(project)

    def _report(self, project: Project) -> None:
        current = standings(Codebook(project))
        progress = progress_of(current)
        alpha = progress.agreement.alpha
        self.stdout.write(project.remote_url or "Label Studio no longer has this project.")
        self.stdout.write(
            f"Essays: {progress.essays}. With all their annotators: {progress.annotated}. "
            f"Sentences to decide: {progress.open_sentences}. "
            f"Alpha: {'undefined' if alpha is None else f'{alpha:.3f}'}."
        )
        for report in reports_on(project, current):
            subject = report.finding.get("essay") or f"task {report.finding['task']}"
            annotator = f", {report.annotation.annotator}" if report.annotation else ""
            self.stderr.write(f"{subject}{annotator}: {report.explanation}", self.style.WARNING)
