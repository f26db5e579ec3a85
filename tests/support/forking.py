"""Runs of the real command under caps, each forked from one process that has its imports done."""

import json
import os
import subprocess
import sys
import traceback
from contextlib import contextmanager
from pathlib import Path

from tests.support.caps import CPU_SECONDS, FRUGAL, cap, ended_cleanly
from tests.support.site import environment


@contextmanager
def forking_command(folder):
    """Yields a function like `run_capped`. The runs' output passes through files in `folder`."""
    with subprocess.Popen(
        [sys.executable, "-m", __name__, folder],
        env=environment(folder / "home", DJANGO_SETTINGS_MODULE="essaygrade.settings", **FRUGAL),
        cwd=Path(__file__).parents[2],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as parent:

        def run(home, *arguments, seconds=CPU_SECONDS):
            print(
                json.dumps([home, arguments, seconds], default=str), file=parent.stdin, flush=True
            )
            status = int(parent.stdout.readline())
            output = ((folder / name).read_text() for name in ("stdout", "stderr"))
            return ended_cleanly(subprocess.CompletedProcess(arguments, status, *output))

        yield run


def _run_here(folder, home, arguments, seconds):
    from essaygrade.command import main

    for number, name in enumerate(("stdout", "stderr"), 1):
        os.dup2(os.open(folder / name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), number)
    os.environ["ESSAYGRADE_HOME"], sys.argv[1:] = home, arguments
    cap(seconds=seconds)
    try:
        main()
    except SystemExit as end:
        return end.code
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 0


def _fork_for_each_request(folder):
    import django
    from django.core.management import load_command_class

    django.setup()
    load_command_class("essaygrade.answers", "read")
    for request in sys.stdin:
        if not (child := os.fork()):
            os._exit(_run_here(folder, *json.loads(request)))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _fork_for_each_request(Path(sys.argv[1]))
