"""How each app exports and erases what it holds of a student.

An app registers its part in a module named `personal_data`, and its caches where it makes them.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from django.utils.module_loading import autodiscover_modules

from essaygrade.courses.models import Course, Person, Student

Json = dict[str, Any]
AddFile = Callable[[str, bytes | memoryview], str]
"""Puts a file into the export, and returns its path there."""


@dataclass(frozen=True)
class Leaver:
    """One student who is being erased from one course."""

    course: Course
    people: Collection[Person]
    own: Collection[Student]
    groups: Collection[Student]
    """Their work stays, for the other members."""
    exclusion_ids: Collection[int]
    answer_ids: Collection[int]
    question_ids: Collection[int]
    """Those that they answered, or whose references or rubric quoted them."""
    references: Collection[str]
    """The reference answers that quoted them."""
    labels: Collection[str]
    """Their names, emails and numbers."""
    blank: Callable[[str], str]
    """Takes those out of a text."""


class Cache(Protocol):
    def cache_clear(self) -> None: ...


_Eraser = Callable[[Leaver], AbstractContextManager[None]]
_Exporter = Callable[[Any, AddFile], Json]
_Cached = TypeVar("_Cached", bound=Cache)

_erasers: list[_Eraser] = []
_exporters: list[_Exporter] = []
_caches: list[Cache] = []


def eraser(steps: Callable[[Leaver], Iterator[None]]) -> _Eraser:
    """Register an app's part in an erasure.

    The student's own rows are deleted where it yields. The apps' order is not fixed.
    """
    _erasers.append(contextmanager(steps))
    return _erasers[-1]


def exporter(export: _Exporter) -> _Exporter:
    """Register an app's part in an export. It is given an answer that is the student's alone."""
    _exporters.append(export)
    return export


def cleared_on_erasure(cache: _Cached) -> _Cached:
    """Register a cache that can hold students' text."""
    _caches.append(cache)
    return cache


@contextmanager
def erasing(leaver: Leaver) -> Iterator[None]:
    """Run every app's eraser around the block that deletes the student's own rows."""
    autodiscover_modules("personal_data")
    with ExitStack() as apps:
        for one in _erasers:
            apps.enter_context(one(leaver))
        yield


def exported(answer: object, add_file: AddFile) -> Json:
    """What all the apps hold about one answer."""
    autodiscover_modules("personal_data")
    return {name: value for one in _exporters for name, value in one(answer, add_file).items()}


def clear_caches() -> None:
    for cache in _caches:
        cache.cache_clear()


def fields_of(row: object, *names: str) -> Json:
    return {name: getattr(row, name) for name in names}
