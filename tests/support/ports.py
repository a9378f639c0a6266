"""Ports that no test in another process is given, even while nothing listens on them."""

import os
import random
import socket
from collections import deque
from contextlib import suppress

from tenthousand.runtime.fault import Fault
from tenthousand.runtime.ports import listen
from tenthousand_cli.stack.ports import LOOPBACK

# Below those that `tenk up` takes for its servers, and the kernel for outgoing connections.
_PORTS = range(11_000, 19_900)
# More than any one test needs.
_REMEMBERED = 64

_claims = deque()


def free_port(*, in_a_row=1):
    """The first of so many."""
    for first in random.SystemRandom().sample(_PORTS, 100):
        with suppress(OSError, Fault):
            for port in range(first, first + in_a_row):
                _claim(port)
            return first
    raise AssertionError(f"No port is free in {_PORTS}.")


def _claim(port):
    """The UDP port of the same number is the lock, which ends with this process."""
    with socket.socket(type=socket.SOCK_DGRAM) as lock:
        lock.bind((LOOPBACK, port))
        listen(LOOPBACK, port).close()
        _claims.append(lock.detach())
    if len(_claims) > _REMEMBERED:
        os.close(_claims.popleft())
