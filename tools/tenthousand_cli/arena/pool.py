"""Share the deals among processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Generator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache

from tenthousand.runtime.fault import Fault
from tenthousand_cli.arena.games import Arena, Contest, Deal

# Deals are handed out this many at a time, so that a long run holds few of them in memory.
_BATCH_SIZE = 2_000
_arena = cache(Arena)  # each worker process loads the bots once


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_deals(contest: Contest, deals: int, jobs: int) -> Generator[Deal]:
    """Yield the deals in order, so that the results do not depend on the number of processes."""
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(min(jobs, deals), context, initializer=_set_up_worker)
    try:
        for first in range(0, deals, _BATCH_SIZE):
            # Workers that start now inherit the blocked signal, so only this process gets Ctrl-C.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            try:
                # `pool.map` would cancel the remaining deals, and in Python 3.11 the pool's thread
                # crashes if it finds a cancelled deal when a worker dies.
                numbers = range(first, min(first + _BATCH_SIZE, deals))
                batch = [pool.submit(_play, contest, number) for number in numbers]
            finally:
                signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
            yield from (deal.result() for deal in batch)
    except BrokenProcessPool:
        raise Fault("A bot ended the process that it was playing in.") from None
    finally:
        for worker in multiprocessing.active_children():
            worker.kill()  # a slow bot's deal could take minutes more
        pool.shutdown(cancel_futures=True)


def _play(contest: Contest, number: int) -> Deal:
    return _arena(contest).play_deal(number)


def _set_up_worker() -> None:
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # keep a bot's prints out of the report
    sys.stdout = sys.stderr
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
