"""The faults, in a seeded order, and a record of what they did."""

import asyncio
import random
import signal
import time
from collections import Counter, defaultdict
from typing import NamedTuple

from tenthousand.bus.owners import partition_of
from tenthousand.runtime.clock import system_clock
from tenthousand.store.leases import LEASE_S
from tenthousand_tables.ownership.lease_holder import RENEW_S
from tests.faults import unwritable
from tests.faults.crowd import TURN_S
from tests.faults.stream import read_stream
from tests.support.waiting import until

PAST_THE_LEASE_S = LEASE_S + 2
KINDS = ("gateway", "tables", "bots", "scheduler", "nats", "postgres")
# Without any one of these, nobody can play.
VITAL = ("gateway", "tables", "nats", "postgres")

FULL_DISK = ("full_disk", "postgres", False)
READ_ONLY = ("read_only", "postgres", False)
# These faults always come alone, so that nothing else can be why the service refuses.
UNWRITABLE = (FULL_DISK, READ_ONLY)

# What is done, to which kind of process, and whether to all of them.
EVERY_FAULT = [
    *((action, kind, False) for action in ("kill", "freeze") for kind in KINDS),
    *(("stop", kind, False) for kind in ("gateway", "tables")),
    *(("roll", kind, True) for kind in ("gateway", "tables")),
    *(("kill", kind, True) for kind in ("gateway", "tables", "nats")),
    ("cut_before_commit", "tables", False),
    ("cut_after_commit", "tables", False),
    ("wipe", "nats", False),
    ("wipe", "nats", True),
    *UNWRITABLE,
]


# These faults, when they come alone, measure how soon tables play again.
TIMED = (("kill", "tables", False), ("stop", "tables", False))


class Outage(NamedTuple):
    """The service was certainly away for this long, and perhaps longer."""

    from_ms: int
    to_ms: int
    partitions: set | None = None  # or all of them


def rounds(seed, faults, choices=EVERY_FAULT):
    """Each fault comes once before any comes again. Up to three kinds are hit together."""
    chance, deck, planned = random.Random(seed), [], []
    while faults > 0:
        deck = deck or chance.sample(choices, len(choices))
        together, size = {}, 1 if deck[0] in TIMED + UNWRITABLE else chance.choice((2, 3, 3))
        for fault in deck[: min(faults, size)]:
            if fault[1] not in together and (size == 1 or fault not in UNWRITABLE):
                together[fault[1]] = fault
                deck.remove(fault)
        planned.append(list(together.values()))
        faults -= len(together)
    return planned


class Schedule:
    def __init__(self, cluster, crowd, seed):
        self._cluster, self._crowd, self._chance = cluster, crowd, random.Random(seed)
        self.done, self.outages = Counter(), []
        self.recoveries_s, self.untrue_answers = defaultdict(list), []
        # What JetStream held before each wipe, and the events that a wipe may have destroyed.
        self.streamed, self.wiped = [], []

    async def inflict(self, faults):
        cluster = self._cluster
        alone = sum(kind in VITAL for _, kind, _ in faults) == 1
        victims = {
            kind: cluster.of(kind) if every else [self._chance.choice(cluster.of(kind))]
            for _, kind, every in faults
        }
        owned = await cluster.partitions_of(victims["tables"][0]) if "tables" in victims else set()
        # One server's wipe can destroy events too, if another is behind and wins the election.
        wipes = any(action == "wipe" for action, _, _ in faults)
        relayed = await self._read_before_wiping() if wipes else None
        await asyncio.gather(
            *(self._one(action, victims[kind], owned, alone) for action, kind, _ in faults)
        )
        if relayed is not None:
            self.wiped.append((relayed, self._wiped_at_ms))
        await cluster.settle()
        self.done.update(f"{act} {'every ' * every}{kind}" for act, kind, every in faults)
        # Wait out the grace after an outage, so that the next round cannot hide an early timeout.
        ended_ms = max((outage.to_ms for outage in self.outages), default=0)
        await asyncio.sleep(max(1.5, (ended_ms - system_clock()) / 1000 + TURN_S + 1))

    async def _one(self, action, victims, owned, alone):
        if action.startswith("cut"):
            await self._cut(action.removesuffix("_commit"))
            return
        if action in unwritable.FAULTS:
            await self._stop_writes(action)
            return
        if action == "roll":
            for victim in victims:
                await victim.stop()
                victim.start()
                await self._cluster.settle()
            return
        kind, down_s = victims[0].kind, self._chance.choice((0.5, 2, PAST_THE_LEASE_S))
        began_s = time.monotonic()
        if action == "freeze":
            victims[0].signal(signal.SIGSTOP)
            down_s = PAST_THE_LEASE_S
        else:
            await asyncio.gather(*(v.stop() if action == "stop" else v.kill() for v in victims))
        from_ms, total = system_clock(), victims == self._cluster.of(kind)
        if action == "wipe":
            self._wiped_at_ms = from_ms
            for victim in victims:
                victim.wipe()
        if total and kind in VITAL:
            down_s = PAST_THE_LEASE_S if kind != "postgres" else down_s
        elif kind == "tables" and alone and action != "freeze":
            await self._plays_again(owned)
            self.recoveries_s[action].append(time.monotonic() - began_s)
            down_s = 0
        await asyncio.sleep(down_s)
        if (kind == "gateway" or (total and kind in VITAL)) and down_s > LEASE_S:
            self.outages.append(Outage(from_ms, system_clock()))
        elif kind == "tables" and action != "stop":
            # Nobody else can have its tables until its lease, last renewed a moment ago, runs out.
            self.outages.append(Outage(from_ms, from_ms + 1000 * (LEASE_S - 2 * RENEW_S), owned))
        for victim in victims:
            victim.signal(signal.SIGCONT) if action == "freeze" else victim.start()

    async def _stop_writes(self, action):
        async with unwritable.FAULTS[action](self._cluster):
            wrong = await unwritable.await_refusals(self._crowd)
            from_ms = system_clock()
            wrong += await unwritable.watch_readiness(self._crowd, PAST_THE_LEASE_S)
            self.outages.append(Outage(from_ms, system_clock()))
        self.untrue_answers += (f"{action}: {each}" for each in wrong)

    async def _cut(self, when):
        """Only the statement that commits holds an event's JSON on its way to Postgres."""
        link = self._cluster.link
        setattr(link, when, b'"hash":"')
        await until(lambda: getattr(link, when) is None, 90)

    async def _plays_again(self, partitions):
        """Opening a table again changes nothing, but only its owner can answer."""
        games = {partition_of(game.id): game for game in self._crowd.games}
        orphans = [games[partition] for partition in partitions & games.keys()]
        await asyncio.gather(*(self._crowd.post("tables", g.request, g.host) for g in orphans))

    async def _read_before_wiping(self):
        """Read the stream twice, since more events arrive during the long first reading."""
        most = await read_stream(self._cluster)
        cursors = await self._cluster.fetch("SELECT partition, position FROM relay_cursors")
        rest = await read_stream(self._cluster, max(most, default=0))
        self.streamed += (most | rest).values()
        return dict(map(tuple, cursors))
