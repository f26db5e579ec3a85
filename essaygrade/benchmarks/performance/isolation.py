"""Processes that work on a scratch site, and know nothing of the user's own.

A process chooses its database when Django starts. So a module that holds work for `child`, or the
work's arguments, must not load models as it is imported.
"""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import django
from django.core.management.base import CommandError

_OF_A_SITE = ("ESSAYGRADE_", "DATABASE_URL", "REDIS_URL", "DJANGO_")
_OF_THE_MODELS = ("ESSAYGRADE_ENCODER", "ESSAYGRADE_CROSS_ENCODER", "ESSAYGRADE_PREDICTOR")


def scratch_environment(home: Path) -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if name in _OF_THE_MODELS or not name.startswith(_OF_A_SITE)
    }
    return kept | {"ESSAYGRADE_HOME": str(home), "DJANGO_SETTINGS_MODULE": "essaygrade.settings"}


def on_a_scratch_site(work: Callable[..., None], *arguments: Any) -> Any:
    """Run the work in a new process, with empty caches and a peak of memory of its own."""
    with TemporaryDirectory() as home:
        return result_of(scratch_environment(Path(home)), work, *arguments)


def result_of(env: Mapping[str, str], work: Callable[..., None], *arguments: Any) -> Any:
    """What the work passes to its first argument, once its process has ended."""
    with _started(env, work, *arguments) as (sent, process):
        process.join()
    return sent


@contextmanager
def child(env: Mapping[str, str], work: Callable[..., None], *arguments: Any) -> Iterator[Any]:
    """Yields what the work passes to its first argument, and then stops its process."""
    with _started(env, work, *arguments) as (sent, _process):
        yield sent


@contextmanager
def _started(
    env: Mapping[str, str], work: Callable[..., None], *arguments: Any
) -> Iterator[tuple[Any, BaseProcess]]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_work_in, args=[env, theirs, work, *arguments])
    process.start()
    theirs.close()
    try:
        try:
            sent = ours.recv()
        except EOFError:
            raise CommandError("The benchmark's own process ended unexpectedly.") from None
        if isinstance(sent, CommandError):
            raise sent
        yield sent, process
    finally:
        process.terminate()
        process.join()


def _work_in(
    env: Mapping[str, str], pipe: Connection, work: Callable[..., None], *arguments: Any
) -> None:
    os.environ.clear()
    os.environ.update(env)
    django.setup()
    from essaygrade.answers.readers import UnreadableFile
    from essaygrade.core.errors import Refused
    from ml.datasets.errors import DatasetError
    from ml.encoders import EncoderUnavailable

    try:
        work(pipe.send, *arguments)
    except (DatasetError, EncoderUnavailable, Refused, UnicodeError, UnreadableFile) as error:
        pipe.send(CommandError(str(error), returncode=2))
