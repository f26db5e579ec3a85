"""A conversion, and whose fault it is if it fails. Students' text passes through pipes only."""

import re
import signal
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import IO

from django.utils.translation import gettext as _

from essaygrade.answers.readers import limits
from essaygrade.answers.readers.documents.pandoc.program import PandocUnavailable, find_pandoc
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.core.capped.messages import write
from essaygrade.core.capped.pool import (
    Caps,
    OverMemory,
    OverTime,
    Pool,
    Program,
    Stopped,
    Unavailable,
)

_LIFE_SECONDS = 1
"""Short, since its memory holds traces of students' text."""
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
_ENDED_FROM_OUTSIDE = {
    -one for one in signal.Signals if one.name in ("SIGHUP", "SIGINT", "SIGKILL", "SIGTERM")
}


def to_html(content: bytes, source: str) -> str:
    """An HTML fragment, with its formulas as MathML. `source` is pandoc's name for the format."""
    memory, seconds = limits.MAX_CONVERTING_BYTES, limits.MAX_CONVERTING_SECONDS
    caps = Caps(memory, seconds, life_seconds=_LIFE_SECONDS, by_the_clock=True)
    pool = _pool(find_pandoc(), caps)
    try:
        return pool.run(_request(content, source))
    except (OverMemory, OverTime):
        raise _over_the_limit() from None
    except Unavailable as error:
        raise _interrupted() from error
    except Stopped as error:
        if not _is_working(pool):
            raise _interrupted() from error
        raise ValueError("pandoc failed on the document") from error


@dataclass(frozen=True)
class _Pandoc(Program[str]):
    """It converts one document after another, since starting takes longer than one does."""

    path: str

    def command(self, caps: Caps) -> list[str]:
        # Under Lua, -M makes pandoc sparing but does not stop it.
        return [self.path, "+RTS", f"-M{caps.memory}", "-RTS", "lua", "-Ee", _SCRIPT]

    def exchange(self, request: bytes, requests: IO[bytes], replies: IO[bytes]) -> str:
        with suppress(OSError):  # it has ended, and its status tells why
            write(requests, request)
        line = bytearray()
        while not line.endswith(b"\n"):
            if not (part := replies.read(2**16)):
                raise EOFError
            line += part
            if len(line) > limits.MAX_MARKUP_BYTES:
                raise limits.too_large_unpacked(limits.MAX_MARKUP_BYTES)
        return line.rstrip(b"\r\n").replace(b"\0", b"\n").decode()

    def cause_of_exit(self, status: int) -> type[Exception]:
        return Unavailable if status in _ENDED_FROM_OUTSIDE else Stopped


@cache
def _pool(path: str, caps: Caps) -> Pool[str]:
    return Pool(_Pandoc(path), caps, limits.READ_AT_ONCE)


def _request(content: bytes, source: str) -> bytes:
    escaped = _ESCAPED.sub(lambda one: b"%%%02x" % ord(one[0]), content)
    return b"%s\n%s\n" % (source.encode(), escaped)


def _is_working(pool: Pool[str]) -> bool:
    """If it fails on nothing at all, the machine is short of processes or memory."""
    try:
        pool.run(_request(b"", "html"))
    except (Stopped, Unavailable):
        return False
    return True


def _over_the_limit() -> UnreadableFile:
    return UnreadableFile(
        _("Reading it takes more than the limit of %(memory)s or %(seconds)s seconds.")
        % {
            "memory": limits.megabytes(limits.MAX_CONVERTING_BYTES),
            "seconds": limits.MAX_CONVERTING_SECONDS,
        }
    )


def _interrupted() -> PandocUnavailable:
    return PandocUnavailable(
        _("The program pandoc, which reads documents, was stopped or could not start. Try again.")
    )
