from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from essaygrade.core.commands import DEFAULT_PORT, LOOPBACK, migrate
from essaygrade.courses.models import User
from essaygrade.courses.sign_in_links import sign_in_path
from essaygrade.operations.serving.sign_in_limits import unlock


class Command(BaseCommand):
    help = "Forget failed sign-ins, so that an account or an address can try again at once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", nargs="?", help="default: every account and address")
        parser.add_argument(
            "--link",
            action="store_true",
            help="also print a link that signs the account in once, within 12 hours",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        name = options["username"]
        if options["link"] and name is None:
            raise CommandError("--link needs an account's name.", returncode=2)
        migrate()
        user = User.objects.filter(username=name, is_local=True, is_active=True).first()
        if name is not None and user is None:
            raise CommandError(f"There is no active local account “{name}”.", returncode=2)
        self.stdout.write(f"Failed sign-ins forgotten: {unlock(name)}")
        if user and options["link"]:
            site = settings.SITE_URL or f"http://{LOOPBACK}:{DEFAULT_PORT}"
            self.stdout.write(f"Sign in: {site}{sign_in_path(user, once=True)}")
