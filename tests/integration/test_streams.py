import asyncio
import json

import pytest
from websockets.exceptions import ConnectionClosed

from tenthousand.app.tables import Tables
from tenthousand.store.database import StoreFailed
from tests.support.players import QUICK, refusal, sensible_move
from tests.support.ports import free_port


async def read_events(lines, last_seq):
    events, message_id = [], None
    async for line in lines:
        field, _, value = line.partition(": ")
        assert field != "event"
        if field == "id":
            message_id = int(value)
        elif field == "data":
            events.append(json.loads(value))
            assert events[-1]["seq"] == message_id
            if message_id == last_seq:
                return events
    raise AssertionError("the stream ended")


@pytest.mark.shared_stack
async def test_server_sent_events_carry_the_whole_game_and_stay_open_after_it(api):
    table = await api.game(1, bots=["easy"], rules=QUICK)
    async with api.http.stream("GET", f"/v1/tables/{table.id}/stream") as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        view, lines = await table.finish(), response.aiter_lines()
        assert await read_events(lines, view["seq"]) == await table.log()
        assert [await anext(lines), await anext(lines)] == ["", ": heartbeat"]


@pytest.mark.parametrize(("headers", "first"), [({}, 3), ({"Last-Event-ID": "5"}, 6)])
@pytest.mark.shared_stack
async def test_server_sent_events_resume_and_the_header_overrides_the_query(api, headers, first):
    table = await api.game()
    log = await table.log()
    path = f"/v1/tables/{table.id}/stream?after=2"
    async with api.http.stream("GET", path, headers=headers) as response:
        assert await read_events(response.aiter_lines(), len(log)) == log[first - 1 :]


@pytest.mark.shared_stack
async def test_a_socket_starts_after_the_event_it_names_or_with_none(api):
    table = await api.game()
    log = await table.log()
    for hello, expected in [({}, []), ({"after": 0}, log), ({"after": len(log) - 4}, log[-4:])]:
        async with api.socket(table.id, **hello) as socket:
            frame = await socket.receive()
            assert (frame["events"], frame["command"]) == (expected, None)
            assert frame["table"]["seq"] == len(log)


@pytest.mark.shared_stack
async def test_only_the_socket_that_sent_a_command_sees_its_id(api):
    table = await api.game()
    view = await table.view()
    token, move = table.mover(view).token, {**sensible_move(view), "id": "mine"}
    async with api.socket(table.id, token=token) as tab, api.socket(table.id, token=token) as other:
        await asyncio.gather(tab.receive(), other.receive())
        await tab.send(**move)
        mine, theirs = await tab.receive(), await other.receive()
        assert (mine["command"], theirs["command"]) == ("mine", None)
        assert mine["events"] == theirs["events"] == (await table.log())[view["seq"] :]

        await tab.send(**move)
        repeat = await tab.receive()
        assert (repeat["type"], repeat["command"], repeat["events"]) == ("update", "mine", [])
        assert await other.receive() == {"type": "heartbeat", "seq": mine["table"]["seq"]}


@pytest.mark.shared_stack
async def test_a_dropped_connection_keeps_the_seat_the_dice_and_the_deadline(api):
    table = await api.game()
    view = await table.with_dice_on_show()
    token = table.mover(view).token
    async with api.socket(table.id, token=token) as socket:
        await socket.receive()
        socket.connection.transport.abort()
    async with api.socket(table.id, token=token, after=view["seq"]) as socket:
        assert (await socket.receive())["table"]["turn"] == view["turn"]
        assert (await socket.ask(**sensible_move(view)))["type"] == "update"


@pytest.mark.shared_stack
async def test_a_bad_frame_is_refused_and_the_socket_carries_on(api):
    table = await api.game()
    view = await table.view()
    async with api.socket(table.id, token=table.mover(view).token) as socket:
        await socket.receive()
        for frame, command, code in [
            ("{", None, "invalid"),
            (b"\xff", None, "invalid"),
            (json.dumps(sensible_move(view)), None, "invalid"),
            (" " * 20_000, None, "too_large"),
            ('{"id": "a", "type": "cheat"}', "a", "invalid"),
            ('{"id": "b", "type": "roll", "decision": 1}', "b", "stale"),
        ]:
            await socket.connection.send(frame)
            answer = await socket.receive()
            assert (answer["type"], answer["command"], answer["code"]) == ("refused", command, code)
        assert (await socket.ask(**sensible_move(view)))["events"][0]["seq"] == view["seq"] + 1
    async with api.socket(table.id) as watcher:
        assert (await watcher.ask(type="join"))["code"] == "unauthenticated"


@pytest.mark.shared_stack
async def test_a_bad_hello_is_refused_and_the_socket_closed(api):
    table = (await api.game()).id
    for at, hello, code in [
        ("nothing-here", {}, "not_found"),
        ("a.>", {}, "not_found"),
        (table, {"token": "nobody"}, "unauthenticated"),
        (table, {"type": "join"}, "invalid"),
        (table, {"after": -1}, "invalid"),
        (table, {"after": 999}, "invalid"),
    ]:
        async with api.socket(at, **hello) as socket:
            assert (await socket.receive())["code"] == code
            with pytest.raises(ConnectionClosed) as closed:
                await socket.receive()
            assert closed.value.rcvd.code == 1008


async def test_updates_lost_on_the_way_to_a_gateway_are_made_good(api, stack, nats_link):
    table, port = await api.game(), free_port()
    await stack.start("gateway 2", nats_url=nats_link.url, port=port)
    async with api.socket(table.id, port=port, after=0) as socket:
        await socket.receive()
        nats_link.cut()
        for _ in range(3):
            last = (await table.move())["table"]["seq"]
        await socket.receive_until(lambda view: view["seq"] == last)
        nats_link.restore()
        for _ in range(3):
            last = (await table.move())["table"]["seq"]
        await socket.receive_until(lambda view: view["seq"] == last)
        assert socket.events == await table.log()


async def test_a_failed_read_of_a_lost_update_closes_no_socket(api, stack, nats_link, monkeypatch):
    table, port = await api.game(), free_port()
    await stack.start("gateway 2", nats_url=nats_link.url, port=port)
    view, failures, replay = await table.view(), [TimeoutError()], Tables.replay

    def fail_once(*given):
        if failures:
            raise StoreFailed(failures.pop())
        return replay(*given)

    async with api.socket(table.id, port=port, after=0) as socket:
        await socket.receive()
        nats_link.cut()
        monkeypatch.setattr(Tables, "replay", fail_once)
        last = (await table.mover(view).do(table.id, **sensible_move(view)))["table"]["seq"]
        await socket.receive_until(lambda view: view["seq"] == last)
        assert not failures
        assert socket.events == await table.log()


async def test_a_gateway_that_stays_without_nats_closes_only_players_sockets(
    api, stack, nats_link, monkeypatch
):
    monkeypatch.setattr("tenthousand_gateway.live.cut_off.FIRST_WAIT_S", 0.1)
    table, port = await api.game(), free_port()
    await stack.start("gateway 2", nats_url=nats_link.url, port=port)
    async with api.socket(table.id, port=port) as watcher:
        await watcher.receive()
        for _ in range(2):  # the second time, the player has come back to the same gateway
            async with api.socket(table.id, port=port, token=table.guests[0].token) as player:
                await player.receive()
                nats_link.cut()
                with pytest.raises(ConnectionClosed) as closed:
                    await player.receive_until(lambda view: False)
                assert closed.value.rcvd.code == 1012
        last = (await table.move())["table"]["seq"]
        await watcher.receive_until(lambda view: view["seq"] == last)


async def test_an_open_socket_plays_on_while_its_gateway_is_without_postgres(
    api, stack, postgres_link
):
    table, port = await api.game(), free_port()
    await stack.start("gateway 2", database_url=postgres_link.url, port=port)
    view = await table.view()
    async with api.socket(table.id, port=port, token=table.mover(view).token) as socket:
        await socket.receive()
        postgres_link.cut()
        assert (await socket.ask(**sensible_move(view)))["events"]


async def test_a_log_that_cannot_be_read_troubles_only_its_own_table(api, stack):
    broken, sound = await api.game(), await api.game()
    async with api.socket(broken.id) as lost, api.socket(sound.id) as spared:
        seq = (await lost.receive())["table"]["seq"]
        await stack.sql.execute(
            "INSERT INTO events VALUES ($1, $2, 'new', '{\"type\": \"new\"}', -1, 1)",
            broken.id,
            seq + 1,
        )
        with pytest.raises(ConnectionClosed):
            await lost.receive_until(lambda view: view["seq"] > seq)
        await stack.restart("tables")  # until then its owner has the table in memory
        assert refusal(await api.http.get(f"/v1/tables/{broken.id}")) == (503, "unavailable")
        moved = (await sound.move())["table"]["seq"]
        await spared.receive_until(lambda view: view["seq"] == moved)


async def test_a_view_and_a_hello_come_from_the_owner_or_else_from_postgres(
    api, stack, monkeypatch
):
    table = await api.game()
    log, replayed, replay = await table.log(), [], Tables.replay
    monkeypatch.setattr(Tables, "replay", lambda *given: replayed.append(1) or replay(*given))

    async def read():
        async with api.socket(table.id, after=2) as socket:
            frame = await socket.receive()
        assert frame["events"] == log[2:]
        return [view | {"now": None} for view in (frame["table"], await table.view())]

    from_the_owner = await read()
    assert not replayed
    await stack.stop("tables")
    assert await read() == from_the_owner
    assert len(replayed) == 2
