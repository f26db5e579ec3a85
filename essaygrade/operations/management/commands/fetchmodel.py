from typing import Any

from essaygrade.analysis.encoding import site_encoder
from essaygrade.analysis.predicting import site_predictor
from essaygrade.operations.model_command import ModelCommand


class Command(ModelCommand):
    help = "Download the language model if this machine lacks it, and check it and the predictor."

    def handle(self, *args: Any, **options: Any) -> None:
        encoder = site_encoder()
        self.stdout.write(f"{encoder.name} is ready (weights {encoder.revision}).")
        self.stdout.write(f"The predictor {site_predictor(encoder).description} is ready.")
