import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from essaygrade.core.capped.function import Function
from essaygrade.core.capped.pool import Caps, OverMemory, OverTime, Pool, Stopped, Unavailable

WORK = "tests.support.capped_work:work"
MEMORY = 150 * 2**20
FORKING_PARENT = f"""
import os, sys, threading, time
from essaygrade.core.capped.function import Function
from essaygrade.core.capped.pool import Caps, Pool
pool = Pool(Function({WORK!r}), Caps({MEMORY}, 60, 60), 1)
own = pool.run(b"")
if not os.fork():
    print(own, pool.run(b""), flush=True)
    sys.stdin.read()
    os._exit(0)
threading.Timer(0.2, os._exit, [0]).start()
pool.run(b"spin")
"""


@pytest.fixture
def make_pool():
    pools = []

    def make(seconds=20, idle_seconds=60, **caps):
        pools.append(Pool(Function(WORK), Caps(MEMORY, seconds, idle_seconds, **caps), 2))
        return pools[-1]

    yield make
    for pool in pools:
        pool.cache_clear()


def ends(pid):
    for _ in range(500):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.02)
    return False


@pytest.mark.parametrize(
    ("request_", "seconds", "cause"),
    [
        (b"hoard", 20, OverMemory),
        (b"grab", 20, OverMemory),
        (b"spin", 0.3, OverTime),
        (b"hang", 0.1, Unavailable),
        (b"crash", 20, Stopped),
        (b"raise", 20, Stopped),
        (b"no files", 20, Unavailable),
        (b"killed", 20, Unavailable),
    ],
)
def test_one_request_fails_with_its_cause_and_the_next_is_served(
    make_pool, request_, seconds, cause
):
    pool = make_pool(seconds)
    first = pool.run(b"")
    with pytest.raises(cause) as stopped:
        pool.run(request_)
    assert stopped.type is cause
    assert ends(first) and pool.run(b"") != first


def test_threads_share_no_more_processes_than_the_pools_size(make_pool):
    pool = make_pool()
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(pool.run, [b"wait"] * 4))) == 2


def test_an_idle_process_ends(make_pool):
    pool = make_pool(idle_seconds=0.05)
    assert ends(pool.run(b"")) and pool.run(b"")


def test_a_process_that_is_never_idle_for_long_still_ends_with_its_life(make_pool):
    pool = make_pool(life_seconds=0.1)
    assert pool.run(b"wait") != (second := pool.run(b""))
    assert ends(second)


def test_a_request_waits_for_a_place_only_so_long(monkeypatch):
    monkeypatch.setattr("essaygrade.core.capped.pool._SECONDS_TO_START", 0)
    with pytest.raises(Unavailable):
        Pool(Function(WORK), Caps(MEMORY, 0.01), size=0).run(b"")


def test_a_process_that_died_while_idle_fails_no_request(make_pool):
    pool = make_pool()
    psutil.Process(first := pool.run(b"")).kill()
    assert ends(first)
    time.sleep(0.05)
    assert pool.run(b"") != first


def test_clearing_lets_a_busy_process_finish_and_then_ends_it(make_pool):
    pool = make_pool()
    pool.run(b"")
    with ThreadPoolExecutor(1) as thread:
        busy = thread.submit(pool.run, b"wait")
        time.sleep(0.1)
        pool.cache_clear()
    assert ends(busy.result())


def test_a_fork_has_its_own_process_and_a_busy_one_ends_with_its_parent():
    with subprocess.Popen(
        [sys.executable, "-c", FORKING_PARENT],
        cwd=Path(__file__).parents[2],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as parent:
        own, forks = map(int, parent.stdout.readline().split())
        assert own != forks and ends(own)
    assert ends(forks)


def test_reading_pdfs_imports_nothing_heavy(make_pool):
    packages = {name.partition(".")[0] for name in make_pool().run(b"imports")}
    assert "pypdfium2" in packages and not packages & {"django", "numpy", "ml"}
