"""What the process keeps of recent analyses, so that no request loads a whole class."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from uuid import UUID

from essaygrade.analysis.models import Analysis

# For each function. A row takes about 3 kB; the smallest class counts as more than it has.
ROWS_KEPT = 60_000
_LEAST_ROWS = 500

T = TypeVar("T")


def kept_by_analysis(
    rows: Callable[[T], int],
) -> Callable[[Callable[[Analysis], T]], Callable[[Analysis], T]]:
    """Keep a function's result for the analyses used last, up to `ROWS_KEPT` rows in all."""

    def decorate(load: Callable[[Analysis], T]) -> Callable[[Analysis], T]:
        kept: OrderedDict[UUID, T] = OrderedDict()
        # Two locks, so that loading one class holds up no request for a class that is loaded.
        looking, loading = threading.Lock(), threading.Lock()

        def find(analysis: Analysis) -> T | None:
            with looking:
                if analysis.pk in kept:
                    kept.move_to_end(analysis.pk)
                return kept.get(analysis.pk)

        @wraps(load)
        def recall(analysis: Analysis) -> T:
            if (found := find(analysis)) is not None:
                return found
            with loading:
                if (found := find(analysis)) is not None:
                    return found
                loaded = load(analysis)
                with looking:
                    kept[analysis.pk] = loaded
                    while len(kept) > 1 and _size(kept) > ROWS_KEPT:
                        kept.popitem(last=False)
                return loaded

        def _size(values: OrderedDict[UUID, T]) -> int:
            return sum(max(_LEAST_ROWS, rows(value)) for value in values.values())

        return recall

    return decorate
