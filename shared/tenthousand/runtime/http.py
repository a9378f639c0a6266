"""Serve an ASGI application inside a service's own event loop."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import uvicorn

from tenthousand.runtime.ports import listen

SHUTDOWN_TIMEOUT_S = 2


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # whoever runs the service handles the signals


@asynccontextmanager
async def serve_http(
    app: Any,
    host: str,
    port: int,
    *,
    on_stopping: Callable[[], Awaitable[None]] | None = None,
    **options: Any,
) -> AsyncIterator[None]:
    """`on_stopping` must end the responses that never end by themselves, such as streams."""
    usual: dict[str, Any] = {
        "lifespan": "off",
        # httptools drops the body of a request that offers HTTP/2, as Java's client does.
        "http": "h11",
        "ws": "none",
        "proxy_headers": False,
        "server_header": False,
        "log_config": None,
        "access_log": False,
        "timeout_graceful_shutdown": SHUTDOWN_TIMEOUT_S,
    }
    server = _Server(uvicorn.Config(app, **usual | options))
    with listen(host, port) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield
        finally:
            server.should_exit = True
            if on_stopping is not None:
                await on_stopping()
            await serving
