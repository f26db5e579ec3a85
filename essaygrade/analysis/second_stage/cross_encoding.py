"""The cross-encoder as jobs use it: its readings are stored, so that each pair is read once."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from essaygrade.analysis.api import current_analysis, lock_question
from essaygrade.analysis.encoding import described
from essaygrade.analysis.models import Reading, Sentence
from essaygrade.analysis.vectors import pack, unpack
from essaygrade.answers.models import Answer
from essaygrade.jobs.tasks import JobFailed, Run
from ml import split_sentences
from ml.encoders import Vectors
from ml.entailment import (
    DEFAULT_CROSS_ENCODER,
    CrossEncoder,
    CrossEncoderUnavailable,
    Pair,
    load_cross_encoder,
)
from ml.short_answers.pairs import answer_pair

# What a kill loses, and how long another job waits: a few seconds of a CPU's work.
# A GPU needs enough to fill several batches with pairs of similar length.
_PAIRS_PER_STEP, _PAIRS_PER_GPU_STEP = 48, 1536
# Within the database's limit on parameters.
_TEXTS_PER_QUERY = 400
# torch and ONNX Runtime have errors of their own for it.
_NO_MEMORY = ("out of memory", "bad_alloc", "allocate memory")


def site_cross_encoder() -> CrossEncoder:
    return load_cross_encoder(settings.CROSS_ENCODER or DEFAULT_CROSS_ENCODER)


class StoringCrossEncoder:
    """The site's cross-encoder, for one job on one question. It raises `JobFailed` without one."""

    def __init__(self, run: Run, question_id: int) -> None:
        run.report(_("Loading the second model (the first time, it is downloaded)"), 0)
        with _explained():
            self._model = site_cross_encoder()
        self.name, self.revision = self._model.name, self._model.revision
        self.description = described(self._model)
        is_on_gpu = getattr(self._model, "device", "").startswith("cuda")
        self.pairs_per_step = _PAIRS_PER_GPU_STEP if is_on_gpu else _PAIRS_PER_STEP
        run.record_model(self.description)
        self._run, self._question_id, self._has_stored = run, question_id, False
        self.begin(_("Reading the answers"), 0)

    def begin(self, step: str, pairs: int, start: float = 0, end: float = 100) -> None:
        """Show about that many pairs, over any number of calls, as this part of the job's bar."""
        self._step, self._expected, self._done = step, pairs, 0
        self._start, self._end, self._percent = start, end, start

    def read(self, pairs: Sequence[Pair], *, tuned: bool = False) -> Vectors:
        if not pairs:
            return self._model.read([], tuned=tuned)
        keys = {pair: (digest(pair[0]), digest(pair[1])) for pair in pairs}
        known = self._stored(set(keys.values()), tuned)
        # Pairs of a length are batched together.
        missing = sorted(
            (pair for pair, key in keys.items() if key not in known),
            key=lambda pair: len(pair[0]) + len(pair[1]),
        )
        self._expected = max(self._expected, self._done + len(keys))
        self._advance(len(keys) - len(missing))
        for first in range(0, len(missing), self.pairs_per_step):
            self._run.make_way()
            self._run.wait_for_urgent()
            some = missing[first : first + self.pairs_per_step]
            with _explained():
                rows = self._model.read(some, tuned=tuned)
            new = {keys[pair]: row for pair, row in zip(some, rows, strict=True)}
            self._store(new, tuned)
            known |= new
        return np.stack([known[keys[pair]] for pair in pairs])

    def _stored(self, keys: set[tuple[str, str]], tuned: bool) -> dict[tuple[str, str], Vectors]:
        readings = Reading.objects.filter(
            question=self._question_id, revision=self.revision, is_tuned=tuned
        )
        ordered, known = sorted(keys), {}
        for first in range(0, len(ordered), _TEXTS_PER_QUERY):
            texts, claims = zip(*ordered[first : first + _TEXTS_PER_QUERY], strict=True)
            found = readings.filter(text__in=set(texts), claim__in=set(claims))
            for text, claim, values in found.values_list("text", "claim", "values"):
                known[text, claim] = unpack(values)
        return known

    @transaction.atomic
    def _store(self, new: dict[tuple[str, str], Vectors], tuned: bool) -> None:
        # An erasure holds this lock and deletes the job, which then ends here with nothing stored.
        if not lock_question(self._question_id):
            raise JobFailed(_("This question has been deleted."))
        self._advance(len(new))
        if not self._has_stored:
            # A question's readings are all of one revision, so that none is weighed with another's.
            ours = Reading.objects.filter(question=self._question_id)
            ours.exclude(revision=self.revision).delete()
            self._has_stored = True
        common = {"question_id": self._question_id, "revision": self.revision, "is_tuned": tuned}
        Reading.objects.bulk_create(
            [
                Reading(text=text, claim=claim, values=pack(row), **common)
                for (text, claim), row in new.items()
            ],
            ignore_conflicts=True,
        )

    def _advance(self, pairs: int) -> None:
        self._done += pairs
        reached = self._start + (self._end - self._start) * self._done / self._expected
        self._percent = min(99, max(self._percent, reached))
        self._run.report(self._step, self._percent)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def readings_of(answer: Answer) -> QuerySet[Reading]:
    """The readings of an answer's whole text and its sentences, which identical answers share."""
    analysis = current_analysis(answer.question)
    spans = split_sentences(answer.text, analysis.language) if analysis else []
    # The analysis may be from a release that cut sentences elsewhere.
    stored = Sentence.objects.filter(answer=answer).values_list("start", "end")
    texts = {answer.text, *(answer.text[start:end] for start, end in [*spans, *stored])}
    turned = Q(claim__in=[digest(" ".join(text.split())) for text in texts], is_tuned=False)
    texts |= {answer_pair(answer.question.text, text, "")[0] for text in texts}
    forward = Q(text__in=[digest(text) for text in texts])
    # What was read against an essay's sentence is its classmates' writing.
    own = forward if answer.question.is_essay else forward | turned
    return Reading.objects.filter(own, question=answer.question_id)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, MemoryError) or any(one in str(error) for one in _NO_MEMORY):
            raise JobFailed(_("The second model ran out of memory.")) from error
        if isinstance(error, CrossEncoderUnavailable):
            raise JobFailed(str(error)) from error
        raise
