"""Workers and schedulers report every second, and a scheduler sums up what it has heard."""

import asyncio
import os
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec
from msgspec import Struct
from nats.aio.client import Client
from nats.errors import Error as NatsError

from tenthousand.bus.connection import PING_TIMEOUT_S, publish_or_drop
from tenthousand.runtime.disks import Disk, fullest_disk
from tenthousand.runtime.tasks import background, every

REPORTS = "tenk_private.reports"
OVERVIEWS = "tenk_private.overviews"
REPORT_INTERVAL_S = 1


class Report(Struct, frozen=True):
    id: str
    service: str
    place: str
    disk: Disk | None = None
    stopping: bool = False


class Overview(Struct, frozen=True):
    """What one scheduler knows of trouble that does not stop play yet."""

    silent_s: dict[str, int]  # by the name of the process
    disks: list[Disk]
    nats_fault: str | None


decode_report = msgspec.msgpack.Decoder(Report).decode
decode_overview = msgspec.msgpack.Decoder(Overview).decode


@asynccontextmanager
async def reporting(nats: Client, service: str, folder: Path | None) -> AsyncIterator[None]:
    """A process that is stopped says so. One that fails, is killed or freezes only falls silent."""
    identity = (secrets.token_hex(8), service, f"pid {os.getpid()} on {socket.gethostname()}")

    async def send(report: Report) -> None:
        await publish_or_drop(nats, REPORTS, msgspec.msgpack.encode(report))

    async def report() -> None:
        # A large folder or a slow disk must not hold up the event loop.
        disk = await asyncio.to_thread(fullest_disk, folder) if folder else None
        await send(Report(*identity, disk=disk))

    async with background(every(REPORT_INTERVAL_S, report)):
        yield
    await send(Report(*identity, stopping=True))


async def ask_overview(nats: Client) -> Overview | None:
    try:
        return decode_overview((await nats.request(OVERVIEWS, timeout=PING_TIMEOUT_S)).data)
    except NatsError:
        return None
