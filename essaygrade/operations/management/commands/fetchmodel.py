from typing import Any

from essaygrade.analysis.encoding import site_encoder
from essaygrade.operations.model_command import ModelCommand


class Command(ModelCommand):
    help = "Download the language model if this machine lacks it, and check that it loads."

    def handle(self, *args: Any, **options: Any) -> None:
        encoder = site_encoder()
        self.stdout.write(f"{encoder.name} is ready (weights {encoder.revision}).")
