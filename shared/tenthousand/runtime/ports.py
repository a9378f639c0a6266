"""Listening on a port."""

import errno
import os
import socket

from tenthousand.runtime.fault import Fault


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Fault(f"Port {port} is taken by another program.") from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise Fault(f"Cannot listen on {host}, port {port}: {cause}.") from None
    # Connections inherit this option. Without it, answers wait 40 ms under asyncio's own loop.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
