import sys
from getpass import getpass
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from essaygrade.core.commands import migrate
from essaygrade.core.errors import Refused
from essaygrade.courses.api import create_local_user


class Command(BaseCommand):
    help = "Create a local account. The password is asked for, or read from standard input."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--name", default="", help="the name that pages show")
        parser.add_argument(
            "--admin", action="store_true", help="manages accounts, connections and privacy"
        )
        parser.add_argument(
            "--researcher", action="store_true", help="sees what is shared for research"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        try:
            user = create_local_user(
                options["username"],
                _password(),
                options["name"],
                is_administrator=options["admin"],
                is_researcher=options["researcher"],
            )
        except Refused as refusal:
            raise CommandError(refusal, returncode=2) from refusal
        self.stdout.write(f"Created the account {user.username}.")


def _password() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password = getpass()
    if password != getpass("Password again: "):
        raise Refused("The two passwords differ.")
    return password
