from typing import Any

from django.core.management.base import BaseCommand

from essaygrade.core.commands import migrate
from essaygrade.operations.backups.unfinished_work import resume_connections


class Command(BaseCommand):
    help = "Let a restored site reach its LMSs, Label Studio and mail server again."

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        self.stdout.write("Resumed." if resume_connections(None) else "Nothing was paused.")
