"""What a client can see of the NATS servers' health."""

import asyncio
from urllib.parse import ParseResult

from nats.aio.client import Client
from nats.errors import Error as NatsError
from nats.js.api import PeerInfo
from nats.js.errors import NotFoundError

from tenthousand.bus.streams import DAILY_NEWS, EVENTS, SEALED_EVENTS
from tenthousand.runtime.disks import Disk

TIMEOUT_S = 2
MAX_REPLICA_LAG = 100
MAX_REPLICA_SILENCE_NS = 3 * 10**9


async def nats_fault(nats: Client) -> str | None:
    # A stream knows only of the servers that hold it, and a frozen server still takes connections.
    faults = await asyncio.gather(_stream_fault(nats), *map(_connect_fault, _other_servers(nats)))
    return " ".join(filter(None, faults)) or None


async def jetstream_storage(nats: Client) -> Disk | None:
    """The room under the account's limit, if it has one. NATS tells no client of its real disk."""
    try:
        account = await nats.jetstream(timeout=TIMEOUT_S).account_info()
    except NatsError:
        return None
    limit = account.limits.max_storage
    return Disk("JetStream's account", limit - account.storage, limit) if limit > 0 else None


async def _stream_fault(nats: Client) -> str | None:
    for name in (EVENTS, SEALED_EVENTS, DAILY_NEWS):
        try:
            info = await nats.jetstream(timeout=TIMEOUT_S).stream_info(name)
        except NotFoundError:
            return f"The stream {name} is missing. Run `tenk migrate`."
        except NatsError as error:
            return f"JetStream does not answer for {name}: {error}."
        if info.cluster and info.cluster.replicas and not info.cluster.leader:
            return f"The stream {name} has no leader."
        peers = (info.cluster and info.cluster.replicas) or []
        if lost := [str(peer.name) for peer in peers if is_lost(peer)]:
            return f"The replica of {name} on {', '.join(lost)} is lost or behind."
    return None


def is_lost(replica: PeerInfo) -> bool:
    """NATS calls a replica not `current` whenever the latest write is still on its way to it."""
    # `active` is the time since the leader heard from the replica, or 0 if it never has.
    heard = 0 < (replica.active or 0) <= MAX_REPLICA_SILENCE_NS
    keeps_up = replica.current or (heard and (replica.lag or 0) <= MAX_REPLICA_LAG)
    return bool(replica.offline) or not keeps_up


def _other_servers(nats: Client) -> list[ParseResult]:
    """An address that only the cluster gave may never have been reachable from here."""
    skipped = (nats.connected_url, *nats.discovered_servers)
    return sorted(server for server in nats.servers if server not in skipped)


async def _connect_fault(server: ParseResult) -> str | None:
    port = server.port or (443 if server.scheme == "wss" else 80)  # only these may have no port
    try:
        async with asyncio.timeout(TIMEOUT_S):
            _, writer = await asyncio.open_connection(server.hostname, port)
    except OSError:
        return f"The server at {server.hostname}:{port} cannot be reached."
    writer.close()
    return None
