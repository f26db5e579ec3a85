"""A cache of recent analyses in each process, so that no request loads a whole class."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sized
from typing import Generic, TypeVar

from essaygrade.analysis.models import Analysis
from essaygrade.courses.personal_data import cleared_on_erasure

# For each function. A row takes 3 to 6 kB, and a small class counts for more rows than it has.
MOST_CACHED_ROWS = 60_000
_LEAST_ROWS = 500

T = TypeVar("T", bound=Sized)


class AnalysisCache(Generic[T]):
    """Caches a function's results for the analyses used last, up to `MOST_CACHED_ROWS` rows."""

    def __init__(self, load: Callable[[Analysis], T]) -> None:
        self._load = load
        self._cached: OrderedDict[Hashable, T] = OrderedDict()
        # Two locks, so that loading one class holds up no request for a class that is loaded.
        self._looking, self._loading = threading.Lock(), threading.Lock()
        cleared_on_erasure(self)

    def __call__(self, analysis: Analysis) -> T:
        if (found := self._find(analysis)) is None:
            with self._loading:
                if (found := self._find(analysis)) is None:
                    found = self._load(analysis)
                    self._store(analysis, found)
        return found

    def _store(self, analysis: Analysis, value: T) -> None:
        with self._looking:
            self._cached[self._key(analysis)] = value
            rows = [max(_LEAST_ROWS, len(one)) for one in self._cached.values()]
            while len(rows) > 1 and sum(rows) > MOST_CACHED_ROWS:
                self._cached.popitem(last=False)
                del rows[0]

    def cache_clear(self) -> None:
        with self._looking:
            self._cached.clear()

    def _find(self, analysis: Analysis) -> T | None:
        with self._looking:
            if (key := self._key(analysis)) in self._cached:
                self._cached.move_to_end(key)
            return self._cached.get(key)

    def _key(self, analysis: Analysis) -> Hashable:
        return analysis.pk


class StageCache(AnalysisCache[T]):
    """An `AnalysisCache` for results that change when the second stage ends."""

    def _key(self, analysis: Analysis) -> Hashable:
        return analysis.pk, analysis.cross_encoder
