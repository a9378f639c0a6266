"""Count the farkles at all tables: those that the stream has kept, then each as it happens."""

import asyncio
import json
import os
import sys
from contextlib import suppress
from urllib.parse import urlsplit

import nats


async def main(servers: list[str]) -> None:
    # A reader hears answers only under its own inbox prefix.
    inbox = f"_INBOX_{urlsplit(servers[0]).username}"
    async with await nats.connect(servers, inbox_prefix=inbox) as bus:
        farkles = await bus.jetstream().subscribe(
            "tenk.events.*.farkled", stream="TENK_EVENTS", ordered_consumer=True
        )
        print("Counting farkles. Ctrl-C stops it.", file=sys.stderr)
        counted, tables, lost = set(), set(), 0
        async for message in farkles.messages:
            event = json.loads(message.data)
            # Delivery is at least once, and no two events have the same hash.
            if event["hash"] not in counted:
                counted.add(event["hash"])
                tables.add(event["table"])
                lost += event["lost"]
                print(f"farkles: {len(counted)}, tables: {len(tables)}, lost: {lost}", flush=True)


if not (url := os.environ.get("TENK_NATS_URL")):
    sys.exit("Set TENK_NATS_URL to what `tenk admin reader add NAME` prints.")
with suppress(KeyboardInterrupt):
    asyncio.run(main(url.split(",")))
