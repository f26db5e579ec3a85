"""Caps on a child process. CPU time, unlike the clock, does not depend on a busy machine."""

import resource
import subprocess

from tests.support.site import COMMAND, environment

MB = 1024 * 1024
MEMORY, CPU_SECONDS = 1500 * MB, 30
# Each thread of a numerical library, and each of malloc's arenas, reserves address space.
FRUGAL = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}


def cap(pid=0, memory=MEMORY, seconds=CPU_SECONDS):
    resource.prlimit(pid, resource.RLIMIT_AS, (memory, memory))
    resource.prlimit(pid, resource.RLIMIT_CPU, (seconds, seconds))


def run_capped(home, *arguments, command=COMMAND, **caps):
    done = subprocess.run(
        [command, *arguments],
        env=environment(home, **FRUGAL),
        preexec_fn=lambda: cap(**caps),
        capture_output=True,
        text=True,
    )
    return ended_cleanly(done)


def ended_cleanly(done):
    assert done.returncode >= 0, f"killed by signal {-done.returncode}"
    assert "Traceback" not in done.stderr, done.stderr[-2000:]
    return done
