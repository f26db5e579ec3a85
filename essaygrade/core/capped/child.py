"""The capped process. It answers each request with a function's result, until its input closes."""

import gc
import json
import os
import pkgutil
import sys
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO

from essaygrade.core.capped.messages import receive, send

OUT_OF_MEMORY, RAISED = 3, 4
"""Exit statuses that are the request's fault."""
# Address space is reserved well before it is used, and the pool should be the first to object.
_RESERVED_PER_USED = 3
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def serve(function_name: str, memory: int) -> None:
    function = pkgutil.resolve_name(function_name)
    _limit(memory)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    requests: SimpleQueue[bytes] = SimpleQueue()
    with os.fdopen(0, "rb", 0) as asked, os.fdopen(os.dup(1), "wb", 0) as replies:
        os.dup2(2, 1)  # what a library prints is no reply
        Thread(target=_listen, args=(asked, requests), daemon=True).start()
        send(replies, b"%d" % os.getpid())
        status = 1
        try:
            while True:
                send(replies, json.dumps(function(requests.get())).encode())
        except MemoryError:
            status = OUT_OF_MEMORY
        except Exception as error:
            status = 1 if isinstance(error, OSError | ImportError) else RAISED
        finally:
            os._exit(status)


def _listen(pipe: IO[bytes], requests: SimpleQueue[bytes]) -> None:
    """In a thread, so that the process ends with its parent even in the middle of its work."""
    try:
        while True:
            requests.put(receive(pipe))
    finally:
        os._exit(0)


def _limit(memory: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold the request
    if sys.platform == "linux":
        with suppress(ValueError):  # a lower limit is already set
            resource.setrlimit(resource.RLIMIT_AS, (_RESERVED_PER_USED * memory,) * 2)


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
