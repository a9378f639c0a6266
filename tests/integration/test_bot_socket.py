"""The bots' socket, and its bridge to NATS."""

import asyncio
import json
import socket

from nats.errors import NoRespondersError

from tenthousand.runtime.tasks import background
from tenthousand_gateway import limits
from tests.support.bot_sockets import bot_socket
from tests.support.guards import few, metric
from tests.support.logs import of_type
from tests.support.players import QUICK, refusal, sensible_move
from tests.support.ports import free_port
from tests.support.stack import OPERATOR_TOKEN
from tests.support.waiting import WAIT_TIMEOUT_S, until

REQUEST = b'{"table": {"id": "t"}}'


def bots_moves(log):
    return [event for event in of_type(log, "rolled", "kept", "banked") if event["by"] != "person"]


def signed(version):
    return lambda view: sensible_move(view) | {"version": version}


async def has_no_subscriber(stack, name):
    try:
        await stack.nats.request(f"tenk.bots.{name}", b"not a request", timeout=0.2)
    except NoRespondersError:
        return True
    except TimeoutError:
        return False


async def test_copies_on_two_gateways_and_on_nats_share_a_game(api, stack):
    async def answer(request):
        await request.respond(json.dumps(signed("c")(json.loads(request.data)["table"])).encode())

    token, port = await stack.bot_token("mine"), free_port()
    await stack.start("gateway 2", port=port)
    await stack.nats.subscribe("tenk.bots.mine", queue="mine", cb=answer)
    async with (
        bot_socket(stack, token) as one,
        bot_socket(stack, token, port=port) as other,
        one.playing(signed("a")),
        other.playing(signed("b")),
    ):
        table = await api.game(1, bots=["mine"] * 5, rules={"target": 4000})
        await table.finish()
    assert one.frames[0] == {"type": "heartbeat", "bot": "mine"}
    request = one.of_type("request")[0]
    assert request.keys() == {"type", "id", "table"}
    assert {seat["guest"] for seat in request["table"]["seats"]} == {None}
    moves = {
        (move["by"], move["bot"], move["bot_version"]) for move in bots_moves(await table.log())
    }
    assert moves == {("bot", "mine", version) for version in "abc"}


async def test_a_wrong_or_late_answer_gets_the_fallback_and_its_reason(api, stack):
    async with bot_socket(stack, await stack.bot_token("mine")) as bot:
        table = await api.game(1, bots=["mine"] * 5, rules={"target": 10_000})
        async with background(table.finish()):
            for spoil, code in (
                ({"decision": 0}, "stale"),
                ({"type": "dance"}, "invalid"),
                ({"padding": "x" * 20_000}, "too_large"),
            ):
                request = await bot.next("request")
                await bot.send(id=request["id"], **sensible_move(request["table"]) | spoil)
                fallback, decision = (
                    await bot.next("fallback"),
                    request["table"]["turn"]["decision"],
                )
                assert (fallback["table"], fallback["decision"]) == (table.id, decision)
                assert fallback["code"] == code
            first, repeat = await bot.next("request"), await bot.next("request")
            assert (first["table"], first["id"] == repeat["id"]) == (repeat["table"], False)
            assert (await bot.next("fallback"))["code"] == "late"
            for _ in range(2):  # the second comes 1.5 s later, when `first` has expired
                await bot.next("request")
            await bot.send(id=first["id"], **sensible_move(first["table"]))
            assert (await bot.next("refused"))["code"] == "not_found"
    assert {move["by"] for move in bots_moves(await table.log())} == {"fallback"}


async def test_a_bad_frame_is_refused_and_reaches_no_subject(gateway_with, idle_stack):
    await gateway_with()
    nats = idle_stack.nats
    async with (
        bot_socket(idle_stack, await idle_stack.bot_token("mine")) as bot,
        bot_socket(idle_stack, await idle_stack.bot_token("other")) as other,
    ):
        heard = await nats.subscribe("tenk.wanted")
        asking = asyncio.create_task(nats.request("tenk.bots.other", REQUEST, WAIT_TIMEOUT_S))
        others_id = (await other.next("request"))["id"]
        for frame, command, code in (
            (b"\xff", None, "invalid"),
            ("[]", None, "invalid"),
            ('{"id": 1}', None, "invalid"),
            ('{"type": "roll", "decision": 1}', None, "invalid"),
            ('{"id": "tenk.wanted"}', "tenk.wanted", "not_found"),
            (json.dumps({"id": others_id}), others_id, "not_found"),
        ):
            await bot.connection.send(frame)
            refused = await bot.next("refused")
            assert (refused["command"], refused["code"]) == (command, code)
        await other.send(id=others_id, mark="theirs")
        assert json.loads((await asking).data)["mark"] == "theirs"
        await other.send(id=others_id)
        assert (await other.next("refused"))["code"] == "not_found"

        await nats.publish("tenk.bots.mine", REQUEST, reply="tenk.wanted")
        for garbage in (b"", b'{"table": "\xff"}'):
            await nats.publish("tenk.bots.mine", garbage, reply=nats.new_inbox())
            await nats.publish("tenk.bots.mine.refused", garbage)
        await nats.publish("tenk.bots.mine", b'{"table": "last"}', reply=nats.new_inbox())
        assert (await bot.next("request"))["table"] == "last"
        assert (heard.pending_msgs, bot.of_type("fallback")) == (0, [])


async def test_only_frames_that_answer_nothing_are_rate_limited(gateway_with, idle_stack):
    api = await gateway_with("tables", COMMANDS=few(limits.COMMANDS, 60))
    async with bot_socket(idle_stack, await idle_stack.bot_token("mine")) as bot:
        for _ in range(61):
            await bot.send(id="unknown")
            refused = await bot.next("refused")
        assert refused["code"] == "rate_limited"
        async with bot.playing():
            tables = [await api.game(1, bots=["mine"] * 5, rules=QUICK) for _ in range(10)]
            await asyncio.gather(*(table.finish() for table in tables))
    moves = [move for table in tables for move in bots_moves(await table.log())]
    assert len(moves) > 200
    assert {move["by"] for move in moves} == {"bot"}


async def test_requests_that_wait_for_an_answer_are_bounded(gateway_with, idle_stack):
    await gateway_with(MAX_BOT_REQUESTS=3)
    nats = idle_stack.nats

    async def ask(table):
        request = json.dumps({"table": table}).encode()
        await nats.publish("tenk.bots.mine", request, reply=nats.new_inbox())

    async with bot_socket(idle_stack, await idle_stack.bot_token("mine")) as bot:
        for table in range(3):
            await ask(table)
            await bot.next("request")
        await ask("dropped")
        await bot.next("heartbeat")  # by now the first three have expired
        await ask("taken")
        await bot.next("request")
    assert [request["table"] for request in bot.of_type("request")] == [0, 1, 2, "taken"]


async def test_a_bot_that_never_reads_is_cut_off(gateway_with, idle_stack):
    await gateway_with(SLOW_READER_TIMEOUT_S=1)
    stack, before = idle_stack, metric("tenk_slow_clients_total")
    small = socket.socket()
    small.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    await asyncio.to_thread(small.connect, ("127.0.0.1", stack.port))
    token, request = await stack.bot_token("mine"), json.dumps({"table": "x" * 10_000}).encode()
    async with bot_socket(stack, token, sock=small, max_queue=1, close_timeout=0):
        for _ in range(200):
            await stack.nats.publish("tenk.bots.mine", request, reply=stack.nats.new_inbox())
        await until(lambda: metric("tenk_slow_clients_total") > before)
        await until(lambda: has_no_subscriber(stack, "mine"))


async def test_a_bots_token_opens_only_this_socket_and_no_other_token_does(api, stack):
    guest, token = await api.guest(), await stack.bot_token("mine")
    staff = [await stack.add_staff(role, "mine") for role in ("operator", "auditor")]
    for other in (guest.token, OPERATOR_TOKEN, *staff, "", token[:-1]):
        async with bot_socket(stack, other, accepted=False) as bot:
            assert (bot.frames[0]["code"], await bot.close_code()) == ("unauthenticated", 1008)
    async with bot_socket(stack, None, accepted=False) as bot:
        assert (bot.frames[0]["code"], await bot.close_code()) == ("invalid", 1008)
    for path in ("/v1/guests/me", "/v1/operator/status", "/v1/audit/games"):
        answer = await api.http.get(path, headers={"Authorization": f"Bearer {token}"})
        assert refusal(answer) == (401, "unauthenticated")
    async with api.socket((await guest.open())["id"], token=token) as at_a_table:
        assert (await at_a_table.receive())["code"] == "unauthenticated"


async def test_wrong_tokens_and_open_sockets_are_limited(gateway_with, idle_stack):
    two = limits.BOT_SOCKETS._replace(per_address=2)
    await gateway_with(WRONG_TOKENS=few(limits.WRONG_TOKENS, 2), BOT_SOCKETS=two)
    token = await idle_stack.bot_token("mine")
    async with bot_socket(idle_stack, token):
        for code, closed in [("unauthenticated", 1008)] * 2 + [("rate_limited", 1013)]:
            async with bot_socket(idle_stack, "bot-wrong", accepted=False) as bot:
                assert (bot.frames[0]["code"], await bot.close_code()) == (code, closed)
        async with (
            bot_socket(idle_stack, token),
            bot_socket(idle_stack, token, accepted=False) as bot,
        ):
            assert "Too many bots' sockets" in bot.frames[0]["detail"]


async def test_a_replaced_token_ends_only_its_own_sockets(gateway_with, idle_stack):
    await gateway_with()
    stack = idle_stack
    async with (
        bot_socket(stack, await stack.bot_token("mine")) as old,
        bot_socket(stack, await stack.bot_token("other")) as other,
    ):
        await stack.bot_token("mine")
        assert (await old.next("refused"))["code"] == "unauthenticated"
        assert await old.close_code() == 1008
        await until(lambda: has_no_subscriber(stack, "mine"))
        await stack.nats.publish("tenk.bots.other", REQUEST, reply=stack.nats.new_inbox())
        await other.next("request")
        await stack.stop("gateway")
        assert await other.close_code() == 1012


async def test_a_socket_outlasts_a_short_loss_of_nats_and_is_closed_in_a_long_one(
    api, stack, nats_link
):
    await stack.restart("gateway", nats_url=nats_link.url)
    token = await stack.bot_token("mine")
    async with bot_socket(stack, token) as bot:
        nats_link.cut()
        await until(lambda: has_no_subscriber(stack, "mine"))
        nats_link.restore()

        async def is_subscribed():
            return not await has_no_subscriber(stack, "mine")

        await until(is_subscribed)
        async with bot.playing():
            table = await api.game(1, bots=["mine"] * 2, rules=QUICK)
            await table.finish()
        assert {move["by"] for move in bots_moves(await table.log())} == {"bot"}
        nats_link.cut()
        assert await bot.close_code() == 1012
    async with bot_socket(stack, token, accepted=False) as bot:
        assert (bot.frames[0]["code"], await bot.close_code()) == ("unavailable", 1013)
    assert refusal(await api.http.get("/v1/bots")) == (503, "unavailable")
