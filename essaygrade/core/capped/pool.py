"""Processes that are started when needed, reused, watched, and ended when idle."""

import atexit
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from threading import BoundedSemaphore, Event, Lock, Thread
from typing import IO, Any, cast

import psutil

from essaygrade.core.capped import child
from essaygrade.core.capped.messages import receive, send

_LOOK_EVERY = 0.02
_SECONDS_TO_START = 60
# The cap is on the processor's time, which a busy machine does not use up. The clock is for hangs.
_CLOCK_PER_CPU = 10
_FAULTS = {"SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP"}
_CRASHES = {child.RAISED, *(-one for one in signal.Signals if one.name in _FAULTS)}
_FIRST_WINDOWS_FAULT = 0x80000000


class Unavailable(Exception):
    """The process could not start or run, or was ended from outside. The request may be sound."""


class Stopped(Exception):
    """The request ended the process: by a crash, unless a subclass says otherwise."""


class OverMemory(Stopped):
    pass


class OverTime(Stopped):
    pass


@dataclass(frozen=True)
class Caps:
    memory: int
    seconds: float
    idle_seconds: float = 5


class Pool:
    """Calls a function, named as "module:name", that takes bytes and returns what JSON can hold."""

    def __init__(self, function: str, caps: Caps, size: int) -> None:
        self._function, self._caps, self._size = function, caps, size
        self._processes: list[_Process] = []
        self._start_afresh()
        atexit.register(self.cache_clear)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._start_afresh)

    def run(self, request: bytes) -> Any:
        with self._places:
            return json.loads(self._claim().ask(request))

    def cache_clear(self) -> None:
        """End the processes, whose memory holds traces of requests. A busy one finishes first."""
        with self._lock:
            for process in self._processes:
                process.retire()

    def _claim(self) -> "_Process":
        with self._lock:
            self._processes = [one for one in self._processes if not one.ended.is_set()]
            for process in self._processes:
                if process.claim():
                    return process
            try:
                self._processes.append(_Process(self._function, self._caps))
            except OSError as error:
                raise Unavailable from error
            return self._processes[-1]

    def _start_afresh(self) -> None:
        """A fork must neither use its parent's processes nor keep them alive."""
        for process in self._processes:
            process.close_pipes()
        self._processes, self._lock, self._places = [], Lock(), BoundedSemaphore(self._size)


class _Process:
    """It starts out claimed. Whoever holds the claim may ask it or end it."""

    def __init__(self, function: str, caps: Caps) -> None:
        self._caps = caps
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-m", child.__name__, function, str(caps.memory)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # it may quote the request
        )
        self._requests = cast(IO[bytes], self._popen.stdin)
        self._replies = cast(IO[bytes], self._popen.stdout)
        self._watched: psutil.Process | None = None
        self._claimed = Lock()
        self._claimed.acquire()
        self._is_retired = False
        self._cause: type[Exception] | None = None
        self._deadlines: tuple[float, float] | None = None
        self._last_used = time.monotonic()
        self.ended = Event()
        try:
            Thread(target=self._watch, daemon=True).start()
        except RuntimeError as error:
            self._end()
            raise Unavailable from error

    def claim(self) -> bool:
        """Take it if it is free, or end it if it is free and of no more use."""
        if not self._claimed.acquire(blocking=False):
            return False
        if self._is_retired or self._popen.poll() is not None:
            self._end()
        return not self.ended.is_set()

    def ask(self, request: bytes) -> bytes:
        try:
            reply = self._exchange(request)
        except (EOFError, OSError, psutil.Error) as error:
            self._end()
            raise self._cause or self._cause_of_exit() from error
        except BaseException:
            self._end()
            raise
        self._deadlines, self._last_used = None, time.monotonic()
        self._claimed.release()
        if self._is_retired:
            self.retire()
        return reply

    def retire(self) -> None:
        self._is_retired = True
        self.claim()

    def close_pipes(self) -> None:
        self._requests.close()
        self._replies.close()

    def _cause_of_exit(self) -> type[Exception]:
        status = self._popen.returncode
        if status == child.OUT_OF_MEMORY:
            return OverMemory
        is_crash = status in _CRASHES or status >= _FIRST_WINDOWS_FAULT
        return Stopped if is_crash and self._watched else Unavailable

    def _exchange(self, request: bytes) -> bytes:
        if not self._watched:
            self._deadlines = (float("inf"), time.monotonic() + _SECONDS_TO_START)
            # On Windows, a virtual environment's Python is only a launcher of the real one.
            self._watched = psutil.Process(int(receive(self._replies)))
        clock = time.monotonic() + _CLOCK_PER_CPU * self._caps.seconds
        self._deadlines = (_cpu_seconds(self._watched) + self._caps.seconds, clock)
        send(self._requests, request)
        reply = receive(self._replies)
        # What it has not given back would count against the next request.
        if self._watched.memory_info().rss > self._caps.memory / 3:
            self._is_retired = True
        return reply

    def _watch(self) -> None:
        while not self.ended.wait(_LOOK_EVERY):
            if deadlines := self._deadlines:
                with suppress(psutil.Error, OSError):
                    if cause := self._excess(*deadlines):
                        self._cause, self._is_retired = cause, True
                        (self._watched or self._popen).kill()
            elif time.monotonic() - self._last_used > self._caps.idle_seconds:
                self.retire()

    def _excess(self, cpu: float, clock: float) -> type[Exception] | None:
        if self._watched and self._watched.memory_info().rss > self._caps.memory:
            return OverMemory
        if self._watched and _cpu_seconds(self._watched) > cpu:
            return OverTime
        return Unavailable if time.monotonic() > clock else None

    def _end(self) -> None:
        self.ended.set()
        self.close_pipes()
        self._popen.kill()
        self._popen.wait()


def _cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return float(times.user + times.system)
