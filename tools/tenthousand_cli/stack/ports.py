"""Where a stack's own servers listen."""

import random
from contextlib import suppress

from tenthousand.runtime.fault import Fault
from tenthousand.runtime.ports import listen

LOOPBACK = "127.0.0.1"

# These are below the ephemeral range, where an outgoing connection could take the port.
_PORTS = range(20_000, 32_000)


def free_port(*, preferred: int = 0, other_than: int = 0) -> int:
    for port in (preferred, *random.sample(_PORTS, 100)):
        if port not in (0, other_than):
            with suppress(Fault):
                listen(LOOPBACK, port).close()
                return port
    raise Fault(f"No port is free from {_PORTS.start} to {_PORTS.stop}.")
