"""The two sides of the speed benchmark. Each is work for a process of its own."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

from ml import ArgumentModel, split_sentences
from ml.encoders import CachingEncoder
from ml.encoders.devices import chosen_device
from ml.encoders.transformer import TransformerEncoder, loading_model
from ml.evaluation.arguments.baseline import baseline_clusters
from ml.text.languages import detect_language

_MOST_SAMPLED = 4000


@dataclass(frozen=True)
class Essays:
    prompt: str
    essays: Sequence[str]
    late: Sequence[str] = ()
    """Up to two: one for the worker that analysed the class, and one for another."""

    def sentences(self) -> list[list[str]]:
        language = detect_language([self.prompt, *self.essays])
        return [
            [text[slice(*span)] for span in split_sentences(text, language)] for text in self.essays
        ]

    def distinct(self) -> list[str]:
        return list(dict.fromkeys(text for essay in self.sentences() for text in essay))


@dataclass(frozen=True)
class Late:
    seconds: float
    sentences: int
    moved: int
    """Earlier sentences that are now in another cluster."""


@dataclass(frozen=True)
class Timed:
    device: str
    loading: float
    seconds: float
    rate: float
    """Sentences a second, through the encoder alone."""
    clusters: int
    peak_bytes: int
    late: Sequence[Late] = ()


@dataclass(frozen=True)
class Agreement:
    mean_cosine: float
    least_cosine: float
    ami: float


def baseline(ready: Callable[[Timed], None], made: Essays, model_name: str) -> None:
    started = time.perf_counter()
    from sentence_transformers import SentenceTransformer

    with loading_model(model_name):
        model = SentenceTransformer(model_name, device=chosen_device())
    model.encode([made.prompt], show_progress_bar=False)
    loaded = time.perf_counter()
    vectors = model.encode(made.distinct(), normalize_embeddings=True, show_progress_bar=False)
    embedded = time.perf_counter()
    clusters = baseline_clusters(vectors)
    seconds = time.perf_counter() - loaded
    device = f"{model.device}, {str(model.dtype).removeprefix('torch.')}"
    rate = len(vectors) / (embedded - loaded)
    ready(Timed(device, loaded - started, seconds, rate, len(set(clusters)), _peak()))


def ours(ready: Callable[[Timed], None], made: Essays) -> None:
    """Time the site's own job, from the import of the texts to the stored clusters."""
    from essaygrade.analysis.encoding import site_encoder, space_of
    from essaygrade.analysis.models import Cluster, Sentence
    from essaygrade.analysis.stored import sentences_of
    from essaygrade.core.commands import migrate

    migrate()
    started = time.perf_counter()
    encoder = site_encoder()
    encoder.encode([made.prompt])
    loading = time.perf_counter() - started
    seconds, peak = _analyse(made.prompt, made.essays), _peak()
    clusters = Cluster.objects.count()

    late = []
    for count in range(1, len(made.late) + 1):
        places = Sentence.objects.values_list("answer", "start", "cluster")
        before = set(places.all())
        taken = _analyse(made.prompt, [*made.essays, *made.late[:count]])
        after = set(places.all())
        late.append(Late(taken, len(after) - len(before), len(before - after)))
        space_of.cache_clear()
        sentences_of.cache_clear()

    sample = made.distinct()
    sample = sample[:: 1 + len(sample) // _MOST_SAMPLED]
    started = time.perf_counter()
    encoder.encode(sample)
    rate = len(sample) / (time.perf_counter() - started)
    ready(Timed(getattr(encoder, "device", "cpu"), loading, seconds, rate, clusters, peak, late))


def agreement(ready: Callable[[Agreement], None], made: Essays, model_name: str) -> None:
    """Compare the encoder as a worker here runs it with the same at full precision on the CPU."""
    vectors, clusters = [], []
    for exact in (False, True):
        encoder = CachingEncoder(TransformerEncoder(model_name, exact=exact, on_cpu=exact))
        vectors.append(encoder.encode(made.distinct()))
        model = ArgumentModel(made.prompt, made.sentences(), encoder=encoder, second_stage=False)
        clusters.append(model.clusters())
    cosines = np.einsum("ij,ij->i", *vectors)
    ready(Agreement(cosines.mean(), cosines.min(), adjusted_mutual_info_score(*clusters)))


def _analyse(prompt: str, essays: Sequence[str]) -> float:
    from essaygrade.answers.records import Kind, QuestionRecord
    from essaygrade.benchmarks.performance.classes import MadeClass
    from essaygrade.core.errors import Refused
    from essaygrade.jobs.api import finish
    from essaygrade.jobs.models import Job
    from essaygrade.operations.demo import load_demo

    records = MadeClass(
        QuestionRecord("1", "Q1", prompt, Kind.ESSAY, Decimal(1)), list(essays)
    ).records()
    started = time.perf_counter()
    load_demo("Benchmark", {"Benchmark": records})
    if (job := finish(Job.objects.latest("pk"))).has_failed:
        raise Refused(job.error)
    return time.perf_counter() - started


def _peak() -> int:
    import resource  # Not on Windows, where the other benchmarks still work.

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
