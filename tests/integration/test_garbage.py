import asyncio
import gc
import sys
import weakref

import pytest
from websockets.server import ServerProtocol

from tenthousand.runtime import garbage
from tenthousand.runtime.tasks import background
from tenthousand_gateway.conversation import Conversation
from tenthousand_gateway.follower import Follower
from tests.support.waiting import until


@pytest.fixture
def no_collector():
    thresholds = gc.get_threshold()
    gc.disable()
    yield
    gc.set_threshold(*thresholds)
    gc.enable()


@pytest.mark.parametrize("ending", ["closed", "cut"])
async def test_a_socket_that_ends_is_freed_without_a_collection(api, no_collector, ending):
    table = await api.game()
    kinds = (Conversation, Follower, ServerProtocol)
    gc.collect()
    async with api.socket(table.id, token=table.guests[0].token) as socket:
        await socket.ask(type="join")
        parts = [weakref.ref(each) for each in gc.get_objects() if type(each) in kinds]
        if ending == "cut":
            socket.connection.transport.abort()
    assert len(parts) >= len(kinds)
    await until(lambda: not any(part() for part in parts))


class Cycle:
    def __init__(self):
        self.itself = self


async def test_an_old_cycle_is_collected_once_memory_has_grown(no_collector, monkeypatch):
    monkeypatch.setattr(garbage, "BUSY_S", 0)
    monkeypatch.setattr(garbage, "IDLE_S", 0)
    blocks = [1_000]
    monkeypatch.setattr(sys, "getallocatedblocks", lambda: blocks[0])
    old = Cycle()
    gc.collect()
    old, young = weakref.ref(old), weakref.ref(Cycle())
    async with background(garbage.keep_collecting()):
        for _ in range(3 * garbage.STEPS_A_CHECK):
            await asyncio.sleep(0)
        assert young() is None
        assert old() is not None
        blocks[0] = 2_000
        await until(lambda: old() is None)
