"""Where a stack's own servers listen."""

import random

from tenthousand.runtime.fault import Fault
from tenthousand.runtime.ports import listen

LOOPBACK = "127.0.0.1"

# Below the range that the kernel hands to outgoing connections, which could take a port at random.
_PORTS = range(20_000, 32_000)


def free_port(*, preferred: int = 0, other_than: int = 0) -> int:
    for port in (preferred, *random.sample(_PORTS, 100)):
        if port not in (0, other_than):
            try:
                listen(LOOPBACK, port).close()
            except Fault:
                continue
            return port
    raise Fault(f"No port is free from {_PORTS.start} to {_PORTS.stop}.")
