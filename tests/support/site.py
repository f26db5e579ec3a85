"""Running the real command in a process of its own."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

COMMAND = Path(sys.executable).with_name("essaygrade")


def environment(home, **more):
    inherited = {name: value for name, value in os.environ.items() if "DJANGO" not in name}
    return inherited | {"ESSAYGRADE_HOME": str(home), "DATABASE_URL": ""} | more


def run(home, *arguments, stdin=None):
    return subprocess.run(
        [COMMAND, *arguments], env=environment(home), input=stdin, capture_output=True, text=True
    )


@contextmanager
def running(home, *arguments, command=COMMAND, env=None, port=0, seconds=120, may_log_errors=False):
    """Start a serving command on a free port; yields the link that it prints and its process."""
    log = home.with_name(f"{home.name}-{time.monotonic_ns()}.log")
    with log.open("w") as output:
        process = subprocess.Popen(
            [command, *arguments, "--port", str(port)],
            env=environment(home, **(env or {})),
            cwd=home.parent,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:

        def printed_link():
            assert process.poll() is None, log.read_text()
            return re.search(r"https?://(?:127|localhost)\S+(?=\n)", log.read_text())

        yield wait_for(printed_link, seconds)[0], process
    finally:
        process.terminate()
        process.wait(timeout=60)
    assert may_log_errors or "Traceback" not in log.read_text(), log.read_text()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result
