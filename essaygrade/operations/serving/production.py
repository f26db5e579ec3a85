"""The settings that a production site refuses to start with. `check --deploy` lists them too."""

import os
import re
import stat
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core import checks
from django.core.checks.security.base import SECRET_KEY_MIN_LENGTH, SECRET_KEY_MIN_UNIQUE_CHARACTERS
from django.core.management.base import CommandError

from essaygrade.core import home

_ORIGIN = re.compile(r"https://(?:[A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(?::\d{1,5})?")
_MAKE_KEY = "the output of `openssl rand -hex 32`, the same for every process"


def refuse_unsafe_settings() -> None:
    if not settings.PRODUCTION:
        return
    # Django's own come second: most repeat ours, and name settings that no variable sets.
    found = check_settings() or checks.run_checks(
        tags=[checks.Tags.security], include_deployment_checks=True
    )
    lines = [f"- {one.msg} {one.hint or ''}".strip() for one in found if not one.is_silenced()]
    if lines:
        heading = "Not starting, because these settings are unsafe in production:"
        raise CommandError("\n".join([heading, *lines]), returncode=2)


def require_separate_workers(what: str) -> None:
    if not settings.REDIS_URL:
        raise CommandError(
            f"{what} runs no worker, so no job would ever start. Set REDIS_URL and DATABASE_URL "
            "and run `essaygrade worker`, or use plain `essaygrade serve`.",
            returncode=2,
        )


def usual_processes() -> int:
    """For a site with separate workers. One process uses one core, however many graders wait."""
    # gunicorn is an extra. It does not run on Windows, and forking is unsafe on macOS.
    if sys.platform == "linux" and find_spec("gunicorn"):
        return min(2, len(os.sched_getaffinity(0)))
    return 1


def check_settings(**kwargs: Any) -> list[checks.CheckMessage]:
    return [
        checks.Error(problem, hint=fix, id=f"essaygrade.E{number:03}")
        for number, problem, fix in (*_mode(), *_key(), *_address(), *_database())
    ]


_Problems = Iterator[tuple[int, str, str]]


def _mode() -> _Problems:
    if not settings.PRODUCTION:
        yield 1, "Production mode is off.", "Set ESSAYGRADE_PRODUCTION=1, or a public address."
    if settings.DEBUG:
        yield 2, "Debug pages would show settings and students' text.", "Unset ESSAYGRADE_DEBUG."


def _key() -> _Problems:
    key, generated = settings.GIVEN_SECRET_KEY, home.path() / "secret-key"
    if not key and generated.exists():
        yield (
            3,
            "No secret key is set.",
            f"Set ESSAYGRADE_SECRET_KEY to the contents of {generated}, which has encrypted this "
            "site's credentials so far.",
        )
    elif not key:
        yield 3, "No secret key is set.", f"Set ESSAYGRADE_SECRET_KEY to {_MAKE_KEY}."
    elif len(key) < SECRET_KEY_MIN_LENGTH or len(set(key)) < SECRET_KEY_MIN_UNIQUE_CHARACTERS:
        yield (
            4,
            f"The secret key is under {SECRET_KEY_MIN_LENGTH} characters, or repetitive.",
            f"Set ESSAYGRADE_SECRET_KEY to {_MAKE_KEY}. Credentials that were stored under the "
            "old key must then be entered again.",
        )


def _address() -> _Problems:
    if not _ORIGIN.fullmatch(settings.SITE_URL):
        yield (
            5,
            "The public address must be https:// and a host name, with no path."
            if settings.SITE_URL
            else "No public address is set.",
            "Set ESSAYGRADE_URL to your HTTPS proxy's address, such as https://grade.example.edu.",
        )
    if settings.PROXIES < 0:
        yield (
            6,
            "The number of proxies is negative.",
            "Set ESSAYGRADE_PROXIES to the number that stand before the site, usually 1.",
        )


def _database() -> _Problems:
    database = settings.DATABASES["default"]
    if not database["ENGINE"].endswith("sqlite3"):
        return
    if settings.REDIS_URL:
        yield (
            7,
            "With Redis and SQLite, a worker elsewhere would have a database of its own.",
            "Set DATABASE_URL to a PostgreSQL database, or unset REDIS_URL.",
        )
    folder = Path(database["NAME"]).absolute().parent
    if folder.exists() and folder.stat().st_mode & stat.S_IRWXO:
        yield 8, "Every user of this machine can reach the database.", f"Run: chmod o= {folder}"
