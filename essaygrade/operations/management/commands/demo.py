import threading
import webbrowser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from essaygrade.answers.management.reading_options import add_reading_options, read_as_asked
from essaygrade.answers.records import Kind
from essaygrade.core import home
from essaygrade.core.commands import LOOPBACK, migrate
from essaygrade.core.errors import Refused
from essaygrade.courses.sign_in_links import sign_in_path
from essaygrade.operations import demo
from essaygrade.operations.serving import server


class Command(BaseCommand):
    help = "Load a sample course or a file of answers, serve it on loopback, and print a link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file",
            nargs="?",
            type=Path,
            help="a table, ZIP, folder or document; default: the sample",
        )
        parser.add_argument("--kind", choices=Kind.values, help="default: by the answers' length")
        add_reading_options(parser)
        parser.add_argument("--port", type=int, help="default: 8000, or any if that is taken")
        parser.add_argument("--no-browser", action="store_true", help="only print the link")

    def handle(self, *args: Any, **options: Any) -> None:
        if settings.PRODUCTION:
            raise CommandError(
                "A production site has no demo, which would add an account and print a link that "
                "signs it in. Use `essaygrade serve`, or try the demo in another ESSAYGRADE_HOME "
                "with ESSAYGRADE_PRODUCTION, ESSAYGRADE_URL and DATABASE_URL unset.",
                returncode=2,
            )
        if file := options["file"]:
            file = file.absolute()  # so that "." has a name
            records = read_as_asked(file, options, options["kind"] and Kind(options["kind"]))
            for warning in records.warnings:
                self.stderr.write(warning, self.style.WARNING)
            kind = f" ({options['kind']})" if options["kind"] else ""
            title, assessments = f"Demo: {file.name}{kind}", {file.stem: records}
        else:
            title, assessments = demo.SAMPLE_COURSE, demo.read_sample()
        listener = server.listen(LOOPBACK, options["port"])
        migrate()
        try:
            user, course = demo.load_demo(title, assessments, self.stderr.write)
            if not file:
                demo.add_sample_arguments(user, course)
        except Refused as refusal:
            raise CommandError(refusal, returncode=2) from refusal

        def announce(address: str) -> None:
            link = f"{address}{sign_in_path(user)}?course={course.pk}"
            self.stdout.write(f"Your work is kept in {home.path()}. Press Ctrl+C to stop.")
            self.stdout.write(f"Sign in: {link}")
            self.stdout.flush()
            if not options["no_browser"]:
                # In a thread, because a terminal browser would not return.
                threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

        server.serve(listener, announce)
