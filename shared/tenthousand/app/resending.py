"""Publish stored events and daily news to JetStream again, after a stream has lost them.

The relay may be running. A reader accepts only each table's next `seq`, so it drops whatever the
relay publishes beyond a gap. Resending therefore goes on until a partition has nothing left, even
of what was committed meanwhile. Any later event then reaches the stream after all that was resent.

A packed table is sent apart from its partition, with any rematch that follows its pack. A game may
be packed before its rows have been read, so the packs are gone through once more at the end.
"""

import asyncio
import time
from collections.abc import Container, Iterable, Mapping
from itertools import dropwhile
from typing import NamedTuple

import msgspec
from nats.aio.client import Client
from nats.errors import Error as NatsError

from tenthousand.app.game_search import FILTERS
from tenthousand.app.migration import stream_failure
from tenthousand.bus import subjects
from tenthousand.bus.owners import PARTITIONS
from tenthousand.bus.publishing import publish
from tenthousand.bus.streams import ensure_streams
from tenthousand.game.daily_news import DayOpened, DayRevealed
from tenthousand.game.days import opens_ms, reveal_ms
from tenthousand.game.times import to_ms, to_text
from tenthousand.rules.dice import commitment
from tenthousand.runtime.fault import Fault
from tenthousand.store import days, outbox, packs
from tenthousand.store.database import Database
from tenthousand.store.events import read_lines
from tenthousand.store.outbox import OutboxEvent

EVENTS_PER_PARTITION = 64  # in one round
PACKED_EVENTS_PER_ROUND = 1_024
# A partition's events are in order of time, but for the differences between its owners' clocks.
MAX_CLOCK_SKEW_MS = 60_000
GIVE_UP_S = 20  # longer than a cluster takes to elect a leader
RETRY_S = 0.25
_POSITION_BITS = 48


class Resent(NamedTuple):
    events: int
    daily_news: int


def read_since(text: str, now_ms: int) -> int:
    since_ms = FILTERS["since"].parse(text.strip())
    if not isinstance(since_ms, int):
        raise Fault(f"--since must be {FILTERS['since'].must_be}.")
    if since_ms > now_ms:
        now = to_text(now_ms)
        raise Fault(f"--since is in the future: it is now {now}. A time with no zone is in UTC.")
    return since_ms


async def resend(database: Database, nats: Client, since_ms: int, replicas: int | None) -> Resent:
    try:
        await ensure_streams(nats.jetstream(), replicas)
    except NatsError as error:
        raise Fault(stream_failure(error)) from None
    try:
        events = await _resend_events(database, nats, since_ms)
        return Resent(events, await _resend_daily_news(database, nats, since_ms))
    except NatsError as error:
        raise _not_stored(str(error)) from None


async def _resend_events(database: Database, nats: Client, since_ms: int) -> int:
    sent: dict[str, int] = {}  # the last `seq` that has been sent of each packed table
    count = await _resend_packed(database, nats, since_ms, sent)
    count += await _resend_rows(database, nats, since_ms, except_tables=sent)
    return count + await _resend_packed(database, nats, since_ms, sent)


async def _resend_packed(
    database: Database, nats: Client, since_ms: int, sent: dict[str, int]
) -> int:
    count = 0
    async for table in packs.packed_tables(database, since_ms=since_ms):
        while lines := await read_lines(database, table, first=sent.get(table, 0) + 1):
            log = (OutboxEvent(0, table, msgspec.json.decode(line)["type"], line) for line in lines)
            wanted = list(log) if table in sent else _from_time(log, since_ms)
            sent[table] = sent.get(table, 0) + len(lines)
            for start in range(0, len(wanted), PACKED_EVENTS_PER_ROUND):
                await _publish_some(nats, {0: wanted[start : start + PACKED_EVENTS_PER_ROUND]})
            count += len(wanted)
    return count


async def _resend_rows(
    database: Database, nats: Client, since_ms: int, *, except_tables: Container[str]
) -> int:
    cursors = await _positions_before(database, since_ms - MAX_CLOCK_SKEW_MS)
    begun: set[int] = set()
    count = 0
    while read := await outbox.read_after(database, cursors, limit_each=EVENTS_PER_PARTITION):
        # Only a partition's first events are left out, or a slow clock would leave a gap in a log.
        in_time = {
            partition: events if partition in begun else _from_time(events, since_ms)
            for partition, events in read.items()
        }
        wanted = {
            partition: [event for event in events if event.table not in except_tables]
            for partition, events in in_time.items()
        }
        stored = await _publish_some(nats, wanted)
        begun.update(partition for partition in stored if in_time[partition])
        count += sum(len(wanted[partition]) for partition in stored)
        cursors = {
            partition: events[-1].position if partition in stored else cursors[partition]
            for partition, events in read.items()
        }
    return count


async def _publish_some(nats: Client, events: Mapping[int, list[OutboxEvent]]) -> set[int]:
    """Publish until JetStream has stored at least one of the lists. Returns their keys."""
    give_up_s = time.monotonic() + GIVE_UP_S
    while not (stored := await publish(nats, events)):
        if time.monotonic() > give_up_s:
            raise _not_stored(f"it acknowledged nothing for {GIVE_UP_S} s")
        await asyncio.sleep(RETRY_S)
    return stored


def _from_time(events: Iterable[OutboxEvent], since_ms: int) -> list[OutboxEvent]:
    return list(dropwhile(lambda event: _at_ms(event) < since_ms, events))


async def _positions_before(database: Database, time_ms: int) -> dict[int, int]:
    """Each partition's last position before a time. No index has the times, so this bisects."""
    found = dict.fromkeys(range(PARTITIONS), 0)
    for bit in reversed(range(_POSITION_BITS)):
        probes = {partition: position + 2**bit - 1 for partition, position in found.items()}
        following = await outbox.read_after(database, probes, limit_each=1)
        for partition, (event,) in following.items():
            if _at_ms(event) < time_ms:
                found[partition] = event.position
    return found


def _at_ms(event: OutboxEvent) -> int:
    return to_ms(msgspec.json.decode(event.line)["at"])


async def _resend_daily_news(database: Database, nats: Client, since_ms: int) -> int:
    """Only what the scheduler has announced is sent, so no seed is revealed early."""
    announced = sorted(
        (due_ms, day, subject)
        for day, made in (await days.announcements_made(database, fewer_than=3)).items()
        for due_ms, subject in [
            (opens_ms(day), subjects.DAY_OPENED),
            (reveal_ms(day), subjects.DAY_REVEALED),
        ][:made]
        if due_ms >= since_ms
    )
    for _, day, subject in announced:
        seed = await days.read_day_seed(database, day)
        assert seed is not None
        news = (
            DayOpened(day, commitment(seed))
            if subject == subjects.DAY_OPENED
            else DayRevealed(day, commitment(seed), seed.hex())
        )
        await nats.jetstream().publish(subject, msgspec.json.encode(news))
    return len(announced)


def _not_stored(cause: str) -> Fault:
    return Fault(
        f"JetStream did not store everything: {cause}. See `tenk status`, and repeat this."
    )
