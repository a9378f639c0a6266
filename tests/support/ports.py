"""Ports that no test in another process is given, even while nothing listens on them."""

import os
import random
import socket
from collections import deque
from contextlib import suppress

from tenthousand.runtime.fault import Fault
from tenthousand.runtime.ports import listen
from tenthousand_cli.stack.ports import LOOPBACK

# Below the ports of `tenk up`'s servers, and below the kernel's ephemeral ports.
_PORTS = range(11_000, 19_900)
# More than any one test needs.
_MAX_RESERVED = 64

_reserved = deque()


def free_port(*, in_a_row=1):
    """The first of `in_a_row` consecutive free ports."""
    for first in random.SystemRandom().sample(_PORTS, 100):
        with suppress(OSError, Fault):
            for port in range(first, first + in_a_row):
                _reserve(port)
            return first
    raise AssertionError(f"No port is free in {_PORTS}.")


def _reserve(port):
    """Lock a TCP port by binding the UDP port of the same number, until this process ends."""
    with socket.socket(type=socket.SOCK_DGRAM) as lock:
        lock.bind((LOOPBACK, port))
        listen(LOOPBACK, port).close()
        _reserved.append(lock.detach())
    if len(_reserved) > _MAX_RESERVED:
        os.close(_reserved.popleft())
