"""Leave a NATS server that is cut off from the rest of its cluster.

Such a server keeps its clients, and tells them nothing. They hear only each other, so a table whose
owner is on one side cannot be played from the other. JetStream shows which side has the majority,
because it answers only there.
"""

import asyncio
from contextlib import suppress

from nats.aio.client import Client
from nats.errors import Error as NatsError

from tenthousand.bus.login import Login
from tenthousand.runtime.logs import log
from tenthousand.runtime.tasks import poll

CHECK_INTERVAL_S = 2
TIMEOUT_S = 1
MAX_RECONNECTS = 10


async def leave_isolated_server(nats: Client, login: Login) -> None:
    """Call this every `CHECK_INTERVAL_S`. While no server has a majority, the client stays."""
    if len(login.servers) < 2 or not nats.is_connected or await _has_quorum(nats):
        return
    isolated = nats.connected_url
    trials = await asyncio.gather(*(_try_server(login, server) for server in login.servers))
    # The cluster may only have been electing a leader, so this server is asked once more.
    if not any(trials) or await _has_quorum(nats) or isolated is None:
        return
    # nats-py picks the next server at random, and so may pick the same one.
    for _ in range(MAX_RECONNECTS):
        if nats.connected_url != isolated:
            return
        log.warning("nats_server_isolated", server=f"{isolated.hostname}:{isolated.port}")
        await nats.force_reconnect()
        await poll(lambda: nats.is_connected, TIMEOUT_S)


async def _has_quorum(nats: Client) -> bool:
    try:
        await nats.jetstream(timeout=TIMEOUT_S).account_info()
    except NatsError:
        return False
    return True


async def _try_server(login: Login, server: str) -> bool:
    async def ignore(_: Exception) -> None:
        pass

    trial, options = Client(), login.options()
    options["servers"] = [server]
    try:
        async with asyncio.timeout(TIMEOUT_S):
            await trial.connect(**options, allow_reconnect=False, error_cb=ignore)
            return await _has_quorum(trial)
    except (NatsError, OSError):
        return False
    finally:
        with suppress(NatsError, OSError, RuntimeError):
            await trial.close()
