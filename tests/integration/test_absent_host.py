"""`claim_host` joins what the gateways know of connections with what the owner knows."""

from tenthousand.game.times import to_ms
from tests.support.players import refusal
from tests.support.ports import free_port

TOO_EARLY = (409, "wrong_phase")


async def test_the_minute_runs_from_the_hosts_last_connection_at_any_gateway(api, stack):
    await stack.start("gateway 2", port=(other_port := free_port()))
    ana, bo, cy = [await api.guest(name) for name in ("Ana", "Bo", "Cy")]
    table = (await ana.open())["id"]
    await cy.do(table, type="join")
    async with api.socket(table, token=bo.token) as socket:
        await socket.ask(type="join")
        async with api.socket(table, token=ana.token, port=other_port):
            await socket.shows_present([0, 2])
            assert socket.claim_host_from is None
            stack.skip(600)
            assert refusal(await bo.send(table, type="claim_host")) == TOO_EARLY
            stack.skip(600)
            left_ms = stack.clock()
        await socket.shows_present([2])
        assert left_ms + 60_000 <= to_ms(socket.claim_host_from) <= stack.clock() + 60_000
        stack.skip(30)
        assert refusal(await bo.send(table, type="claim_host")) == TOO_EARLY
        stack.skip(30)
        assert (await api.view(table))["host"] == 0
        claimed = await socket.ask(type="claim_host")
        assert [(each["type"], each["seat"]) for each in claimed["events"]] == [("host_changed", 2)]
        while socket.claim_host_from:
            await socket.receive_any()
    assert refusal(await cy.send(table, type="claim_host")) == TOO_EARLY


async def test_a_host_with_no_connection_is_there_while_they_send_commands(api, stack):
    ana, bo = await api.guest(), await api.guest("Bo")
    stack.skip(600)
    table = (await ana.open())["id"]
    await bo.do(table, type="join")
    assert refusal(await bo.send(table, type="claim_host")) == TOO_EARLY
    stack.skip(30)
    assert (await ana.do(table, type="join"))["events"] == []
    stack.skip(30)
    assert refusal(await bo.send(table, type="claim_host")) == TOO_EARLY
    stack.skip(30)
    assert (await bo.do(table, type="claim_host"))["table"]["host"] == 1


async def test_a_new_gateway_gives_the_host_a_minute_and_a_new_owner_keeps_a_bar(api, stack):
    ana, bo = await api.guest(), await api.guest("Bo")
    table = (await ana.open())["id"]
    await bo.do(table, type="join")
    stack.skip(600)
    await stack.restart("gateway")
    assert refusal(await bo.send(table, type="claim_host")) == TOO_EARLY
    await ana.do(table, type="remove_seat", seat=1, bar=True)
    await stack.restart("tables")
    assert refusal(await bo.send(table, type="join")) == (403, "barred")
