"""The socket for many tables."""

import asyncio
import json

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from tenthousand.app.tables import Tables
from tenthousand.bus.owners import Owners
from tenthousand_gateway import limits
from tenthousand_gateway.live.fan_out import FanOut
from tests.support.guards import few
from tests.support.players import QUICK, ManyTables, ok, sensible_move
from tests.support.table_faults import hold_up
from tests.support.waiting import until


@pytest.mark.shared_stack
async def test_each_table_resumes_from_its_own_place_and_goes_on_with_no_gap(api):
    tables = [await api.game(1, bots=["easy"], rules=QUICK) for _ in range(3)]
    async with api.many_tables() as socket:
        await socket.send(type="follow", table_id=tables[0].id, after=0)
        third = (await tables[1].log())[2]
        await socket.send(type="follow", table_id=tables[1].id, after=3, hash=third["hash"])
        first = await socket.ask(tables[2].id, type="follow")
        assert first["events"] == []
        await asyncio.gather(*(table.finish() for table in tables))
        await socket.receive_until(
            lambda: [view["phase"] for view in socket.views.values()] == ["ended"] * 3
        )
    for table, after in zip(tables, (0, 3, first["table"]["seq"]), strict=True):
        assert socket.events[table.id] == (await table.log())[after:]


@pytest.mark.shared_stack
async def test_its_frames_are_those_of_a_tables_socket_with_the_tables_id(api):
    table = await api.game()
    async with api.many_tables() as many, api.socket(table.id, after=0) as one:
        await many.send(type="follow", table_id=table.id, after=0)
        for _ in ("update", "presence", "heartbeat"):
            plain, frame = await one.receive_any(), await many.next(table_id=table.id)
            if plain["type"] == "update":
                plain["table"]["now"] = frame["table"]["now"]
            assert frame == plain | {"table_id": table.id}


@pytest.mark.shared_stack
async def test_a_socket_that_follows_nothing_gets_heartbeats(api):
    async with api.many_tables() as socket:
        assert await socket.next() == {"type": "heartbeat", "seq": 0, "table_id": None}


@pytest.mark.parametrize("follows", [True, False])
@pytest.mark.shared_stack
async def test_commands_take_effect_in_order_and_once_followed_or_not(api, follows):
    ana = await api.guest()
    table = (await ana.open())["id"]
    async with api.many_tables(token=ana.token) as socket:
        if follows:
            await socket.send(type="follow", table_id=table)
        await socket.send(type="add_bot", bot="easy", table_id=table, id="bot")
        await socket.send(type="start", table_id=table, id="start")
        await socket.next(type="update", command="start")
        assert socket.events[table] == (await api.log(table))[2:]
        repeat = await socket.ask(table, type="add_bot", bot="easy", id="bot")
        assert (repeat["type"], len(repeat["table"]["seats"])) == ("update", 2)
        refused = await socket.ask(table, type="start")
        assert (refused["code"], refused["table_id"]) == ("wrong_phase", table)


@pytest.mark.shared_stack
async def test_unfollowing_answers_earlier_commands_and_then_sends_no_more(api):
    ana = await api.guest()
    table = (await ana.open())["id"]
    async with api.many_tables(token=ana.token) as socket:
        await socket.send(type="follow", table_id=table)
        await socket.send(type="add_bot", bot="easy", table_id=table, id="bot")
        await socket.send(type="unfollow", table_id=table)
        await socket.ask(table, type="join")
        assert [event["bot"] for event in socket.events[table]] == ["easy"]
        await ana.do(table, type="add_bot", bot="hard")
        again = await socket.ask(table, type="follow", after=0)
        assert socket.events[table][1:] == again["events"] == await api.log(table)


@pytest.mark.shared_stack
async def test_a_guest_is_present_at_the_tables_that_they_follow_unless_they_say_not(api):
    ana = await api.guest()
    table = (await ana.open())["id"]
    async with api.socket(table) as watcher, api.many_tables(token=ana.token) as socket:
        await socket.send(type="follow", table_id=table)
        await watcher.shows_present([0])
        await socket.send(type="follow", table_id=table, present=False)
        await watcher.shows_present([])


async def test_a_refused_frame_names_its_table_and_leaves_the_others_alone(api):
    table, bo = await api.game(), await api.guest("Bo")
    sealed = ok(await bo.post("/v1/daily/table"))["id"]
    async with api.many_tables() as socket:
        await socket.ask(table.id, type="follow", after=0)
        other = (await bo.open())["id"]
        for target, frame, code in (
            ("none", {"type": "follow"}, "not_found"),
            ('a.>"', {"type": "follow"}, "not_found"),
            (sealed, {"type": "follow"}, "sealed"),
            (sealed, {"type": "ready"}, "sealed"),
            (other, {"type": "follow", "after": 99}, "invalid"),
            (other, {"type": "follow", "after": 1, "hash": "0"}, "invalid"),
            (other, {"type": "follow", "after": -1}, "invalid"),
            (other, {"type": "join"}, "unauthenticated"),
            (table.id, {"type": "leave"}, "unauthenticated"),
            (None, {"type": "follow"}, "invalid"),
        ):
            refused = await socket.ask(target, **frame)
            assert (refused["code"], refused["table_id"]) == (code, target)
        for text in ("[", json.dumps({"type": "leave", "table_id": other})):
            await socket.connection.send(text)
            assert (await socket.next(type="refused", command=None))["code"] == "invalid"
        seq = (await table.move())["table"]["seq"]
        await socket.receive_until(lambda: socket.views[table.id]["seq"] == seq)
    assert socket.events == {table.id: await table.log()}


async def test_a_guest_can_follow_their_own_sealed_table(api):
    ana = await api.guest()
    sealed = ok(await ana.post("/v1/daily/table"))["id"]
    async with api.many_tables(token=ana.token) as socket:
        assert (await socket.ask(sealed, type="follow"))["table"]["mode"] == "daily"


@pytest.mark.shared_stack
async def test_a_wrong_token_closes_the_socket(api):
    async with connect(f"ws://127.0.0.1:{api.http.base_url.port}/v1/socket") as connection:
        socket = ManyTables(connection)
        await socket.send(type="hello", token="wrong")
        assert (await socket.next(table_id=None))["code"] == "unauthenticated"
        with pytest.raises(ConnectionClosed, match="1008"):
            await socket.receive()


async def test_a_table_that_is_slow_to_load_holds_up_no_other(api, monkeypatch):
    slow, quick = await api.game(), await api.game()
    release = hold_up(monkeypatch, Tables, "current", slow.id)
    async with api.many_tables() as socket:
        await socket.send(type="follow", table_id=slow.id, after=0)
        await socket.ask(quick.id, type="follow")
        seq = (await quick.move())["table"]["seq"]
        await socket.receive_until(lambda: socket.views[quick.id]["seq"] == seq)
        assert slow.id not in socket.views
        release.set()
        assert (await socket.next(table_id=slow.id))["events"] == await slow.log()


async def test_a_slow_command_holds_up_only_its_table_whose_queue_is_bounded(api, monkeypatch):
    ana = await api.guest()
    slow, quick = [(await ana.open())["id"] for _ in range(2)]
    release = hold_up(monkeypatch, Owners, "ask", slow)
    async with api.many_tables(token=ana.token) as socket:
        for number in range(limits.MAX_QUEUED_PER_TABLE + 1):
            await socket.send(type="join", table_id=slow, id=str(number))
        assert (await socket.ask(slow, type="join"))["code"] == "rate_limited"
        assert (await socket.ask(quick, type="join"))["type"] == "update"
        release.set()
        await socket.next(type="update", command=str(limits.MAX_QUEUED_PER_TABLE))


async def test_a_table_that_the_gateway_stops_serving_can_be_followed_again(api, monkeypatch):
    table, fan_outs, follow = await api.game(), [], FanOut.follow
    monkeypatch.setattr(
        FanOut, "follow", lambda self, *a, **k: fan_outs.append(self) or follow(self, *a, **k)
    )
    async with api.many_tables() as socket:
        await socket.ask(table.id, type="follow", id="first")
        fan_outs[0]._close_followers(table.id)
        assert (await socket.next(type="refused", command="first"))["code"] == "unavailable"
        assert (await socket.ask(table.id, type="follow"))["type"] == "update"


async def test_a_client_that_has_unfollowed_is_told_that_its_command_was_dropped(api, monkeypatch):
    table, other, fan_outs, follow = await api.game(), await api.game(), [], FanOut.follow
    monkeypatch.setattr(
        FanOut, "follow", lambda self, *a, **k: fan_outs.append(self) or follow(self, *a, **k)
    )
    async with api.many_tables(token=table.guests[0].token) as socket:
        await socket.ask(table.id, type="follow", id="first")
        await socket.next(type="presence")
        hold_up(monkeypatch, Owners, "ask", table.id)
        await socket.send(type="join", id="dropped", table_id=table.id)
        await socket.send(type="unfollow", table_id=table.id)
        await socket.ask(other.id, type="follow")  # so the gateway has read the frames above
        fan_outs[0]._close_followers(table.id)
        assert (await socket.next(type="refused", command="first"))["code"] == "unavailable"


async def test_a_socket_follows_up_to_its_limit_and_an_unfollow_makes_room(api, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TABLES_PER_SOCKET", 2)
    ana = await api.guest()
    one, two, three = [(await ana.open())["id"] for _ in range(3)]
    async with api.many_tables() as socket:
        await socket.ask("none", type="follow")
        for table in (one, two, two):
            assert (await socket.ask(table, type="follow"))["type"] == "update"
        refused = await socket.ask(three, type="follow")
        assert refused["code"] == "too_large"
        assert "at most 2 tables" in refused["detail"]
        await socket.send(type="unfollow", table_id=one)
        assert (await socket.ask(three, type="follow"))["type"] == "update"


async def test_the_notice_comes_once_for_the_whole_socket(api, operator):
    table = await api.game()
    ok(
        await operator.ask(
            "PUT", "/v1/operator/maintenance", json={"message": "Soon", "closed": False}
        )
    )
    async with api.many_tables() as socket:
        await socket.send(type="follow", table_id=table.id)
        await socket.next(type="presence")
        await operator.ask("DELETE", "/v1/operator/maintenance")
        await socket.next(type="notice", message=None)
    notices = [frame for frame in socket.frames if frame["type"] == "notice"]
    assert [(each["message"], each["table_id"]) for each in notices] == [
        ("Soon", None),
        (None, None),
    ]
    assert socket.frames[0] is notices[0]


async def test_a_stopping_gateway_closes_it_with_1012(api, stack):
    table = await api.game()
    async with api.many_tables() as idle, api.many_tables() as busy:
        await busy.ask(table.id, type="follow")
        await stack.stop("gateway")
        for socket in (idle, busy):
            with pytest.raises(ConnectionClosed, match="1012"):
                await socket.next(type="refused")


async def test_a_ban_reaches_commands_on_it(api, operator):
    table = await api.game()
    view = await table.view()
    rude = table.mover(view)
    async with api.many_tables(token=rude.token) as socket:
        await operator.ask("PUT", f"/v1/operator/guests/{rude.id}/ban", json={"reason": "Rude"})

        async def is_refused():
            return (await socket.ask(table.id, **sensible_move(view)))["code"] == "banned"

        await until(is_refused)


async def test_commands_that_wait_take_no_place_among_the_requests_in_flight(
    gateway_with, idle_stack, monkeypatch
):
    api = await gateway_with(REQUESTS=limits.REQUESTS._replace(total=2))
    await idle_stack.start("tables")
    ana = await api.guest()
    slow, quick = [(await ana.open())["id"] for _ in range(2)]
    release = hold_up(monkeypatch, Owners, "ask", slow)
    async with api.many_tables(token=ana.token) as socket:
        for number in range(5):
            await socket.send(type="join", table_id=slow, id=str(number))
        assert (await socket.ask(quick, type="join"))["type"] == "update"
        release.set()
        await socket.next(command="4")
    assert socket.tables_of("refused") == []


async def test_an_unfollow_is_never_over_the_rate(gateway_with, idle_stack):
    api = await gateway_with(COMMANDS=few(limits.COMMANDS, 1))
    await idle_stack.start("tables")
    ana = await api.guest()
    table = (await ana.open())["id"]
    async with api.socket(table) as watcher, api.many_tables(token=ana.token) as socket:
        await socket.ask(table, type="follow")
        await watcher.shows_present([0])
        assert (await socket.ask(table, type="join"))["code"] == "rate_limited"
        await socket.send(type="unfollow", table_id=table)
        await watcher.shows_present([])
