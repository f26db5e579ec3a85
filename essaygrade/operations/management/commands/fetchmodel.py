from typing import Any

from django.core.management.base import CommandError, CommandParser

from essaygrade.analysis.commands import ModelCommand
from essaygrade.analysis.encoding import site_encoder
from essaygrade.analysis.predicting import site_predictor
from essaygrade.analysis.second_stage.cross_encoding import site_cross_encoder
from essaygrade.answers.readers.documents.pandoc import PandocUnavailable, find_pandoc, is_provided


class Command(ModelCommand):
    help = "Download and convert both language models, fetch pandoc, and check the predictor."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--only-pandoc",
            action="store_true",
            help="leave the models for later",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if not options["only_pandoc"]:
            self._fetch_models()
        try:
            self.stdout.write(f"pandoc is ready ({find_pandoc()}).")
        except PandocUnavailable as error:
            if options["only_pandoc"] or is_provided():
                raise CommandError(error, returncode=2) from error
            self.stdout.write(f"{error} Everything else works without it.")

    def _fetch_models(self) -> None:
        encoder = site_encoder()
        self.stdout.write(f"{encoder.name} is ready (weights {encoder.revision}).")
        self.stdout.write(f"The predictor {site_predictor(encoder).description} is ready.")
        reader = site_cross_encoder()
        self.stdout.write(f"{reader.name} is ready (weights {reader.revision}).")
