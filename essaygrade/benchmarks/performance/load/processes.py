"""The real `serve` and `worker` commands, running on the scratch site."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.core.management.base import CommandError

_COMMAND = [sys.executable, "-c", "from essaygrade.command import main; main()"]
_SECONDS_TO_STOP = 60


@contextmanager
def running_site(env: Mapping[str, str], logs: Path, workers: int, processes: int) -> Iterator[str]:
    """Yields the site's address, once its workers are ready too."""
    with ExitStack() as stack:
        for number in range(workers):
            log = logs / f"worker-{number}.log"
            stack.enter_context(_running(env, log, ["worker"], r"Working on"))
        serve = ["serve", "--port", "0", f"--processes={processes}"]
        yield stack.enter_context(_running(env, logs / "serve.log", serve, r"(http://\S+)/\n"))[1]


def tracebacks(logs: Path) -> list[str]:
    """The tracebacks in the logs. The worker's would otherwise go unseen."""
    pattern = re.compile(r"^Traceback .*\n(?: .*\n)+.*", re.MULTILINE)
    return [one for log in sorted(logs.glob("*.log")) for one in pattern.findall(log.read_text())]


@contextmanager
def _running(
    env: Mapping[str, str], log: Path, arguments: list[str], ready: str
) -> Iterator[re.Match[str]]:
    with log.open("w") as output:
        process = subprocess.Popen([*_COMMAND, *arguments], env=env, stdout=output, stderr=output)
    try:
        while not (said := re.search(ready, log.read_text())):
            if process.poll() is not None:
                raise CommandError(f"`essaygrade {arguments[0]}` stopped:\n{log.read_text()}")
            time.sleep(0.1)
        yield said
        if process.poll() is not None:
            raise CommandError(f"`essaygrade {arguments[0]}` died in the run:\n{log.read_text()}")
    finally:
        process.terminate()
        try:
            process.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
