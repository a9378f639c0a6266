import asyncio
import gc
import sys
import weakref

import pytest
from websockets.server import ServerProtocol

from tenthousand.runtime import garbage
from tenthousand.runtime.tasks import background
from tenthousand_gateway.live.follower import Follower
from tenthousand_gateway.live.socket_session import Conversation
from tests.support.waiting import until


@pytest.fixture
def no_collector():
    thresholds = gc.get_threshold()
    gc.disable()
    yield
    gc.freeze()  # as the test run has it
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


@pytest.fixture
def blocks(no_collector, monkeypatch):
    """The memory in use, for a collector that takes a step in every turn of the loop."""
    monkeypatch.setattr(garbage, "BUSY_S", 0)
    monkeypatch.setattr(garbage, "IDLE_S", 0)
    blocks = [1_000]
    monkeypatch.setattr(sys, "getallocatedblocks", lambda: blocks[0])
    return blocks


async def test_steps_are_left_out_only_while_no_garbage_is_found(blocks):
    async def a_cycle_each_step():
        cycles = []
        for _ in range(2 * garbage.STEPS_A_CHECK):
            cycles.append(weakref.ref(Cycle()))
            await asyncio.sleep(0)
        return cycles

    gc.collect()
    async with background(garbage.keep_collecting()):
        await asyncio.sleep(0)
        first, later = await a_cycle_each_step(), await a_cycle_each_step()
        assert 0 < sum(cycle() is not None for cycle in first) < garbage.STEPS_A_CHECK
        assert not any(cycle() for cycle in later)
        blocks[0] = 2_000
        await until(lambda: not any(cycle() for cycle in first))


async def test_an_old_cycle_is_collected_once_memory_has_grown(blocks):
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
