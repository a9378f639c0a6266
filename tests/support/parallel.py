"""Share the tests out among processes. Each has its own Postgres and NATS."""

import gc
import os
import signal
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from xdist import is_xdist_worker

# With more, the run only waits for the longest test of faults.
MOST_WORKERS = 8


def pytest_xdist_auto_num_workers(config):
    """One file is not worth starting workers for. Else two over the cores, as tests often wait."""
    (first, *others) = (Path(argument.partition("::")[0]) for argument in config.args)
    if first.is_file() and set(others) <= {first}:
        return 0
    me = psutil.Process()
    cores = len(me.cpu_affinity()) if hasattr(me, "cpu_affinity") else psutil.cpu_count()
    return min(cores + 2, MOST_WORKERS)


def pytest_sessionstart(session):
    # A run that was started with `&` ignores Ctrl-C, and so would the commands that are sent one.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    # Linux shares the cores out by session, and each server and service starts one. In a session
    # together, all the workers would get no more than one of those.
    if is_xdist_worker(session):
        with suppress(PermissionError):
            os.setsid()


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(session, items):
    """The long ones first, so that the workers finish together."""
    if is_xdist_worker(session):
        items.sort(key=lambda item: item.get_closest_marker("long") is None)


def pytest_collection_finish():
    """What has been imported stays, so the collector need not go through it again and again."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(200_000)
