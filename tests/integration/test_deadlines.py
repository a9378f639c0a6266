import pytest

from tenthousand.bus.messages import WakeUp
from tenthousand.bus.uptime import decode_heartbeat
from tenthousand.game.times import to_ms
from tenthousand_gateway import limits
from tests.support.logs import of_type
from tests.support.players import refusal, sensible_move
from tests.support.ports import free_port
from tests.support.waiting import until


async def put_off(stack, table):
    """Wait until the owner has heard that time is up, and has set a later wake-up."""
    await until(lambda: stack.is_woken_later(table.id))


async def timeouts(table):
    return of_type(await table.log(), "timed_out")


async def test_an_idle_player_times_out_after_the_deadline_and_loses_the_stake(api, stack):
    table = await api.game()
    view = await table.play_until(lambda view: view["turn"]["at_stake"])
    await stack.serve_for(60)
    (timeout,) = await until(lambda: timeouts(table))
    assert (timeout["seat"], timeout["lost"]) == (view["turn"]["seat"], view["turn"]["at_stake"])
    assert timeout["at"] >= view["turn"]["deadline"]
    assert refusal(await table.mover(view).send(table.id, **sensible_move(view))) == (409, "stale")


async def test_a_wake_up_that_is_early_is_moved_to_the_deadline(api, stack):
    table = await api.game()
    first = await table.view()
    await stack.serve_for(20)
    await put_off(stack, table)  # from the end of the briefing
    view = await table.play_until(lambda view: view["turn"]["seat"] != first["turn"]["seat"])
    assert await stack.wake_up_of(table.id) == to_ms(first["turn"]["deadline"])
    stack.skip(40)
    await put_off(stack, table)
    assert await stack.wake_up_of(table.id) == to_ms(view["turn"]["deadline"])
    assert await timeouts(table) == []


async def test_a_briefing_ends_by_itself_after_a_restart_of_the_scheduler(api, stack):
    ana, bo = await api.guest(), await api.guest("Bo")
    table = (await ana.open(rules={"turn_seconds": 0}))["id"]
    await bo.do(table, type="join")
    starts_by = (await ana.do(table, type="start"))["table"]["starts_by"]
    await stack.stop("scheduler")
    await stack.serve_for(20)
    await stack.start("scheduler")
    await api.view_when(table, lambda view: view["phase"] == "playing")
    assert of_type(await api.log(table), "game_started")[0]["at"] >= starts_by
    closes_at = (await api.view(table))["closes_at"]

    async def woken_only_to_close():
        return await stack.wake_up_of(table) == to_ms(closes_at)

    await until(woken_only_to_close)


async def test_after_two_minutes_down_a_player_has_the_grace_and_then_one_timeout(api, stack):
    table = await api.game()
    view = await table.with_dice_on_show()
    await stack.serve_for(40)
    await stack.stop()
    stack.skip(120)
    back_ms = stack.clock()
    await stack.start()
    await put_off(stack, table)
    assert (await table.view())["turn"] == view["turn"]
    await stack.serve_for(20)
    (timeout,) = await until(lambda: timeouts(table))
    assert to_ms(timeout["at"]) >= back_ms + 20_000


async def test_nobody_times_out_while_no_gateway_can_be_reached(api, stack):
    table = await api.game()
    view = await table.view()
    await stack.stop("gateway")
    await stack.restart("tables")
    for _ in range(3):
        stack.skip(120)
        await put_off(stack, table)
    await stack.start("gateway")
    assert (await table.mover(view).do(table.id, **sensible_move(view)))["events"]
    assert await timeouts(table) == []


@pytest.mark.parametrize("first", ["the bank", "the schedulers"])
async def test_a_bank_and_two_schedulers_give_a_turn_one_outcome(api, stack, first):
    table = await api.game(rules={"opening": 0})
    view = await table.with_dice_on_show()
    bank = {**sensible_move(view), "type": "bank"}
    await stack.stop("scheduler")
    await stack.serve_for(60)
    await stack.heartbeat_heard()
    if first == "the bank":
        await table.mover(view).do(table.id, **bank)
    await stack.start("scheduler", "scheduler 2")
    await put_off(stack, table)
    # One more that was fired for the old turn, and comes late.
    await stack.ask_owner(WakeUp(table.id))
    assert refusal(await table.mover(view).send(table.id, **bank)) == (409, "stale")
    outcome = ["kept", "banked"] if first == "the bank" else ["timed_out"]
    assert [e["type"] for e in (await table.log())[view["seq"] :]] == [*outcome, "turn_started"]


async def test_nobody_times_out_while_the_gateway_cannot_reach_postgres(api, stack, postgres_link):
    table = await api.game()
    await stack.restart("gateway", database_url=postgres_link.url)
    postgres_link.cut()
    assert refusal(await table.guests[0].send(table.id, type="join")) == (503, "unavailable")
    async with stack.heartbeats() as heartbeats:
        await stack.restart("tables")
        for _ in range(4):
            stack.skip(120)
            await put_off(stack, table)
        assert heartbeats == []
    postgres_link.restore()
    assert await timeouts(table) == []


async def reconnection_reported(heartbeats):
    await until(lambda: any(decode_heartbeat(each.data).reconnecting for each in heartbeats))


async def test_after_losing_one_gateway_of_two_the_grace_starts_when_a_player_is_back(api, stack):
    await stack.start("gateway 2", port=free_port())
    async with stack.heartbeats() as heartbeats:
        await until(lambda: len({decode_heartbeat(each.data).gateway for each in heartbeats}) == 2)
    table = await api.game(rules={"turn_seconds": 20})
    deadline_ms = to_ms((await table.view())["turn"]["deadline"])
    await stack.stop("gateway 2")
    stack.skip(15)

    async def deadline_is_put_off():
        return await stack.wake_up_of(table.id) > deadline_ms

    await until(deadline_is_put_off)
    back_ms = stack.clock()
    async with stack.heartbeats() as heartbeats, api.socket(table.id, after=1):
        await reconnection_reported(heartbeats)
    await stack.serve_for(15)
    await put_off(stack, table)
    await stack.serve_for(5)
    (timeout,) = await until(lambda: timeouts(table))
    assert to_ms(timeout["at"]) >= back_ms + 20_000


async def test_the_heartbeat_reports_a_stream_that_resumes(api, stack):
    path = f"/v1/tables/{(await api.game()).id}/stream?after=1"
    async with stack.heartbeats() as heartbeats, api.http.stream("GET", path):
        await reconnection_reported(heartbeats)


async def test_the_heartbeat_reports_a_socket_that_a_full_gateway_refuses(api, stack, monkeypatch):
    table = await api.game()
    monkeypatch.setattr(limits, "FOLLOWERS", limits.FOLLOWERS._replace(total=0))
    await stack.restart("gateway")
    async with stack.heartbeats() as heartbeats, api.socket(table.id, after=1) as socket:
        assert (await socket.receive())["code"] == "unavailable"
        await reconnection_reported(heartbeats)
