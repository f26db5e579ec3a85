"""How well the cosine of two sentences follows people's judgement of them as paraphrases."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from ml.arguments.model import ArgumentModel
from ml.datasets.errors import DatasetError
from ml.datasets.json_lines import json_rows
from ml.encoders import DEFAULT_ENCODER, Encoder, EncoderUnavailable, Vectors, fit_to
from ml.evaluation.encoders import NotMeasured, SharedEncoders, WhatRan
from ml.short_answers.model import ShortAnswerModel

PARAPHRASE = 3
# The models and TF-IDF are fitted on a class, so the pairs are dealt into classes.
PAIRS_PER_CLASS = 250

# The Turku corpus can follow a 4 with flags, such as "4>s".
_LABEL = re.compile(r"([1-4])[<>is]*")


class Pair(NamedTuple):
    first: str
    second: str
    label: int
    """1 unrelated, 2 related, 3 and 4 paraphrases."""


@dataclass(frozen=True)
class PairScores:
    spearman: float
    auc: float
    """The chance that a paraphrase has a higher cosine than a pair that is not one."""


@dataclass(frozen=True)
class PairResult:
    name: str
    encoder: WhatRan
    scores: PairScores


@dataclass(frozen=True)
class PairReport:
    pairs: int
    paraphrases: int
    results: list[PairResult] = field(default_factory=list)
    not_measured: list[NotMeasured] = field(default_factory=list)


def read_pairs(path: Path) -> list[Pair]:
    pairs = []
    for row in json_rows(path):
        if not (label := _LABEL.fullmatch(row.key("label"))):
            raise row.error("“label” must be 1, 2, 3 or 4")
        pairs.append(Pair(row.text("text1"), row.text("text2"), int(label[1])))
    return pairs


def shuffled(pairs: Sequence[Pair], sample: int | None = None, seed: int = 0) -> list[Pair]:
    """The pairs in a seeded random order: all of them, or the first `sample`."""
    return [pairs[row] for row in np.random.RandomState(seed).permutation(len(pairs))[:sample]]


def pair_scores(pairs: Sequence[Pair], vectors_of: Callable[[list[str]], Vectors]) -> PairScores:
    """How well cosines tell paraphrases apart. `vectors_of` gets a class's sentences at a time."""
    labels = np.array([pair.label for pair in pairs])
    if not 0 < (labels >= PARAPHRASE).sum() < len(pairs):
        raise DatasetError("The pairs must include both paraphrases (3 or 4) and others (1 or 2).")
    cosines: list[float] = []
    knows_a_word = False
    for rows in np.array_split(range(len(pairs)), -(-len(pairs) // PAIRS_PER_CLASS)):
        vectors = vectors_of([text for row in rows for text in pairs[row][:2]])
        cosines += (vectors[::2] * vectors[1::2]).sum(axis=1).tolist()
        knows_a_word |= bool(vectors.any())
    if not knows_a_word:
        raise EncoderUnavailable("It knows none of the words in the pairs.")
    spearman = spearmanr(cosines, labels).statistic if np.ptp(cosines) else 0
    return PairScores(float(spearman), float(roc_auc_score(labels >= PARAPHRASE, cosines)))


def benchmark_pairs(
    pairs: Sequence[Pair],
    specs: Sequence[str],
    *,
    model_encoder: str | None = DEFAULT_ENCODER,
    on_start: Callable[[str], object] = lambda name: None,
) -> PairReport:
    """A row per encoder spec and, unless `model_encoder` is None, per default model."""
    rows = [(spec, spec, _bare) for spec in dict.fromkeys(specs)]
    if model_encoder is not None:
        rows += [
            ("ArgumentModel.vectors()", model_encoder, _as_essays),
            ("ShortAnswerModel.vectors()", model_encoder, _as_short_answers),
        ]
    report = PairReport(len(pairs), sum(pair.label >= PARAPHRASE for pair in pairs))
    encoders = SharedEncoders()
    for name, spec, vectors in rows:
        on_start(name)
        try:
            encoder, ran = encoders.load(spec)
            scores = pair_scores(pairs, partial(vectors, encoder))
            report.results.append(PairResult(name, ran, scores))
        except EncoderUnavailable as error:
            report.not_measured.append(NotMeasured(name, str(error)))
    return report


def _bare(encoder: Encoder, texts: list[str]) -> Vectors:
    return fit_to(encoder, texts).encode(texts)


def _as_essays(encoder: Encoder, texts: list[str]) -> Vectors:
    return ArgumentModel(
        "", [[text] for text in texts], encoder=fit_to(encoder, texts), second_stage=False
    ).vectors()


def _as_short_answers(encoder: Encoder, texts: list[str]) -> Vectors:
    return ShortAnswerModel(
        "", [], texts, encoder=fit_to(encoder, texts), second_stage=False
    ).vectors()
