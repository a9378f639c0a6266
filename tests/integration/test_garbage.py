"""Nothing in the gateway holds on to a socket or a stream that has ended."""

import gc
import weakref

import pytest
from websockets.server import ServerProtocol

from tenthousand_gateway.live.fan_out import Follower
from tenthousand_gateway.live.socket_session import SocketSession
from tests.support.waiting import until


def references_to(*kinds):
    found = [weakref.ref(each) for each in gc.get_objects() if type(each) in kinds]
    assert len(found) >= len(kinds)
    return found


def are_freed(references):
    gc.collect()
    return not any(reference() for reference in references)


@pytest.mark.parametrize("ending", ["closed", "cut"])
async def test_a_socket_that_ends_is_freed(api, ending):
    table = await api.game()
    gc.collect()
    async with api.socket(table.id, token=table.guests[0].token) as socket:
        await socket.ask(type="join")
        parts = references_to(SocketSession, Follower, ServerProtocol)
        if ending == "cut":
            socket.connection.transport.abort()
    await until(lambda: are_freed(parts))


@pytest.mark.parametrize("ending", ["closed", "cut"])
async def test_a_socket_for_many_tables_that_ends_is_freed(api, ending):
    table = await api.game()
    token = table.mover(await table.view()).token
    gc.collect()
    async with api.many_tables(token=token) as socket:
        await socket.next(type="your_turn")
        await socket.ask(table.id, type="follow")
        parts = references_to(SocketSession, Follower, ServerProtocol)
        if ending == "cut":
            socket.connection.transport.abort()
    await until(lambda: are_freed(parts))


async def test_a_stream_that_ends_is_freed(api):
    table = await api.game()
    gc.collect()
    async with api.http.stream("GET", f"/v1/tables/{table.id}/stream"):
        parts = references_to(Follower)
    await until(lambda: are_freed(parts))
