"""The mean of a BERT's output vectors, whatever pooling its publisher chose."""

from typing import Any

from ml.encoders.devices import chosen_device
from ml.encoders.transformer import TransformerEncoder, loading_model


def mean_pooled(name: str, device: str | None = None) -> Any:
    """A SentenceTransformer of the named transformer and mean pooling, and nothing else."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

    with loading_model(name):
        bert = Transformer(name)
        modules = [bert, Pooling(bert.get_embedding_dimension(), "mean")]
        return SentenceTransformer(modules=modules, device=device or chosen_device())


class BertEncoder(TransformerEncoder):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = f"bert:{name}"
        # The same weights can be loaded under another pooling.
        self.revision = f"mean-{self.revision}"

    def _load(self, name: str) -> Any:
        return mean_pooled(name, "cpu")
