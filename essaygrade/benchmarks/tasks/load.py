import signal
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management.base import CommandError

from essaygrade.benchmarks.performance.load.trial import Plan, measure
from essaygrade.operations.serving.production import usual_processes

HELP = "many graders at once: errors, lost writes and latency"

_RANGES = {
    "graders": (1, 500),
    "seconds": (1, 3600),
    "students": (20, 2000),
    "pause": (0, 60),
    "workers": (1, 16),
    "processes": (1, 16),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--graders", type=int, default=30, help="default: %(default)s")
    parser.add_argument("--seconds", type=float, default=120, help="default: %(default)s")
    parser.add_argument("--students", type=int, default=200, help="default: %(default)s")
    parser.add_argument(
        "--pause", type=float, default=2, help="a grader's mean seconds between requests"
    )
    parser.add_argument(
        "--database", default="", metavar="URL", help="an empty PostgreSQL database, not SQLite"
    )
    parser.add_argument(
        "--redis", default="", metavar="URL", help="an empty Redis database, for separate workers"
    )
    parser.add_argument("--workers", type=int, help="with --redis; default: 1")
    parser.add_argument(
        "--processes", type=int, help="of the site, with --redis; default: as for serve"
    )


def run(options: dict[str, Any]) -> Iterator[str]:
    database, redis = options["database"], options["redis"]
    for name, (least, most) in _RANGES.items():
        if options[name] is not None and not least <= options[name] <= most:
            raise CommandError(f"--{name} must be {least} to {most}.", returncode=2)
    if database and not database.startswith(("postgres://", "postgresql://")):
        raise CommandError("--database must begin with postgres://.", returncode=2)
    if redis and not redis.startswith(("redis://", "rediss://", "unix://")):
        raise CommandError("--redis must begin with redis://.", returncode=2)
    if redis and not database:
        raise CommandError("--redis needs --database.", returncode=2)
    if (options["workers"] or (options["processes"] or 1) > 1) and not redis:
        raise CommandError("--workers and --processes need --redis.", returncode=2)
    sizes = {name: options[name] for name in ("graders", "seconds", "students", "pause")}
    sizes["processes"] = options["processes"] or (usual_processes() if redis else 1)
    workers = options["workers"] or int(bool(redis))
    plan = Plan(**sizes, database_url=database, redis_url=redis, workers=workers)
    # So that the scratch site's processes and folder go too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with TemporaryDirectory() as folder:
        yield from measure(Path(folder), plan)
