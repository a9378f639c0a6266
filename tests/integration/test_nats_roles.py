"""What a reader's and an outside bot's NATS users can and cannot do."""

import asyncio
import json
import shutil
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from subprocess import PIPE

import nats
import pytest

from tenthousand.app import nats_users
from tenthousand.bus.owners import partition_of
from tenthousand.bus.streams import EVENTS, ensure_streams
from tests.support.bot_kit import EXAMPLE, worker
from tests.support.logs import of_type
from tests.support.own_nats import OwnNats
from tests.support.players import QUICK, sensible_move
from tests.support.up import TENK, one_line_error, tenk, user_environment
from tests.support.waiting import until
from workbench.cluster_nats import find_cluster_nats

pytestmark = [pytest.mark.slow, pytest.mark.local_programs]

RELEASED_PASSWORD = "0" * 48


async def admin(up, *words):
    return await asyncio.to_thread(tenk, up.home, "admin", *words)


@asynccontextmanager
async def issued(up, role, name):
    done = await admin(up, role, "add", name, "--json")
    assert (done.returncode, done.stderr) == (0, "")
    given = json.loads(done.stdout)
    assert given["password"] not in (up.data / "users.conf").read_text()
    async with connected(given["url"], given["inbox_prefix"]) as client_and_complaints:
        yield client_and_complaints


@asynccontextmanager
async def connected(url, inbox_prefix):
    complaints = []

    async def complain(error):
        complaints.append(str(error).lower())

    client = await nats.connect(
        url, inbox_prefix=inbox_prefix, error_cb=complain, allow_reconnect=False
    )
    try:
        yield client, complaints
    finally:
        await client.close()


async def assert_refused(client, complaints, *, hearing, saying):
    for subject in hearing:
        await client.subscribe(subject)
    for subject in saying:
        await client.publish(subject, b"{}")
    expected = [f'subscription to "{each}"' for each in hearing]
    expected += [f'publish to "{each}"' for each in saying]
    await until(lambda: len(complaints) >= len(expected))
    assert [each for each in expected if each.lower() not in " ".join(complaints)] == []


async def test_a_reader_can_only_consume_events_and_daily_news(up, up_api):
    table = await up_api.game()
    async with issued(up, "reader", "stats") as (reader, complaints):
        jetstream = reader.jetstream()
        pulled = await jetstream.pull_subscribe("tenk.events.>", "stats", stream="TENK_EVENTS")
        (first,) = await pulled.fetch(1, timeout=20)
        await first.ack_sync()
        assert json.loads(first.data) == (await table.log())[0]
        news = await jetstream.subscribe("tenk.daily.>", stream="TENK_DAILY", ordered_consumer=True)
        assert (await news.next_msg(timeout=20)).subject == "tenk.daily.opened"
        assert complaints == []

        private = ["tenk_private.events.>", "tenk_private.updates.*", "_INBOX_tenk.>"]
        await assert_refused(
            reader,
            complaints,
            hearing=[">", "tenk.bots.careful", "_INBOX.>", *private],
            saying=[
                *(f"tenk.events.{table.id}.banked", "tenk.daily.revealed"),
                f"tenk_private.tables.{partition_of(table.id)}",
                *("$JS.API.CONSUMER.CREATE.TENK_SEALED", "$JS.API.STREAM.MSG.GET.TENK_SEALED"),
                *("$JS.API.STREAM.PURGE.TENK_EVENTS", "$JS.API.STREAM.DELETE.TENK_EVENTS"),
                "$JS.API.STREAM.CREATE.MINE",
            ],
        )
        assert (await admin(up, "reader", "list")).stdout == "stats\n"
        assert (await admin(up, "reader", "revoke", "stats")).returncode == 0
        await until(lambda: reader.is_closed)


@pytest.mark.parametrize("v2", [False, True])
async def test_a_reader_of_release_0_1_0_may_acknowledge_in_either_form(tmp_path, v2):
    users = tmp_path / "users.conf"
    shutil.copy(Path(__file__).parents[1] / "data/nats-users-0.1.0.conf", users)
    async with OwnNats(tmp_path) as server:
        services_url = f"nats://tenk:secret@{server.address}"
        nats_users.set_services_user(users, services_url)  # as `tenk up` does
        fresh = nats_users.add_user(users, "reader", "fresh")
        config = f'authorization {{ include "users.conf" }}\nfeature_flags {{ js_ack_fc_v2: {v2} }}'
        await server.start(config, program=find_cluster_nats())
        async with await nats.connect(services_url) as services:
            await ensure_streams(services.jetstream(), None)
            # NATS sends no more than 2 MB to a reader that does not answer its flow control.
            for _ in range(20):
                await services.jetstream().publish("tenk.events.t.rolled", bytes(500_000))

        for name, password in (("released", RELEASED_PASSWORD), ("fresh", fresh)):
            url = f"nats://reader-{name}:{password}@{server.address}"
            async with connected(url, f"_INBOX_reader-{name}") as (reader, complaints):
                jetstream = reader.jetstream()
                pulled = await jetstream.pull_subscribe("tenk.events.>", name, stream=EVENTS)
                (first,) = await pulled.fetch(1, timeout=20)
                assert first.reply.split(".").index(EVENTS) == (4 if v2 else 2)
                await first.ack_sync(timeout=20)
                pushed = await jetstream.subscribe(
                    "tenk.events.>", stream=EVENTS, ordered_consumer=True
                )
                for _ in range(20):
                    await pushed.next_msg(timeout=20)
                assert complaints == []

                sealed = [
                    "$JS.ACK.TENK_SEALED.theirs.1.1.1.1.1",
                    "$JS.ACK.TENK_SEALED.theirs.TENK_EVENTS.1.1.1.1",
                    "$JS.ACK._.account.TENK_SEALED.theirs.1.1.1.1.1",
                    "$JS.FC.TENK_SEALED.theirs.TENK_EVENTS",
                    "$JS.FC._.account.TENK_SEALED.theirs.1",
                ]
                await assert_refused(reader, complaints, hearing=[], saying=sealed)


async def test_a_bot_whose_user_may_not_announce_it_plays_all_the_same(tmp_path):
    """Release 0.1.0 let a bot publish nothing."""
    allowed = {"subscribe": {"allow": ["tenk.bots.>"]}, "allow_responses": True}
    users = [{"user": "tenk", "password": "secret"}]
    users += [{"user": "old", "password": "old", "permissions": allowed}]
    async with OwnNats(tmp_path) as server:
        await server.start(f"authorization {{ users = {json.dumps(users, indent=2)} }}")
        url = f"nats://old:old@{server.address}"
        with worker(tmp_path, f"{EXAMPLE}:move", "--name=old", TENK_NATS_URL=url):
            await until(lambda: "Publish Violation" in (tmp_path / "nats.log").read_text())
            async with await nats.connect(f"nats://tenk:secret@{server.address}") as services:
                assert (await services.request("tenk.bots.old", b"{}", timeout=20)).data == b""


async def test_an_outside_bot_can_only_answer_its_own_requests(up, up_api):
    async with issued(up, "bot", "careful") as (bot, complaints):

        async def answer(request):
            move = sensible_move(json.loads(request.data)["table"])
            await request.respond(json.dumps(move).encode())

        await bot.subscribe("tenk.bots.careful", queue="careful", cb=answer)
        await bot.subscribe("tenk.bots.careful.refused")
        table = await up_api.game(1, preset="solo", bots=["careful"], rules=QUICK)
        await table.finish()
        assert {roll["by"] for roll in of_type(await table.log(), "rolled")} == {"person", "bot"}
        assert complaints == []

        await assert_refused(
            bot,
            complaints,
            hearing=["tenk.bots.other", "tenk.bots.*", "tenk_private.bots.medium", "tenk.events.>"],
            saying=[
                *("tenk.bots.other", "tenk.bots.careful.refused", "_INBOX_tenk.tables.x"),
                *("tenk_private.online.other", "$SYS.REQ.ACCOUNT.PING.CONNZ"),
                *(f"tenk_private.tables.{partition_of(table.id)}", "$JS.API.STREAM.LIST"),
            ],
        )
    for name, cause in (("careful", "Revoke it"), ("hard", "built-in"), ("a.>", "lower-case")):
        assert cause in one_line_error(await admin(up, "bot", "add", name))

    url = (await admin(up, "bot", "add", "second")).stdout.strip()
    await up.stop()
    await up.start()
    words = ("bot", Path(__file__).parents[2] / "docs/examples/careful_bot.py:move", "--name=other")
    posing = await asyncio.to_thread(tenk, up.home, *words, TENK_NATS_URL=url)
    assert "may not play as other" in one_line_error(posing)

    # With a bot's URL in the shell, commands that need no NATS still find the local stack.
    in_its_shell = partial(asyncio.to_thread, tenk, up.home, TENK_NATS_URL=url)
    assert (await in_its_shell("admin", "auditor", "list")).returncode == 0
    assert "set TENK_DATABASE_URL too" in one_line_error(await in_its_shell("status"))
    playing = await asyncio.create_subprocess_exec(
        *(TENK, *words[:2], "--name=second"),
        env=user_environment(up.home, TENK_NATS_URL=url),
        stdout=PIPE,
        stderr=PIPE,
    )
    assert b"is ready" in await playing.stdout.readline()
    assert (await in_its_shell("admin", "bot", "revoke", "second")).returncode == 0
    assert b"may have been revoked" in (await playing.communicate())[1]
