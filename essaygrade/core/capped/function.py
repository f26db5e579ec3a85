"""A Python function as a pool's program."""

import json
import os
import signal
import sys
from dataclasses import dataclass
from typing import IO, Any

from essaygrade.core.capped import child
from essaygrade.core.capped.messages import receive, send
from essaygrade.core.capped.pool import Caps, OverMemory, Program, Stopped, Unavailable

_FAULTS = {"SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP"}
_CRASHES = {child.RAISED, *(-one for one in signal.Signals if one.name in _FAULTS)}
_FIRST_WINDOWS_FAULT = 0x80000000


@dataclass(frozen=True)
class Function(Program[Any]):
    """It is named as "module:name", takes bytes and returns what JSON can hold."""

    name: str

    def command(self, caps: Caps) -> list[str]:
        return [sys.executable, "-P", "-m", child.__name__, self.name, str(caps.memory)]

    def environment(self) -> dict[str, str]:
        return {"PYTHONPATH": os.pathsep.join(sys.path)}

    def worker(self, started: int, replies: IO[bytes]) -> int:
        # On Windows, a virtual environment's Python is only a launcher of the real one.
        return int(receive(replies))

    def exchange(self, request: bytes, requests: IO[bytes], replies: IO[bytes]) -> Any:
        send(requests, request)
        return json.loads(receive(replies))

    def cause_of_exit(self, status: int) -> type[Exception]:
        if status == child.OUT_OF_MEMORY:
            return OverMemory
        return Stopped if status in _CRASHES or status >= _FIRST_WINDOWS_FAULT else Unavailable
