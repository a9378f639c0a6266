"""Read events from NATS as a front end would."""

import json

from tests.support.waiting import until


class Reader:
    """`logs` has each table's events in order, and `messages` has duplicates too."""

    def __init__(self):
        self.messages = []
        self.logs = {}

    async def hear(self, message):
        event = json.loads(message.data)
        assert message.subject == f"tenk.events.{event['table']}.{event['type']}"
        self.messages.append(event)
        log = self.logs.setdefault(event["table"], [])
        if event["seq"] == len(log) + 1:
            log.append(event)

    async def has(self, log):
        await until(lambda: len(self.logs.get(log[0]["table"], ())) >= len(log))
        assert self.logs[log[0]["table"]][: len(log)] == log


async def plain_subscriber(nats):
    reader = Reader()
    await nats.subscribe("tenk.events.>", cb=reader.hear)
    await nats.flush()
    return reader


async def stream_consumer(nats):
    reader = Reader()
    await nats.jetstream().subscribe("tenk.events.>", stream="TENK_EVENTS", cb=reader.hear)
    return reader
