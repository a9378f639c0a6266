import asyncio
from unittest.mock import patch

import pytest

from tests.support.logs import assert_chained, assert_finished_and_fair, of_type
from tests.support.players import QUICK, Table, ok, refusal, sensible_move
from tests.support.ports import free_port
from tests.support.waiting import until

HOUR, DAY = 3600, 86_400


@pytest.mark.shared_stack
async def test_a_host_arranges_the_lobby_hands_over_and_the_game_is_played(api):
    ana, bo, cy = [await api.guest(name) for name in ("Ana", "Bo", "Cy")]
    table = (await ana.open(bots=["easy"]))["id"]
    for guest in (bo, cy):
        await guest.do(table, type="join")
    assert refusal(await bo.send(table, type="add_bot", bot="hard")) == (403, "not_host")
    await ana.do(table, type="add_bot", bot="hard")
    await ana.do(table, type="set_rules", rules=QUICK)
    for seat in (1, 3):
        await ana.do(table, type="remove_seat", seat=seat)
    view = (await ana.do(table, type="leave"))["table"]
    assert [(seat["seat"], seat["name"]) for seat in view["seats"]] == [(2, "Bo"), (4, "Hard bot")]
    assert (view["host"], view["rules"]["target"]) == (2, 2000)
    assert await ana.tables() == await cy.tables() == []
    await bo.do(table, type="start")
    assert refusal(await cy.send(table, type="join")) == (409, "wrong_phase")
    await bo.do(table, type="ready")
    await Table(api, table, [bo]).finish()
    assert_finished_and_fair(await api.log(table))
    assert [s["seat"] for s in ok(await api.http.get(f"/v1/tables/{table}/review"))["seats"]] == [
        2,
        4,
    ]


@pytest.mark.shared_stack
async def test_one_players_leaving_leaves_the_others_turn_alone(api):
    table = await api.game(rules={"target": 20_000})
    view = await table.play_until(lambda view: view["turn"]["at_stake"])
    (other,) = (guest for guest in table.guests if guest is not table.mover(view))
    after = (await other.do(table.id, type="leave"))["table"]
    assert after["turn"] == view["turn"]
    assert [seat["stand_in"] for seat in after["seats"]] == [
        s["guest"] == other.id for s in view["seats"]
    ]


async def test_after_two_timeouts_a_bot_stands_in_with_the_total_and_the_person_can_return(
    api, stack
):
    table = await api.game(rules={"opening": 0, "target": 20_000})
    await table.play_until(lambda view: view["seats"][1]["total"])
    for count in (1, 2):
        view = await table.play_until(lambda view: view["turn"]["seat"] == 1)
        await stack.serve_for(60)
        await api.view_when(table.id, lambda later, view=view: later["seq"] > view["seq"])
        assert len(of_type(await table.log(), "timed_out")) == count
    seat = (await table.view())["seats"][1]
    assert (seat["stand_in"], seat["name"], seat["total"]) == (
        True,
        "Bo",
        view["seats"][1]["total"],
    )

    async def stand_in_has_played():
        await table.move()
        return [event for event in await table.log() if event.get("by") == "stand_in"]

    move = (await until(stand_in_has_played))[0]
    assert (move["seat"], move["bot"], move["bot_version"]) == (1, "medium", "1")
    assert not (await table.guests[1].do(table.id, type="join"))["table"]["seats"][1]["stand_in"]
    view = await table.play_until(lambda view: view["turn"]["seat"] == 1)
    assert view["turn"]["deadline"]
    assert (await table.move())["events"][0]["by"] == "person"


async def test_an_idle_player_at_an_untimed_table_can_be_stood_in_for(api, stack):
    table = await api.game(rules={**QUICK, "turn_seconds": 0})
    seat = (await table.view())["turn"]["seat"]
    call = {"type": "call_stand_in", "seat": seat}
    assert refusal(await table.guests[1 - seat].send(table.id, **call)) == (409, "wrong_phase")
    stack.skip(120)
    await table.guests[1 - seat].do(table.id, **call)
    await table.finish()
    assert_finished_and_fair(await table.log())


async def test_play_waits_when_everyone_has_gone_and_goes_on_when_one_is_back(api, stack):
    table = await api.game(bots=["easy"], rules=QUICK)
    for guest in table.guests:
        view = (await guest.do(table.id, type="leave"))["table"]
    await stack.serve_for(240)
    await until(lambda: stack.is_woken_later(table.id))
    assert (view["waiting"], (await table.view())["seq"]) == (True, view["seq"])
    await table.guests[0].do(table.id, type="join")
    assert (await table.finish())["winners"]


async def test_idle_and_abandoned_tables_close_each_at_its_time(api, stack):
    ana = await api.guest()
    abandoned, untimed = await api.game(), await api.game(rules={"turn_seconds": 0})
    for guest in abandoned.guests:
        await guest.do(abandoned.id, type="leave")
    tables = [abandoned.id, (await ana.open())["id"], untimed.id]
    await stack.restart("tables")
    for seconds, reason in ((300, "abandoned"), (HOUR, "idle"), (30 * DAY, "idle")):
        await stack.serve_for(seconds)
        await api.view_when(table := tables.pop(0), lambda view: view["phase"] == "closed")
        log = await api.log(table)
        assert_chained(log)
        assert (log[-1]["reason"], len(log[-1]["seed"])) == (reason, 64)
        assert "closed" not in [(await api.view(other))["phase"] for other in tables]
    assert await stack.sql.fetchval("SELECT count(*) FROM wake_ups") == 0


async def test_everyone_asking_for_a_rematch_at_once_gets_the_one_table(api, stack):
    table = await api.game(bots=["easy"], rules=QUICK)
    old = await table.finish()
    assert refusal(await (await api.guest()).send(table.id, type="rematch")) == (403, "not_seated")
    async with api.socket(table.id) as watcher:
        await watcher.receive()
        asked = (guest.do(table.id, type="rematch") for guest in table.guests * 3)
        (following,) = {answer["table"]["rematch"] for answer in await asyncio.gather(*asked)}
        await watcher.receive_until(lambda view: view["rematch"] == following)
    assert [event["type"] for event in (await table.log())[-2:]] == ["game_ended", "rematched"]
    new = await api.view(following)
    assert (new["phase"], new["rules"]) == ("briefing", old["rules"])
    assert [(s["seat"], s["name"], s["total"]) for s in new["seats"]] == [
        (s["seat"], s["name"], 0) for s in old["seats"]
    ]
    assert (new["commitment"], new["code"]) != (old["commitment"], old["code"])
    assert await stack.sql.fetchval("SELECT count(*) FROM seeds") == 2
    for guest in table.guests:
        await guest.do(following, type="ready")
    assert (await Table(api, following, table.guests).finish())["winners"]


async def test_presence_crosses_gateways_and_is_not_logged(api, stack):
    ana, bo, port = await api.guest(), await api.guest("Bo"), free_port()
    await stack.start("gateway 2", port=port)
    table = (await ana.open())["id"]
    async with api.socket(table, token=ana.token) as first_tab:
        await first_tab.shows_present([0])
        async with api.socket(table, port=port) as watcher:
            await watcher.shows_present([0])
            async with api.socket(table, port=port, token=bo.token) as joiner:
                await joiner.ask(type="join")
                await first_tab.shows_present([0, 1])
                await watcher.shows_present([0, 1])
                async with api.socket(table, port=port, token=ana.token) as second_tab:
                    await second_tab.shows_present([0, 1])
                    await first_tab.connection.close()
                    joiner.connection.transport.abort()
                    await watcher.shows_present([0])
            await watcher.shows_present([])
    assert [e["type"] for e in await api.log(table)] == ["table_opened", "seat_taken", "seat_taken"]


async def test_those_at_a_gateway_that_falls_silent_are_no_longer_present(api, stack, nats_link):
    table, port = await api.game(), free_port()
    with patch.multiple("tenthousand_gateway.live.presence", FORGET_AFTER_S=0):
        await stack.start("gateway 2", port=port, nats_url=nats_link.url)
        async with (
            api.socket(table.id, port=port, token=table.guests[1].token),
            api.socket(table.id) as watcher,
        ):
            await watcher.shows_present([1])
            nats_link.cut()
            await watcher.shows_present([])


@pytest.mark.parametrize(("days_later", "taken_over"), [(6, False), (7, True)])
async def test_a_code_is_used_again_a_week_after_its_table_finishes(
    api, stack, days_later, taken_over
):
    table = await api.game(1, bots=["easy"], rules=QUICK)
    old, (ana,) = await table.finish(), table.guests
    stack.skip(days_later * DAY)
    with patch("tenthousand_tables.opening.secrets.choice", side_effect=[*old["code"], *"KKKKKK"]):
        new = await ana.open()
    assert new["code"] == (old["code"] if taken_over else "KKKKKK")
    found = ok(await api.http.get(f"/v1/codes/{old['code']}"))["id"]
    assert found == (new if taken_over else old)["id"]
    assert (await api.view(old["id"]))["code"] == (None if taken_over else old["code"])
    assert (await ana.tables(status="past"))[0]["code"] == (None if taken_over else old["code"])
    assert (await api.log(old["id"]))[0]["code"] == old["code"]


@pytest.mark.shared_stack
async def test_a_move_by_a_person_and_their_leaving_at_once_never_move_twice(api):
    table = await api.game(rules=QUICK)
    view = await table.with_dice_on_show()
    mover = table.mover(view)
    await asyncio.gather(
        mover.send(table.id, type="leave"), mover.send(table.id, **sensible_move(view))
    )
    await table.finish()
    assert_finished_and_fair(await table.log())
