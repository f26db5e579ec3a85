"""One run of pandoc. Students' text passes through pipes only."""

import subprocess
from contextlib import suppress
from threading import Timer

from django.utils.translation import gettext as _

from essaygrade.answers.readers import limits
from essaygrade.answers.readers.documents.pandoc.program import PandocUnavailable, find_pandoc
from essaygrade.answers.readers.errors import UnreadableFile

_OUT_OF_MEMORY = 251
_OPTIONS = ("--sandbox", "--to=html", "--mathml", "--wrap=none", "--track-changes=accept")


def to_html(content: bytes, source: str) -> str:
    """An HTML fragment, with its formulas as MathML. `source` is pandoc's name for the format."""
    runtime = ["+RTS", f"-M{limits.MAX_CONVERTING_BYTES}", "-RTS"]
    try:
        process = subprocess.Popen(
            [find_pandoc(), *runtime, f"--from={source}", *_OPTIONS],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # its warnings quote the document
        )
    except OSError as error:
        raise PandocUnavailable(error) from error
    assert process.stdin and process.stdout
    watch = Timer(limits.MAX_CONVERTING_SECONDS, process.kill)
    watch.start()
    try:
        # pandoc writes nothing until it has read everything.
        with suppress(OSError), process.stdin:
            process.stdin.write(content)
        with process.stdout:
            html = process.stdout.read(limits.MAX_MARKUP_BYTES + 1)
        if len(html) > limits.MAX_MARKUP_BYTES:
            raise limits.too_large_unpacked(limits.MAX_MARKUP_BYTES)
        status = process.wait()
        is_late = watch.finished.is_set()
    finally:
        watch.cancel()
        process.kill()
        process.wait()
    if status == _OUT_OF_MEMORY or status < 0 or (status and is_late):
        raise UnreadableFile(
            _("Reading it takes more than the limit of %(memory)s or %(seconds)s seconds.")
            % {
                "memory": limits.megabytes(limits.MAX_CONVERTING_BYTES),
                "seconds": limits.MAX_CONVERTING_SECONDS,
            }
        )
    if status:
        raise ValueError(f"pandoc ended with status {status}")
    return html.decode()
