"""Share the tests out among processes. Each has its own Postgres and NATS."""

import gc
import os
import signal
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from xdist import is_xdist_worker

# More workers would not help, since the run would still wait for the fault test.
MAX_WORKERS = 8


def pytest_xdist_auto_num_workers(config):
    """No workers for a single file. Otherwise two more than the cores, as tests often wait."""
    (first, *others) = (Path(argument.partition("::")[0]) for argument in config.args)
    if first.is_file() and set(others) <= {first}:
        return 0
    me = psutil.Process()
    cores = len(me.cpu_affinity()) if hasattr(me, "cpu_affinity") else psutil.cpu_count()
    return min(cores + 2, MAX_WORKERS)


def pytest_sessionstart(session):
    # A run that was started with `&` ignores Ctrl-C, and so would the commands that are sent one.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    # Linux divides CPU time among sessions, and each server and service has a session of its own.
    # Workers that shared a session would together get only as much as one server.
    if is_xdist_worker(session):
        with suppress(PermissionError):
            os.setsid()


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(session, items):
    """Start the long tests first, so that the workers finish together."""
    if is_xdist_worker(session):
        items.sort(key=lambda item: item.get_closest_marker("long") is None)


def pytest_collection_finish():
    """Imported modules are never freed, so save the garbage collector from scanning them."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(200_000)
