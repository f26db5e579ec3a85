from typing import Any

from essaygrade.analysis.commands import ModelCommand
from essaygrade.analysis.encoding import site_encoder
from essaygrade.analysis.predicting import site_predictor
from essaygrade.analysis.second_stage.cross_encoding import site_cross_encoder


class Command(ModelCommand):
    help = "Download both language models if need be, and check them and the predictor."

    def handle(self, *args: Any, **options: Any) -> None:
        encoder = site_encoder()
        self.stdout.write(f"{encoder.name} is ready (weights {encoder.revision}).")
        self.stdout.write(f"The predictor {site_predictor(encoder).description} is ready.")
        reader = site_cross_encoder()
        self.stdout.write(f"{reader.name} is ready (weights {reader.revision}).")
