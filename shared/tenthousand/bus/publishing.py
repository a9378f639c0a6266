"""Publish events to JetStream, and learn which it has stored.

nats-py's `publish_async` makes a subject and a future for each event. Counting the
acknowledgements of each partition gives the same information for a third of the work.
"""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Protocol

import msgspec
from nats.aio.client import Client
from nats.aio.msg import Msg

from tenthousand.bus import subjects
from tenthousand.runtime.tasks import wait

ACK_TIMEOUT_S = 2


class StoredEvent(Protocol):
    @property
    def table(self) -> str: ...
    @property
    def type(self) -> str: ...
    @property
    def line(self) -> bytes: ...


class _Ack(msgspec.Struct):
    stream: str = ""
    seq: int = 0
    error: object = None


_ack = msgspec.json.Decoder(_Ack)


async def publish(nats: Client, events: Mapping[int, Sequence[StoredEvent]]) -> set[int]:
    """Give the partitions whose events were all stored. An event sent twice is stored twice."""
    inbox = nats.new_inbox()  # a new one, so that a late acknowledgement counts for nothing
    stored: Counter[str] = Counter()
    unanswered, answered = sum(map(len, events.values())), asyncio.Event()

    async def on_ack(message: Msg) -> None:
        nonlocal unanswered
        if (is_stored := _read_ack(message)) is None:
            return
        stored[message.subject] += is_stored
        unanswered -= 1
        if not unanswered:
            answered.set()

    subscription = await nats.subscribe(f"{inbox}.*", cb=on_ack)
    try:
        for number, outgoing in events.items():
            reply = f"{inbox}.{number}"
            for event in outgoing:
                await nats.publish(subjects.event(event.table, event.type), event.line, reply)
        if unanswered:
            await wait(answered, ACK_TIMEOUT_S)
    finally:
        if not nats.is_closed:
            await subscription.unsubscribe()
    return {number for number, sent in events.items() if stored[f"{inbox}.{number}"] == len(sent)}


def _read_ack(message: Msg) -> bool | None:
    """Whether the event was stored, or None if the reply came from an ordinary subscriber."""
    if not message.data:
        return False if message.headers and "Status" in message.headers else None
    try:
        ack = _ack.decode(message.data)
    except msgspec.DecodeError:
        return None
    if ack.error is not None:
        return False
    return True if ack.stream and ack.seq else None
