"""What the cross-encoder has found in a question's sentences, as the web process sees it."""

import threading
from collections import defaultdict
from collections.abc import Sequence

from essaygrade.analysis.models import Reading
from essaygrade.analysis.second_stage.cross_encoding import digest
from essaygrade.analysis.vectors import unpack
from ml.arguments.matching import ReadingsOf
from ml.arguments.readings import Readings
from ml.encoders import Vectors


class StoredReadings:
    """A question's readings of sentences by the newest revision, each loaded once.

    Threads can share it.
    """

    def __init__(self, question_id: int, sentences: Sequence[str]) -> None:
        self._question_id, self._newest, self._revision = question_id, 0, ""
        self._text_of = {digest(text): text for text in sentences}
        self._sentences, self._readings = sentences, Readings(sentences)
        # Most claims are clusters' sentences, which no argument will ask for.
        self._packed: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
        self._lock = threading.Lock()

    def latest(self) -> ReadingsOf:
        # They are stored under the question's lock, so none can appear below the newest.
        ours = Reading.objects.filter(question=self._question_id, is_tuned=False).order_by("pk")
        with self._lock:
            fields = ("pk", "revision", "text", "claim", "values")
            new = ours.filter(pk__gt=self._newest).values_list(*fields)
            for pk, revision, text, claim, values in new:
                if self._revision not in ("", revision):
                    self._readings = Readings(self._sentences)
                    self._packed.clear()
                self._revision = revision
                self._newest = pk
                if text in self._text_of:
                    self._packed[claim][self._text_of[text]] = bytes(values)
        return self._of

    def _of(self, claim: str) -> Vectors:
        with self._lock:
            if new := self._packed.pop(digest(claim), None):
                self._readings.add(claim, {text: unpack(values) for text, values in new.items()})
            return self._readings.of(claim)
