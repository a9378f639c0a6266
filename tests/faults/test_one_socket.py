"""One socket follows 200 busy tables, while its gateway restarts and a table worker dies."""

import json
import time
from collections import defaultdict
from contextlib import AsyncExitStack

import pytest

from tenthousand import client as tenk
from tenthousand.bus.owners import PARTITIONS, partition_of
from tenthousand.client.websocket import Socket
from tenthousand.runtime.tasks import background, every
from tests.faults.cluster import RECOVERY_S, running_cluster
from tests.support.waiting import until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.long,
    pytest.mark.local_programs,
    pytest.mark.timeout(900),
]

TABLES = 200
MOVE_EVERY_S = 0.5
BUSY_EVENTS = 6  # a table counts as moving once it has made this many more events


class Player:
    """A guest at every table. They never bank, so no game ends."""

    def __init__(self, client):
        self.guest, self.socket = client.guest.id, tenk.ManyTables(client)
        self.views, self.problems = {}, []

    async def listen(self):
        async with self.socket:
            async for item in self.socket.news():
                match item:
                    case tenk.TableNews(table, tenk.Update(table=view) | tenk.Answered(view)):
                        self.views[table] = view
                    case tenk.TableNews(_, tenk.Problem() | tenk.Dropped()):
                        self.problems.append(item)

    async def move(self):
        for table, view in self.views.items():
            turn = view.turn
            if turn and view.seat(turn.seat).guest == self.guest and not self.socket.waiting(table):
                keep = turn.keeps[0].dice if turn.keeps else ()
                await self.socket.send(table, tenk.Roll(turn.decision, keep))


class Watcher:
    def __init__(self, client):
        self.socket = tenk.ManyTables(client)
        self.lines = defaultdict(list)  # by table
        self.connections = 0

    async def listen(self):
        async with self.socket:
            async for item in self.socket.news():
                match item:
                    case tenk.TableNews(table, tenk.Update(lines)):
                        self.lines[table] += lines
                    case tenk.Connected():
                        self.connections += 1

    async def reaches(self, seqs, *, plus=0):
        await until(
            lambda: all(len(self.lines[table]) >= seq + plus for table, seq in seqs.items()),
            RECOVERY_S,
        )


def record_frames(monkeypatch):
    """The frames of each socket that said hello with no token, both ways, in order."""
    sockets, send, recv = {}, Socket.send, Socket.recv

    async def recording_send(self, frame):
        if json.loads(frame) == {"type": "hello", "token": None}:
            sockets[self] = []
        sockets.get(self, []).append(frame)
        await send(self, frame)

    async def recording_recv(self):
        sockets.get(self, []).append(frame := await recv(self))
        return frame

    monkeypatch.setattr(Socket, "send", recording_send)
    monkeypatch.setattr(Socket, "recv", recording_recv)
    return sockets


def events_sent(frames, logs):
    """Check that each update goes on exactly from its table's `follow`, or its previous update."""
    places, count = {}, 0
    for frame in map(json.loads, frames):
        table = frame.get("table_id")
        if frame["type"] == "follow":
            places[table] = frame["after"]
        elif frame["type"] == "refused":
            places.pop(table, None)
        elif frame["type"] == "update":
            after, seq = places[table], frame["table"]["seq"]
            assert seq >= after
            assert frame["events"] == [json.loads(line) for line in logs[table][after:seq]]
            places[table], count = seq, count + len(frame["events"])
    return count


async def test_one_socket_sees_no_gap_at_200_busy_tables(tmp_path, monkeypatch):
    sockets = record_frames(monkeypatch)
    async with running_cluster(tmp_path, nodes=1) as cluster, AsyncExitStack() as stack:
        # The players use the other gateway, so the tables move while the watcher's is down.
        gateway, (watched_url, played_url) = cluster.of("gateway")[0], cluster.gateways
        anyone, ana, bo = [
            await stack.enter_async_context(tenk.Client(url))
            for url in (watched_url, played_url, played_url)
        ]
        await ana.become_guest("Ana"), await bo.become_guest("Bo")
        watcher, players = Watcher(anyone), [Player(ana), Player(bo)]
        tables = []
        for _ in range(TABLES):
            tables.append(table := (await ana.open_table("classic", rules={"turn_seconds": 0})).id)
            await bo.send(table, tenk.Join())
            await ana.send(table, tenk.Start())
            for client in (ana, bo):
                await client.send(table, tenk.Ready())
            await watcher.socket.follow(table)
            for player in players:
                await player.socket.follow(table, after=None)

        async def stored_seqs():
            query = "SELECT table_id, max(seq) FROM events GROUP BY table_id"
            return dict(map(tuple, await cluster.fetch(query)))

        async def all_seen_to_move():
            await watcher.reaches(await stored_seqs(), plus=BUSY_EVENTS)

        async def missed_by_table():
            missed = [seq - len(watcher.lines[t]) for t, seq in (await stored_seqs()).items()]
            return min(missed) >= BUSY_EVENTS and missed

        async def fair_share_of(worker):
            partitions = await cluster.partitions_of(worker)
            return len(partitions) >= PARTITIONS // 2 and partitions

        figures = {}
        await stack.enter_async_context(background(*(e.listen() for e in (watcher, *players))))
        async with background(*(every(MOVE_EVERY_S, player.move) for player in players)):
            await all_seen_to_move()
            for end in (gateway.stop, gateway.kill):
                connections = watcher.connections
                await end()
                missed = await until(missed_by_table, RECOVERY_S)
                figures[f"events_missed_after_{end.__name__}"] = sum(missed)
                gateway.start()
                await all_seen_to_move()
                assert watcher.connections > connections

            dead, survivor = cluster.of("tables")
            partitions = await until(lambda: fair_share_of(dead), RECOVERY_S)
            figures["tables_taken_over"] = sum(partition_of(t) in partitions for t in tables)
            assert figures["tables_taken_over"] >= TABLES / 4
            killed_s, connections = time.monotonic(), watcher.connections
            await dead.kill()
            await all_seen_to_move()
            figures["s_until_all_moved_again"] = round(time.monotonic() - killed_s, 1)
            figures["reconnections_in_takeover"] = watcher.connections - connections
            assert partitions <= await cluster.partitions_of(survivor)

        await until(
            lambda: not any(player.socket.waiting(t) for player in players for t in tables),
            RECOVERY_S,
        )
        await watcher.reaches(await stored_seqs())
        logs = {table: (await ana.export(table)).splitlines() for table in tables}
        assert cluster.unplanned_exits == []

    assert [player.problems for player in players] == [[], []]
    assert watcher.lines == logs
    figures["events"] = sum(map(len, logs.values()))
    assert sum(events_sent(frames, logs) for frames in sockets.values()) == figures["events"]
    print(figures)
