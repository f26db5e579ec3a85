"""A conversion, and whose fault it is if it fails. Students' text passes through pipes only."""

import signal

from django.utils.translation import gettext as _

from essaygrade.answers.readers import limits
from essaygrade.answers.readers.documents.pandoc.process import OverTheLimit, run
from essaygrade.answers.readers.documents.pandoc.program import PandocUnavailable, find_pandoc
from essaygrade.answers.readers.errors import UnreadableFile

_ENDED_FROM_OUTSIDE = {
    -one for one in signal.Signals if one.name in ("SIGHUP", "SIGINT", "SIGKILL", "SIGTERM")
}


def to_html(content: bytes, source: str) -> str:
    """An HTML fragment, with its formulas as MathML. `source` is pandoc's name for the format."""
    program = find_pandoc()
    try:
        status, html = run(program, content, source)
        # If it fails on nothing at all, the machine is short of processes or memory.
        if status in _ENDED_FROM_OUTSIDE or (status and run(program, b"", "html")[0]):
            raise _interrupted()
    except OverTheLimit:
        raise _over_the_limit() from None
    except (OSError, RuntimeError) as error:  # no process or no thread could be started
        raise _interrupted() from error
    if status:
        raise ValueError(f"pandoc ended with status {status}")
    return html.decode()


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
