"""One way of naming every encoder. See docs/researchers/papers.md."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ml.encoders import transformer
from ml.encoders.base import Encoder, EncoderUnavailable
from ml.encoders.bert import BertEncoder
from ml.encoders.default import DEFAULT_ENCODER
from ml.encoders.mean_vectors import MeanVectorsEncoder
from ml.encoders.tfidf import BlendEncoder, TfidfEncoder

TFIDF, VECTORS, LASER, BERT, SBERT, BLEND = "tfidf", "vectors", "laser", "bert", "sbert", "blend"
EXACT = "exact"

PRESETS = {
    "finbert": "bert:TurkuNLP/bert-base-finnish-uncased-v1",
    # From the paper's group and the same BERT, but trained on paraphrases, not on NLI.
    "finnish-sbert": "sbert:TurkuNLP/sbert-uncased-finnish-paraphrase",
    "mbert": "bert:google-bert/bert-base-multilingual-cased",
    EXACT: f"exact:{DEFAULT_ENCODER}",
    # The paper's representations, which rounding for speed must not handicap.
    SBERT: f"exact:{DEFAULT_ENCODER}",
    BLEND: f"blend:exact:{DEFAULT_ENCODER}",
}
SYNTAX = (
    "tfidf, vectors:FILE, laser:FILE, bert:NAME, exact:NAME, blend:ENCODER, a "
    f"sentence-transformers model's name or folder, or a preset ({', '.join(PRESETS)})"
)

_METHODS = {
    TFIDF: "TF-IDF of character 2- to 5-grams of simplemma's lemmas, fitted on each cohort",
    VECTORS: "the mean of the word vectors in {}",
    LASER: "LASER's BiLSTM with max pooling, from {}",
    BERT: "the mean of the output vectors of {}",
    SBERT: "the sentence-transformers model {}",
    EXACT: "the sentence-transformers model {}, at its full precision",
    BLEND: "half TF-IDF and half {}",
}

_loading = threading.Lock()


@dataclass(frozen=True)
class Spec:
    kind: str
    source: str = ""

    @classmethod
    def parse(cls, text: str) -> "Spec":
        # A model's folder is that model, even if it is named like a preset.
        if _is_model_folder(text):
            return cls(SBERT, text)
        kind, colon, source = PRESETS.get(text, text).partition(":")
        if text == TFIDF:
            return cls(TFIDF)
        if kind in _METHODS and kind != TFIDF and source.strip():
            return cls(kind, source)
        if colon or kind in _METHODS or not text.strip():
            raise EncoderUnavailable(f"“{text}” could not be loaded: an encoder is {SYNTAX}.")
        return cls(SBERT, text)

    @property
    def needs_fitting(self) -> bool:
        return self.kind in (TFIDF, BLEND)

    @property
    def method(self) -> str:
        """In words, what runs."""
        source = Spec.parse(self.source).method if self.kind == BLEND else self.source
        return _METHODS[self.kind].format(source)

    def load(self, wrap: Callable[[Encoder], Encoder] = lambda encoder: encoder) -> Encoder:
        """`wrap` gets each part that needs no fitting, so that its vectors can be cached."""
        if self.kind == TFIDF:
            return TfidfEncoder()
        if self.kind == BLEND:
            return BlendEncoder(Spec.parse(self.source).load(wrap))
        if self.kind in (SBERT, EXACT):
            return wrap(transformer.load_encoder(self.source, exact=self.kind == EXACT))
        with _loading:
            return wrap(_load_once(self.kind, self.source))


def load_encoder(name: str = DEFAULT_ENCODER) -> Encoder:
    """The encoder that `name` specifies. Weights are loaded once per process.

    TF-IDF and the blends must then be given their cohort, with `fit_to`.
    """
    return Spec.parse(name).load()


def _is_model_folder(text: str) -> bool:
    try:
        return any(Path(text, name).is_file() for name in ("modules.json", "config.json"))
    except OSError:
        return False


@cache
def _load_once(kind: str, source: str) -> Encoder:
    if kind == LASER:
        from ml.encoders.laser import LaserEncoder

        return LaserEncoder(source)
    classes: dict[str, Callable[[str], Encoder]] = {BERT: BertEncoder, VECTORS: MeanVectorsEncoder}
    return classes[kind](source)
