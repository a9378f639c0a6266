"""Two people and two bots, over WebSockets, with a timeout and a restart."""

import asyncio
import signal
from contextlib import AsyncExitStack

import nats
import pytest

from tests.support.logs import assert_finished_and_fair, of_type
from tests.support.players import sensible_move
from tests.support.readers import stream_consumer


class Room:
    """Two people's sockets, and every event that each was ever sent."""

    def __init__(self, api, table, guests):
        self.api, self.table, self.guests = api, table, guests
        self.seen = [[] for _ in guests]

    async def __aenter__(self):
        self._open = AsyncExitStack()
        self.sockets = []
        for guest, seen in zip(self.guests, self.seen, strict=True):
            opening = self.api.socket(self.table, token=guest.token, after=len(seen))
            socket = await self._open.enter_async_context(opening)
            socket.events = seen
            await socket.receive()
            self.sockets.append(socket)
        return self

    async def __aexit__(self, *_):
        await self._open.aclose()

    def mover(self, view):
        return {0: self.sockets[0], 3: self.sockets[1]}.get(view["turn"] and view["turn"]["seat"])

    async def next_decision(self, after_seq=0):
        """The view once a person is to move or the game is over, as both have seen it."""
        after_seq = max(after_seq, *(socket.view["seq"] for socket in self.sockets))
        for socket in self.sockets:
            await socket.receive_until(
                lambda view: view["seq"] >= after_seq and (self.mover(view) or view["winners"])
            )
        return self.sockets[0].view

    async def play_until(self, condition):
        while not condition(view := await self.next_decision()):
            assert (await self.mover(view).ask(**sensible_move(view)))["type"] == "update"
        return view


async def play_with_a_timeout_and_a_restart(api, *, rules, sit_out_a_turn, restart):
    ana, bo = await api.guest("Ana"), await api.guest("Bo")
    table = (await ana.open(bots=["easy", "medium"], rules=rules))["id"]
    room = Room(api, table, [ana, bo])
    async with room:
        await room.sockets[1].ask(type="join")
        await room.sockets[0].ask(type="start")
        for socket, entropy in zip(room.sockets, ("aa", "bb"), strict=True):
            await socket.ask(type="ready", entropy=entropy)
        idle = await room.play_until(lambda view: view["turn"]["dice"])
        await sit_out_a_turn()
        await room.next_decision(idle["seq"] + 1)
        before = await room.play_until(lambda view: view["turn"]["at_stake"])
    await restart()
    async with room:
        assert {**room.sockets[0].view, "now": None} == {**before, "now": None}
        await room.play_until(lambda view: view["winners"])

    log = await api.log(table)
    assert room.seen == [log, log]
    assert_finished_and_fair(log)
    assert [event["seq"] for event in of_type(log, "timed_out")] == [idle["seq"] + 1]
    assert {event["by"] for event in of_type(log, "rolled")} == {"person", "bot"}
    return log


async def test_with_the_default_rules(api, stack):
    async def restart():
        await stack.stop()
        stack.skip(3600)
        await stack.start()

    log = await play_with_a_timeout_and_a_restart(
        api, rules={}, sit_out_a_turn=lambda: stack.serve_for(60), restart=restart
    )
    await (await stream_consumer(stack.nats)).has(log)


@pytest.mark.local_programs
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill -9"])
@pytest.mark.slow
async def test_on_real_processes_and_the_real_clock(up_api, up, how):
    async def restart():
        await up.stop(how)
        await up.start()

    log = await play_with_a_timeout_and_a_restart(
        up_api, rules={"turn_seconds": 5}, sit_out_a_turn=lambda: asyncio.sleep(0), restart=restart
    )
    async with await nats.connect(up.settings["TENK_NATS_URL"]) as bus:
        await (await stream_consumer(bus)).has(log)
