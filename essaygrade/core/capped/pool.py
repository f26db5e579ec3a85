"""Processes that are started when needed, reused, watched, and ended when idle."""

import atexit
import os
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from threading import BoundedSemaphore, Event, Lock, Thread
from typing import IO, Generic, TypeVar, cast

import psutil

_LOOK_EVERY = 0.02
_SECONDS_TO_START, _SECONDS_TO_END = 60, 5
# A busy machine does not use up a cap on the processor's time. The clock is then for hangs.
_CLOCK_PER_CPU = 10

_Reply = TypeVar("_Reply")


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
    """Of the processor's time, unless `by_the_clock`."""
    idle_seconds: float = 5
    life_seconds: float = inf
    """After this, a process ends as soon as it is idle."""
    by_the_clock: bool = False

    @property
    def clock_seconds(self) -> float:
        return self.seconds if self.by_the_clock else _CLOCK_PER_CPU * self.seconds


class Program(ABC, Generic[_Reply]):
    """How to start, and talk to, a program that answers one request after another."""

    @abstractmethod
    def command(self, caps: Caps) -> list[str]: ...

    def environment(self) -> dict[str, str]:
        """What it needs beside the caller's."""
        return {}

    def worker(self, started: int, replies: IO[bytes]) -> int:
        """The ID of the process that does the work, once that is ready."""
        return started

    @abstractmethod
    def exchange(self, request: bytes, requests: IO[bytes], replies: IO[bytes]) -> _Reply:
        """The pipes have no buffers. Raises EOFError or OSError if the program has ended."""

    @abstractmethod
    def cause_of_exit(self, status: int) -> type[Exception]:
        """What to raise if it ends instead of answering."""


class Pool(Generic[_Reply]):
    def __init__(self, program: Program[_Reply], caps: Caps, size: int) -> None:
        self._program, self._caps, self._size = program, caps, size
        self._processes: list[_Process[_Reply]] = []
        self._start_afresh()
        atexit.register(self.cache_clear)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._start_afresh)

    def run(self, request: bytes) -> _Reply:
        if not self._places.acquire(timeout=_SECONDS_TO_START + self._caps.clock_seconds):
            raise Unavailable
        try:
            return self._claim().ask(request)
        finally:
            self._places.release()

    def cache_clear(self) -> None:
        """End the processes, whose memory holds traces of requests. A busy one finishes first."""
        with self._lock:
            for process in self._processes:
                process.retire()

    def _claim(self) -> "_Process[_Reply]":
        with self._lock:
            self._processes = [one for one in self._processes if not one.ended.is_set()]
            for process in self._processes:
                if process.claim():
                    return process
            try:
                self._processes.append(_Process(self._program, self._caps))
            except OSError as error:
                raise Unavailable from error
            return self._processes[-1]

    def _start_afresh(self) -> None:
        """A fork must neither use its parent's processes nor keep them alive."""
        for process in self._processes:
            process.close_pipes()
        self._processes, self._lock, self._places = [], Lock(), BoundedSemaphore(self._size)


class _Process(Generic[_Reply]):
    """It starts out claimed. Whoever holds the claim may ask it or end it."""

    def __init__(self, program: Program[_Reply], caps: Caps) -> None:
        self._program, self._caps = program, caps
        self._popen = subprocess.Popen(
            program.command(caps),
            env=os.environ | program.environment(),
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
        self._started = self._last_used = time.monotonic()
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
        if self._is_retired or self._is_spent() or self._popen.poll() is not None:
            self._end()
        return not self.ended.is_set()

    def ask(self, request: bytes) -> _Reply:
        try:
            reply = self._exchange(request)
        except (EOFError, OSError, psutil.Error) as error:
            self._end(_SECONDS_TO_END)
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
        if status is None or not self._watched:
            return Unavailable
        return self._program.cause_of_exit(status)

    def _exchange(self, request: bytes) -> _Reply:
        if not self._watched:
            self._deadlines = (inf, time.monotonic() + _SECONDS_TO_START)
            self._watched = psutil.Process(self._program.worker(self._popen.pid, self._replies))
        cpu = inf if self._caps.by_the_clock else _cpu_seconds(self._watched) + self._caps.seconds
        self._deadlines = (cpu, time.monotonic() + self._caps.clock_seconds)
        reply = self._program.exchange(request, self._requests, self._replies)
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
                        _kill(self._watched or psutil.Process(self._popen.pid))
            elif self._is_spent():
                self.retire()

    def _is_spent(self) -> bool:
        idle_until = self._last_used + self._caps.idle_seconds
        return time.monotonic() > min(idle_until, self._started + self._caps.life_seconds)

    def _excess(self, cpu: float, clock: float) -> type[Exception] | None:
        if self._watched and self._watched.memory_info().rss > self._caps.memory:
            return OverMemory
        if self._watched and _cpu_seconds(self._watched) > cpu:
            return OverTime
        if time.monotonic() > clock:
            return OverTime if self._caps.by_the_clock else Unavailable
        return None

    def _end(self, grace: float = 0) -> None:
        """One that is already ending needs `grace`, so that its exit status is its own."""
        try:
            with suppress(subprocess.TimeoutExpired):
                self._popen.wait(grace)
        finally:
            self.ended.set()
            self.close_pipes()
            self._popen.kill()
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(_SECONDS_TO_END)


def _kill(process: psutil.Process) -> None:
    """With what it has started, which would keep the pipes open and the caller waiting."""
    family = [process]
    with suppress(psutil.Error, OSError):
        family += process.children(recursive=True)
    for one in family:
        with suppress(psutil.NoSuchProcess):
            one.kill()


def _cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return float(times.user + times.system)
