import signal
import sys
from contextlib import suppress
from getpass import getpass
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.label_studio.connection import connect, label_studio
from annotation.label_studio.hosting import DEFAULT_PORT, HOST, hosted
from annotation.models import Server
from essaygrade.core import home
from essaygrade.core.commands import SiteCommand
from essaygrade.core.errors import Refused


class Command(SiteCommand):
    help = "Start a Label Studio for this site, or connect one that is already running."

    def add_arguments(self, parser: CommandParser) -> None:
        commands = parser.add_subparsers(dest="subcommand", required=True)
        start = commands.add_parser("start", help="run one on loopback, and connect it")
        start.add_argument("program", type=Path, help="label-studio, in an environment of its own")
        start.add_argument("--port", type=int, default=DEFAULT_PORT, help="default: %(default)s")
        existing = commands.add_parser(
            "connect", help="the token is asked for, or read from standard input"
        )
        existing.add_argument("url")
        existing.add_argument(
            "--private-network", action="store_true", help="allow private addresses and plain HTTP"
        )

    def do_start(self, options: dict[str, Any]) -> None:
        folder = home.path() / "label-studio"
        other = Server.objects.exclude(url__startswith=f"http://{HOST}:").first()
        if other:
            raise Refused(f"This site is connected to the Label Studio at {other.url}.")
        self.stdout.write("Starting Label Studio. The first start takes a minute or two.")
        self.stdout.flush()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        with suppress(KeyboardInterrupt), hosted(options["program"], folder, options["port"]) as it:
            connect(it.url, it.token, private_network=True)
            with label_studio() as client:
                self.stdout.write(f"Annotators sign up at {client.invitation()}")
            self.stdout.write(f"Its owner is {it.email}; the password is in {folder}/owner.json")
            self.stdout.write(f"Label Studio is connected, at {it.url}/ . Press Ctrl+C to stop.")
            self.stdout.flush()
            if it.process.wait():
                raise Refused(f"Label Studio stopped. Its log is {folder}/server.log")

    def do_connect(self, options: dict[str, Any]) -> None:
        token = getpass("Token: ") if sys.stdin.isatty() else sys.stdin.readline()
        server = connect(options["url"], token, private_network=options["private_network"])
        self.stdout.write(f"Connected to {server.url} as {server.account}.")
