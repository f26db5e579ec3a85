"""What the commands with subcommands that work on the site's database share."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError

from annotation.models import Dataset
from essaygrade.courses.api import Refused
from essaygrade.jobs.api import finish
from essaygrade.jobs.models import Job
from essaygrade.operations.server import migrate


class SiteCommand(BaseCommand):
    """The subcommand `x`, in the option `subcommand`, is carried out by the method `do_x`."""

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        try:
            getattr(self, f"do_{options['subcommand']}")(options)
        except (Refused, OSError) as refusal:
            raise CommandError(refusal, returncode=2) from refusal


def find_dataset(number: int) -> Dataset:
    dataset = Dataset.objects.filter(pk=number).first()
    if dataset is None:
        raise Refused(f"There is no dataset {number}. `essaygrade gold list` shows them.")
    return dataset


def carry_out(job: Job) -> None:
    if (job := finish(job)).has_failed:
        raise Refused(job.error)
