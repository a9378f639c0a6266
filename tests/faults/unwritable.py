"""Faults in which Postgres answers but stores nothing, and what the service must say meanwhile."""

import asyncio
from contextlib import asynccontextmanager, suppress

import asyncpg
import httpx

from tenthousand.runtime.tasks import background, every
from tests.support.waiting import until

_END_OTHER_SESSIONS = """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"""


@asynccontextmanager
async def full_disk(cluster):
    async def fill():
        await asyncio.to_thread(cluster.disk.fill)

    try:
        cluster.disk.shrink()
        await fill()
        async with background(every(0.2, fill)):  # Postgres frees some room by itself
            yield
    finally:
        cluster.disk.free()


@asynccontextmanager
async def read_only(cluster):
    """As if the address led to a standby: a connection made meanwhile stays read-only for good."""
    admin = await asyncpg.connect(cluster.database_url)
    try:
        await admin.execute("ALTER ROLE CURRENT_USER SET default_transaction_read_only = on")
        await admin.execute(_END_OTHER_SESSIONS)
        yield
    finally:
        await admin.execute("ALTER ROLE CURRENT_USER RESET default_transaction_read_only")
        await admin.close()


FAULTS = {"full_disk": full_disk, "read_only": read_only}


async def await_refusals(crowd):
    """Wait until every gateway refuses a move and is not ready. Give what fails to happen."""
    wrong = []
    for gateway in crowd.gateways:
        for what, ask in (("a move", _repeat_a_move), ("/readyz", _ask_readiness)):

            async def is_refused(gateway=gateway, ask=ask):
                return _is_unavailable(await ask(crowd, gateway))

            try:
                await until(is_refused)
            except AssertionError:
                wrong.append(f"{what} got no 503 document from {gateway}")
    return wrong


async def watch_readiness(crowd, seconds):
    """Give the gateways that call themselves ready at any time in the next seconds."""
    wrong = set()

    async def ask_all():
        for gateway in crowd.gateways:
            if not _is_unavailable(response := await _ask_readiness(crowd, gateway)):
                wrong.add(f"/readyz went back to {response.status_code} at {gateway}")

    async with background(every(0.5, ask_all)):
        await asyncio.sleep(seconds)
    return sorted(wrong)


async def _ask_readiness(crowd, gateway):
    return await crowd.http.get(f"{gateway}/readyz")


async def _repeat_a_move(crowd, gateway):
    """The move that has waited longest. Its player repeats it too, so this changes nothing."""
    for table, command, guest in crowd.unanswered_moves.values():
        url, token = f"{gateway}/v1/tables/{table}/commands", guest["token"]
        with suppress(httpx.TransportError):
            return await crowd.http.post(
                url, json=command, headers={"Authorization": f"Bearer {token}"}
            )
        break
    return None


def _is_unavailable(response):
    return (
        response is not None
        and (response.status_code, response.headers.get("content-type"))
        == (503, "application/problem+json")
        and response.json()["code"] == "unavailable"
    )
