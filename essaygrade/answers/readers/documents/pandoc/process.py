"""A pandoc that converts one document after another, since starting takes longer than one does."""

import os
import re
import subprocess
import time
from contextlib import suppress
from threading import Thread
from typing import IO, cast

import psutil

from essaygrade.answers.readers import limits

_LOOK_EVERY = 0.02
_LIFE_SECONDS = 1
"""After this it ends as soon as it is idle, since its memory holds traces of students' text."""
# A line each way, which passes through Windows's text mode too. The empty list of files that the
# reader may open is pandoc's sandbox.
_SCRIPT = r"""
for source in io.lines() do
  local content = io.read():gsub('%%(%x%x)', function(x) return string.char(tonumber(x, 16)) end)
  local document = pandoc.read(content, source, {track_changes = 'accept-changes'}, {})
  local html = pandoc.write(document, 'html', {html_math_method = 'mathml', wrap_text = 'none'})
  io.write(html:gsub('[\r\n]', '\0'), '\n')
  io.flush()
  collectgarbage()
end
"""
_ESCAPED = re.compile(rb"[%\r\n\x1a]")
_idle: dict[tuple[object, ...], list["_Process"]] = {}


class OverTheLimit(Exception):
    """Of memory or of time."""


def run(program: str, content: bytes, source: str) -> tuple[int, bytes]:
    """The exit status if the process ended, or else 0 and the HTML."""
    # Under Lua, -M makes pandoc sparing but does not stop it.
    command = (program, "+RTS", f"-M{limits.MAX_CONVERTING_BYTES}", "-RTS", "lua", "-Ee", _SCRIPT)
    idle = _idle.setdefault((os.getpid(), *command), [])
    try:
        process = idle.pop()
    except IndexError:
        process = _Process(command, idle)
    return process.convert(content, source)


class _Process:
    """Only whoever took it off the idle list may use it or end it."""

    def __init__(self, command: tuple[str, ...], idle: list["_Process"]) -> None:
        self._idle, self._is_over = idle, False
        self._deadline = time.monotonic() + limits.MAX_CONVERTING_SECONDS
        self._last_start = time.monotonic() + _LIFE_SECONDS
        self._popen = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # its warnings quote the document
        )
        self._requests = cast(IO[bytes], self._popen.stdin)
        self._replies = cast(IO[bytes], self._popen.stdout)
        self._watcher = Thread(target=self._watch, daemon=True)

    def convert(self, content: bytes, source: str) -> tuple[int, bytes]:
        self._deadline = time.monotonic() + limits.MAX_CONVERTING_SECONDS
        try:
            if not self._watcher.ident:
                self._watcher.start()
            line = self._exchange(content, source)
            status = 0 if line.endswith(b"\n") else self._popen.wait() or 1
            if self._is_over:
                raise OverTheLimit
        except BaseException:
            self._end()
            raise
        if status or self._is_spent():
            self._end()
        else:
            self._idle.append(self)
        return status, line.rstrip(b"\r\n").replace(b"\0", b"\n")

    def _exchange(self, content: bytes, source: str) -> bytes:
        escaped = _ESCAPED.sub(lambda one: b"%%%02x" % ord(one[0]), content)
        with suppress(OSError):  # it has ended, and its status tells why
            self._requests.write(b"%s\n%s\n" % (source.encode(), escaped))
            self._requests.flush()
        line = self._replies.readline(limits.MAX_MARKUP_BYTES + 1)
        if len(line) > limits.MAX_MARKUP_BYTES:
            raise limits.too_large_unpacked(limits.MAX_MARKUP_BYTES)
        return line

    def _watch(self) -> None:
        while self._popen.returncode is None:
            if self in self._idle:
                if self._is_spent() or self._popen.poll() is not None:
                    with suppress(ValueError):
                        self._idle.remove(self)
                        self._end()
            elif self._memory() > limits.MAX_CONVERTING_BYTES or time.monotonic() > self._deadline:
                self._is_over = True
                self._popen.kill()
            time.sleep(_LOOK_EVERY)

    def _is_spent(self) -> bool:
        # What it has not given back would count against the next document.
        is_large = self._memory() > limits.MAX_CONVERTING_BYTES / 3
        return is_large or time.monotonic() > self._last_start

    def _memory(self) -> int:
        try:
            return int(psutil.Process(self._popen.pid).memory_info().rss)
        except psutil.Error:
            return 0

    def _end(self) -> None:
        self._popen.kill()
        self._popen.wait()
        self._replies.close()
        with suppress(OSError):
            self._requests.close()
