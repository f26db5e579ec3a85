"""Downloading a model's file, in a way that a process which is stopping need not wait for."""

import threading
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path

_POLL_SECONDS = 0.2

abandoning = threading.Event()
"""While it is set, no thread waits for a download."""


class DownloadAbandoned(BaseException):
    """Like KeyboardInterrupt, it must not be reported as a fault of the model."""


def download(name: str, file: str) -> Path:
    # Ctrl+C reaches only the main thread, and the library has no other way to end a download.
    if threading.current_thread() is threading.main_thread():
        return _download(name, file)
    result: Future[Path] = Future()

    def work() -> None:
        try:
            result.set_result(_download(name, file))
        except BaseException as error:
            result.set_exception(error)

    # Not in an executor, whose threads Python waits for as it exits.
    threading.Thread(target=work, daemon=True).start()
    while not wait([result], _POLL_SECONDS).done:
        if abandoning.is_set():
            raise DownloadAbandoned
    return result.result()


def _download(name: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    path = Path(hf_hub_download(name, file))
    # The library neither resumes nor deletes what an abandoned download of this file left.
    whole = path.resolve()
    for part in whole.parent.glob(f"{whole.name}.*.incomplete"):
        with suppress(OSError):
            part.unlink()
    return path
