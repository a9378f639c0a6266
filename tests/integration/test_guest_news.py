"""`seated` and `your_turn`, on the socket for many tables."""

import pytest
from websockets.exceptions import ConnectionClosed

from tenthousand.bus.messages import Intervene
from tenthousand_gateway import limits
from tenthousand_gateway.live import guest_news
from tenthousand_gateway.live.services import Live
from tests.support.logs import of_type
from tests.support.players import QUICK, Table, sensible_move


async def caught_up(socket, guest):
    """Frames about a new table come after those that were due about older ones."""
    table = (await guest.open())["id"]
    await socket.next(type="seated", table_id=table)
    socket.frames.pop()


@pytest.mark.shared_stack
async def test_a_guest_hears_of_each_new_seat_and_of_each_of_their_turns_once(api):
    ana, bo = await api.guest(), await api.guest("Bo")
    await bo.open()
    table = Table(api, (await ana.open(rules=QUICK))["id"], [ana, bo])
    async with api.many_tables(token=bo.token) as socket:
        await bo.do(table.id, type="join")
        await socket.next(type="seated")
        for guest, kind in ((ana, "start"), (ana, "ready"), (bo, "ready")):
            await guest.do(table.id, type=kind)
        await table.finish()
        rematch = (await ana.do(table.id, type="rematch"))["table"]["rematch"]
        await socket.next(type="seated")
    turns = [event for event in of_type(await table.log(), "turn_started") if event["seat"] == 1]
    assert socket.tables_of("seated") == [table.id, rematch]
    assert socket.tables_of("your_turn") == [table.id] * len(turns)
    assert not socket.views


@pytest.mark.shared_stack
async def test_after_a_hello_each_table_that_waits_for_the_guest_says_so(api):
    ana, tables = await api.guest(), []
    for kinds in (["start", "ready"], ["start", "ready"], ["start"], ["start", "ready", "leave"]):
        tables.append((await ana.open(preset="solo", bots=["easy"]))["id"])
        for kind in kinds:
            await ana.do(tables[-1], type=kind)
    async with api.many_tables(token=ana.token) as socket:
        await socket.receive_until(lambda: len(socket.tables_of("your_turn")) == 2)
        await caught_up(socket, ana)
        assert set(socket.tables_of("your_turn")) == set(tables[:2])
        assert socket.tables_of("seated") == []

        await ana.do(tables[3], type="join")
        await socket.next(type="your_turn", table_id=tables[3])


async def test_a_turn_that_was_paused_is_announced_again(api, stack):
    table = await api.game(1, preset="solo", bots=["easy"])
    async with api.many_tables(token=table.guests[0].token) as socket:
        await socket.next(type="your_turn")
        for action in ("pause", "resume"):
            await stack.ask_owner(Intervene(table.id, action, "A test"))
        assert await socket.next(type="your_turn") == {"type": "your_turn", "table_id": table.id}


async def test_a_match_seats_a_guest_who_only_listens(api, stack):
    ana, bo = await api.guest(), await api.guest("Bo")
    async with api.many_tables(token=ana.token) as socket:
        for guest in (ana, bo):
            await guest.post("/v1/matchmaking")
        await stack.serve_for(60)
        for guest in (ana, bo):
            await guest.post("/v1/matchmaking")
        table = (await socket.next(type="seated"))["table_id"]
    assert (await api.view(table))["mode"] == "match"


async def test_a_seat_and_a_turn_whose_updates_were_lost_are_still_announced(
    api, stack, monkeypatch
):
    monkeypatch.setattr(Live, "on_update", lambda *_: None)
    monkeypatch.setattr("tenthousand_gateway.service.SEAT_SWEEP_S", guest_news.SEAT_SWEEP_S / 50)
    await stack.restart("gateway")
    ana = await api.guest()
    async with api.many_tables(token=ana.token) as socket:
        table = (await ana.open(preset="solo", bots=["easy"]))["id"]
        await socket.next(type="seated", table_id=table)
        await ana.do(table, type="start")
        view = (await ana.do(table, type="ready"))["table"]
        await socket.next(type="your_turn", table_id=table)
        assert (await socket.ask(table, **sensible_move(view)))["type"] == "update"


async def test_a_table_that_found_no_room_is_announced_once_there_is_some(
    gateway_with, idle_stack, monkeypatch
):
    monkeypatch.setattr("tenthousand_gateway.service.SEAT_SWEEP_S", guest_news.SEAT_SWEEP_S / 50)
    api = await gateway_with(FOLLOWS=limits.FOLLOWS._replace(total=1))
    await idle_stack.start("tables")
    ana = await api.guest()
    async with api.many_tables(token=ana.token) as socket:
        first = (await ana.open())["id"]
        await socket.next(type="seated", table_id=first)
        second = (await ana.open())["id"]
        assert (await socket.ask(second, type="follow"))["code"] == "unavailable"
        assert socket.tables_of("seated") == [first]
        await ana.do(first, type="leave")
        await socket.next(type="seated", table_id=second)


@pytest.mark.shared_stack
async def test_an_erased_guests_socket_closes(api):
    ana = await api.guest()
    async with api.many_tables(token=ana.token) as socket:
        await ana.ask("DELETE", "/v1/guests/me")
        with pytest.raises(ConnectionClosed, match="1012"):
            await socket.next(type="refused")
