"""`GET /v1/bots`."""

import asyncio
import time

from tenthousand.app.bot_list import FRESH_FOR_S
from tenthousand.bus import online_bots, subjects
from tenthousand.strategy.levels import LEVELS
from tests.support.bot_sockets import bot_socket, lists_outside_bots
from tests.support.players import ok
from tests.support.ports import free_port
from tests.support.waiting import until


async def test_the_levels_are_online_while_a_bot_worker_answers(api, stack):
    async def levels_are(online):
        levels = [{"name": name, "built_in": True, "online": online} for name in LEVELS]
        return ok(await api.http.get("/v1/bots")) == {"bots": levels}

    await until(lambda: levels_are(True))
    await stack.stop("bots")
    await until(lambda: levels_are(False))


async def test_a_bot_on_another_gateway_comes_and_goes(gateway_with, idle_stack):
    api, port = await gateway_with(), free_port()
    await idle_stack.start("gateway 2", port=port)
    token = await idle_stack.bot_token("mine")
    await lists_outside_bots(api, {"mine": False})
    async with bot_socket(idle_stack, token, port=port):
        await lists_outside_bots(api, {"mine": True})
    await lists_outside_bots(api, {"mine": False})


async def test_a_bot_on_nats_is_seen_without_being_sent_anything(gateway_with, idle_stack):
    api, nats = await gateway_with(), idle_stack.nats
    await idle_stack.bot_token("both")
    heard = [await nats.subscribe(f"tenk.bots.{name}", queue=name) for name in ("plain", "both")]
    for not_a_bot in ("tenk.bots.*", "tenk.>", "tenk.bots.expert", "tenk.bots.gone.refused"):
        heard.append(await nats.subscribe(not_a_bot))
    await lists_outside_bots(api, {"plain": True, "both": True})
    assert {subscription.pending_msgs for subscription in heard} == {0}
    for subscription in heard:
        await subscription.unsubscribe()
    await lists_outside_bots(api, {"both": False})


async def test_without_the_servers_lists_it_has_sockets_and_says_that_it_is_partial(
    gateway_with, idle_stack, monkeypatch
):
    monkeypatch.setattr(online_bots, "_LIST_CONNECTIONS", "nobody.listens")
    api = await gateway_with()
    await idle_stack.nats.publish("$JS.API.INFO", reply=subjects.bot_online("not-a-bot"))
    async with bot_socket(idle_stack, await idle_stack.bot_token("mine")):
        assert "not-a-bot" not in (await api.http.get("/v1/bots")).text
        assert (await lists_outside_bots(api, {"mine": True}))["partial"] is True
    await lists_outside_bots(api, {"mine": False})


async def test_a_name_with_a_forbidden_word_is_left_out(api, stack, operator):
    await stack.bot_token("rude-one")
    await stack.bot_token("polite")
    await stack.nats.subscribe("tenk.bots.rude", queue="rude")
    await lists_outside_bots(api, {"rude-one": False, "polite": False, "rude": True})
    ok(await operator.ask("PUT", "/v1/operator/words", json={"words": ["rude"]}))
    await lists_outside_bots(api, {"polite": False})


async def test_many_callers_share_one_look(api, stack):
    pings = await stack.nats.subscribe(subjects.ping("bots"))
    await stack.nats.flush()
    began_s = time.monotonic()
    for _ in range(5):
        answers = await asyncio.gather(*(api.http.get("/v1/bots") for _ in range(20)))
        assert all(answer.is_success for answer in answers)
    assert 1 <= pings.pending_msgs <= 1 + (time.monotonic() - began_s) / FRESH_FOR_S
