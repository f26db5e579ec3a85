"""What the tests of the capped process have it do."""

import errno
import os
import signal
import sys
import time


def work(request):
    if request == b"hoard":
        hoard = []
        while True:
            hoard.append(b"x" * 2**20)
            time.sleep(0.001)
    if request == b"grab":
        return len(b"x" * 2**30)
    while request == b"spin":
        pass
    if request == b"hang":
        time.sleep(600)
    if request == b"crash":
        os.abort()
    if request == b"raise":
        raise IndexError
    if request == b"no files":
        raise OSError(errno.EMFILE, "Too many open files")
    if request == b"killed":
        os.kill(os.getpid(), signal.SIGKILL)
    if request == b"wait":
        time.sleep(0.2)
    if request == b"imports":
        import essaygrade.answers.pdf_pages.document  # noqa: F401

        return sorted(sys.modules)
    print("This is no reply.", flush=True)
    return os.getpid()
