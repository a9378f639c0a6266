"""What `tenk status` looks at, and when each thing counts as wrong."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from msgspec import Struct
from nats.aio.client import Client
from nats.aio.subscription import Subscription
from nats.errors import Error as NatsError
from nats.js.errors import NotFoundError

from tenthousand.bus import subjects
from tenthousand.bus.connection import connect
from tenthousand.bus.streams import DAILY_NEWS, EVENTS, SEALED_EVENTS
from tenthousand.runtime.clock import system_clock
from tenthousand.runtime.fault import Fault
from tenthousand.runtime.settings import Settings
from tenthousand.store.condition import STUCK_MS, Condition, read_condition
from tenthousand.store.database import StoreFailed, open_database
from tenthousand_cli.output import counted

T = TypeVar("T")

CONNECT_S = 2
ANSWERS_S = 1.2  # over two of a gateway's pulses
PATIENCE_S = 8


class Check(Struct, frozen=True):
    name: str
    ok: bool
    detail: str


class Status(Struct, frozen=True):
    healthy: bool
    checks: list[Check]
    figures: Condition | None


async def read_status(settings: Settings) -> Status:
    store, bus = await asyncio.gather(
        _or_why_not(_read_store(settings)), _or_why_not(_check_bus(settings))
    )
    checks = [
        Check(
            "postgres", not isinstance(store, str), store if isinstance(store, str) else "answers"
        )
    ]
    checks += [Check("nats", False, bus)] if isinstance(bus, str) else bus
    figures = None if isinstance(store, str) else store
    checks += _judge(figures) if figures else []
    return Status(all(check.ok for check in checks), checks, figures)


async def _or_why_not(work: Coroutine[Any, Any, T]) -> T | str:
    # Not `timeout`, which would wait for a frozen server to acknowledge the cancelling.
    task = asyncio.create_task(work)
    if not (await asyncio.wait([task], timeout=PATIENCE_S))[0]:
        task.cancel()
        return f"No answer in {PATIENCE_S} s."
    try:
        return task.result()
    except (Fault, StoreFailed, NatsError) as failure:
        return str(failure)


async def _read_store(settings: Settings) -> Condition:
    async with open_database(settings, connect_s=CONNECT_S) as database:
        return await read_condition(database, system_clock())


def _judge(now: Condition) -> list[Check]:
    owned = f"{subjects.PARTITIONS - now.unowned_partitions} of {subjects.PARTITIONS} owned"
    lag = f"{now.relay_lag_events:,} events behind, the oldest by {now.relay_lag_ms / 1000:.1f} s"
    overdue = f"{now.overdue_ms / 1000:.1f} s overdue at table {now.overdue_table}"
    stuck = f"{now.stuck_tables:,} stuck" + ": see `tenk admin list --stuck`" * bool(
        now.stuck_tables
    )
    return [
        Check(
            "partitions",
            not now.unowned_partitions,
            f"{owned}, by {counted(now.table_workers, 'worker')}",
        ),
        Check("relay", now.relay_lag_ms < STUCK_MS, lag if now.relay_lag_events else "up to date"),
        Check(
            "deadlines", now.overdue_ms < STUCK_MS, overdue if now.overdue_table else "none overdue"
        ),
        Check(
            "seed",
            now.has_todays_seed,
            "today's is made" if now.has_todays_seed else "today has none",
        ),
        Check("tables", not now.stuck_tables, f"{now.live_tables:,} live, {stuck}"),
    ]


async def _check_bus(settings: Settings) -> list[Check]:
    async with connect(settings, "status", connect_s=CONNECT_S) as nats:
        pulses = await nats.subscribe(subjects.GATEWAY_HEARTBEAT)
        counting = (_count(nats, name) for name in ("tables", "bots", "scheduler"))
        tables, bots, schedulers = await asyncio.gather(*counting)
        streams = await _check_streams(nats)
        heard = await _plain_messages(pulses) > 0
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
            info = await nats.jetstream(timeout=CONNECT_S).stream_info(name)
        except NotFoundError:
            return Check("nats", False, f"The stream {name} is missing. Run `tenk migrate`.")
        except NatsError as error:
            return Check("nats", False, f"JetStream does not answer for {name}: {error}")
        peers = (info.cluster and info.cluster.replicas) or []
        if lost := [str(peer.name) for peer in peers if peer.offline or not peer.current]:
            return Check("nats", False, f"The replica of {name} on {', '.join(lost)} is behind.")
    return Check("nats", True, "answers, and has its streams")


async def _count(nats: Client, service: str) -> int:
    """How many copies say that they are ready."""
    answers = await nats.subscribe(nats.new_inbox())
    await nats.publish(subjects.ping(service), reply=answers.subject)
    await asyncio.sleep(ANSWERS_S)
    return await _plain_messages(answers)


async def _plain_messages(subscription: Subscription) -> int:
    """A probe has a header, and so has the server's "no responders"."""
    messages = [await subscription.next_msg() for _ in range(subscription.pending_msgs)]
    return sum(not message.headers for message in messages)
