"""A gateway's readiness, and the checks of the whole service that `tenk status` shows."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from msgspec import Struct
from nats.aio.client import Client
from nats.aio.subscription import Subscription
from nats.errors import Error as NatsError
from nats.js.errors import NotFoundError

from tenthousand.bus import subjects
from tenthousand.bus.commit_failures import why_commits_fail
from tenthousand.bus.connection import connect, is_ready
from tenthousand.bus.owners import PARTITIONS
from tenthousand.bus.streams import DAILY_NEWS, EVENTS, SEALED_EVENTS
from tenthousand.bus.watchdog import Watchdog
from tenthousand.refusal import Refusal
from tenthousand.runtime.clock import system_clock
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings
from tenthousand.store import leases
from tenthousand.store.database import Database, StoreFailed, open_database
from tenthousand.store.health import STUCK_MS, Figures, read_figures

T = TypeVar("T")

CONNECT_TIMEOUT_S = 2
LISTEN_S = 1.2  # long enough for two of a gateway's heartbeats
CHECK_TIMEOUT_S = 8


class Check(Struct, frozen=True):
    name: str
    ok: bool
    detail: str


class Status(Struct, frozen=True):
    healthy: bool
    checks: list[Check]
    figures: Figures | None


class Readiness:
    def __init__(self, database: Database, nats: Client, watchdog: Watchdog) -> None:
        self._database = database
        self._nats = nats
        self._watchdog = watchdog

    async def check(self) -> None:
        """Refuse with the reason, unless a game can be played through this gateway."""
        if not self._nats.is_connected:
            raise Refusal("unavailable", "The gateway cannot reach NATS.")
        if self._watchdog.silent():
            raise Refusal("unavailable", "The gateway has stopped hearing from NATS.")
        if reason := await self._database.why_not_ready() or await why_commits_fail(self._nats):
            raise Refusal("unavailable", reason)
        # A lease outlasts a killed worker by some seconds, so a worker must answer as well.
        owned = await leases.count_owned(self._database)
        if owned < PARTITIONS or not await is_ready(self._nats, "tables"):
            raise Refusal("unavailable", "Some tables have no worker.")


async def read_status(settings: Settings) -> Status:
    figures, bus = await asyncio.gather(
        _result_or_error(_read_store(settings)), _result_or_error(_check_bus(settings))
    )
    return judge(figures, bus)


def judge(figures: Figures | str, bus: list[Check] | str) -> Status:
    """Text in place of either argument says why that server could not be read."""
    bus = [Check("nats", False, bus)] if isinstance(bus, str) else bus
    if isinstance(figures, str):
        return Status(False, [Check("postgres", False, figures), *bus], None)
    checks = [Check("postgres", True, "answers"), *bus, *_check_figures(figures)]
    return Status(all(check.ok for check in checks), checks, figures)


async def _result_or_error(work: Coroutine[Any, Any, T]) -> T | str:
    # asyncio.timeout would wait for a frozen server to acknowledge the cancellation.
    task = asyncio.create_task(work)
    if not (await asyncio.wait([task], timeout=CHECK_TIMEOUT_S))[0]:
        task.cancel()
        return f"No answer in {CHECK_TIMEOUT_S} s."
    try:
        return task.result()
    except (Fault, StoreFailed, NatsError) as failure:
        return str(failure)


async def _read_store(settings: Settings) -> Figures:
    async with open_database(settings, connect_s=CONNECT_TIMEOUT_S) as database:
        return await read_figures(database, system_clock())


def _check_figures(now: Figures) -> list[Check]:
    owned = f"{PARTITIONS - now.unowned_partitions} of {PARTITIONS} owned"
    workers = f"{now.table_workers:,} worker{'' if now.table_workers == 1 else 's'}"
    lag = f"{now.relay_lag_events:,} events behind, the oldest by {now.relay_lag_ms / 1000:.1f} s"
    overdue = f"{now.overdue_ms / 1000:.1f} s overdue at table {now.overdue_table}"
    overdue = overdue if now.overdue_table else "none overdue"
    seed = "today's is made" if now.has_todays_seed else "today has none"
    tables = f"{now.live_tables:,} live, {now.stuck_tables:,} stuck"
    if now.stuck_tables:
        tables += ": see `tenk admin list --stuck`"
    return [
        Check("partitions", not now.unowned_partitions, f"{owned}, by {workers}"),
        Check("relay", now.relay_lag_ms < STUCK_MS, lag if now.relay_lag_events else "up to date"),
        Check("deadlines", now.overdue_ms < STUCK_MS, overdue),
        Check("seed", now.has_todays_seed, seed),
        Check("tables", not now.stuck_tables, tables),
    ]


async def _check_bus(settings: Settings) -> list[Check]:
    async with connect(settings, "status", connect_s=CONNECT_TIMEOUT_S) as nats:
        heartbeats = await nats.subscribe(subjects.GATEWAY_HEARTBEAT)
        counting = (_count_ready(nats, name) for name in ("tables", "bots", "scheduler"))
        tables, bots, schedulers = await asyncio.gather(*counting)
        streams = await _check_streams(nats)
        heard = await _count_messages(heartbeats) > 0
    return [
        streams,
        Check("gateways", heard, "heard from" if heard else "none is heard, so no turn times out"),
        Check("table_workers", tables > 0, f"{tables} answering"),
        Check("bot_workers", bots > 0, f"{bots} answering"),
        Check("schedulers", schedulers > 0, f"{schedulers} answering"),
    ]


async def _check_streams(nats: Client) -> Check:
    for name in (EVENTS, SEALED_EVENTS, DAILY_NEWS):
        try:
            info = await nats.jetstream(timeout=CONNECT_TIMEOUT_S).stream_info(name)
        except NotFoundError:
            return Check("nats", False, f"The stream {name} is missing. Run `tenk migrate`.")
        except NatsError as error:
            return Check("nats", False, f"JetStream does not answer for {name}: {error}")
        peers = (info.cluster and info.cluster.replicas) or []
        if lost := [str(peer.name) for peer in peers if peer.offline or not peer.current]:
            return Check("nats", False, f"The replica of {name} on {', '.join(lost)} is behind.")
    return Check("nats", True, "answers, and has its streams")


async def _count_ready(nats: Client, service: str) -> int:
    """How many copies of a service say that they are ready."""
    answers = await nats.subscribe(nats.new_inbox())
    await nats.publish(subjects.ping(service), reply=answers.subject)
    await asyncio.sleep(LISTEN_S)
    return await _count_messages(answers)


async def _count_messages(subscription: Subscription) -> int:
    """Subscription probes and NATS's "no responders" are empty, and are not counted."""
    messages = [await subscription.next_msg() for _ in range(subscription.pending_msgs)]
    return sum(bool(message.data) for message in messages)
