"""`/metrics`, `/healthz` and `/readyz`, on a port of their own that players cannot reach."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from tenthousand.runtime.metrics import READY
from tenthousand.runtime.settings import Settings

CHECK_TIMEOUT_S = 2

# A readiness check gives a sentence that says what is wrong, or None.
Check = Callable[[], Awaitable[str | None]]


@asynccontextmanager
async def serve_probes(settings: Settings, service: str, *checks: Check) -> AsyncIterator[None]:
    if settings.metrics_port is None:
        yield
        return
    from tenthousand.runtime.http import serve_http  # imported late, as uvicorn is slow to import

    async def app(scope: Any, _: Any, send: Any) -> None:
        status, body, kind = await _answer(scope["path"], service, checks)
        headers = [(b"content-type", kind.encode())]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    async with serve_http(app, settings.metrics_host, settings.metrics_port):
        yield


async def _answer(path: str, service: str, checks: Sequence[Check]) -> tuple[int, bytes, str]:
    if path == "/healthz":
        return 200, b"alive\n", "text/plain"
    if path not in ("/readyz", "/metrics"):
        return 404, b"Here are /metrics, /healthz and /readyz.\n", "text/plain"
    reason = await _first_failure(checks)
    READY.labels(service).set(reason is None)
    if path == "/metrics":
        return 200, generate_latest(), CONTENT_TYPE_LATEST
    return 503 if reason else 200, f"{reason or 'ready'}\n".encode(), "text/plain"


async def _first_failure(checks: Sequence[Check]) -> str | None:
    async def check_each() -> str | None:
        for check in checks:
            if reason := await check():
                return reason
        return None

    # asyncio.timeout would wait for a frozen Postgres to acknowledge the cancellation.
    checking = asyncio.create_task(check_each())
    if (await asyncio.wait([checking], timeout=CHECK_TIMEOUT_S))[0]:
        return checking.result()
    checking.cancel()
    return f"Its checks took over {CHECK_TIMEOUT_S} s."
