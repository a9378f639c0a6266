"""`tenk admin bot token`, `tenk bot` with a token, and the warning in `tenk play`."""

import asyncio
import json
import shutil
from pathlib import Path

import pytest

from tenthousand.app import nats_users
from tenthousand.store.tokens import token_hash
from tests.support.base_path_proxy import behind_a_proxy
from tests.support.bot_kit import EXAMPLE, TROUBLED, moves_of, worker
from tests.support.bot_sockets import bot_socket, lists_outside_bots
from tests.support.forked import tenk
from tests.support.players import QUICK
from tests.support.terminal import Terminal
from tests.support.up import one_line_error
from tests.support.waiting import until

CAREFUL = f"{EXAMPLE}:move"


@pytest.fixture
def admin(idle_stack, tmp_path):
    async def run(*words, **variables):
        variables = {"TENK_DATABASE_URL": idle_stack.database_url, **variables}
        return await asyncio.to_thread(tenk, tmp_path, "admin", "bot", *words, **variables)

    return run


async def test_a_token_is_issued_listed_replaced_and_revoked(admin, idle_stack):
    first = await admin("token", "mine", "--reason=For Ana")
    (token,) = first.stdout.splitlines()
    assert (first.returncode, first.stderr) == (0, "")
    second = await admin("token", "mine", "--json")
    assert "no longer works" in second.stderr
    new = json.loads(second.stdout)["token"]
    (row,) = await idle_stack.sql.fetch("SELECT name, token_hash FROM bot_tokens")
    assert (tuple(row), new == token) == (("mine", token_hash(new)), False)
    assert [each["name"] for each in json.loads((await admin("tokens", "--json")).stdout)] == [
        "mine"
    ]
    revoked = await admin("revoke", "mine")
    assert (revoked.returncode, "NATS password that it has still works" in revoked.stderr) == (
        0,
        True,
    )
    assert (await admin("tokens")).stdout == "There are none.\n"
    for words, cause in (
        (("revoke", "mine"), "There is no bot 'mine' with a token."),
        (("token", "expert"), "built-in level"),
        (("token", "a.>"), "lower-case"),
    ):
        assert cause in one_line_error(await admin(*words))
    actions = await idle_stack.sql.fetch("SELECT action, target, reason FROM actions ORDER BY id")
    assert list(map(tuple, actions)) == [
        ("issue_bot_token", "mine", "For Ana"),
        ("issue_bot_token", "mine", None),
        ("revoke_bot_token", "mine", None),
    ]


async def test_revoking_ends_the_password_too_and_needs_no_database(admin, idle_stack, tmp_path):
    users = tmp_path / "users.conf"
    shutil.copy(Path(__file__).parents[1] / "data/nats-users-0.1.0.conf", users)
    for name in ("both", "kept", "alone"):
        nats_users.add_user(users, "bot", name)
        await idle_stack.bot_token(name)
    with_file = {"TENK_NATS_USERS_PATH": str(users)}
    assert (await admin("revoke", "both", **with_file)).returncode == 0
    assert (await admin("revoke", "kept", "--only-token", **with_file)).returncode == 0
    done = await admin("revoke", "alone", **with_file, TENK_DATABASE_URL="")
    assert (done.returncode, "If alone has a token too, that still works" in done.stderr) == (
        0,
        True,
    )
    assert {"both", "kept", "alone"} & set(nats_users.list_users(users, "bot")) == {"kept"}
    assert await idle_stack.sql.fetchval("SELECT array_agg(name) FROM bot_tokens") == ["alone"]


async def test_the_kit_plays_through_a_restart_and_exits_when_revoked(api, stack, admin, tmp_path):
    token = await stack.bot_token("careful")
    with worker(tmp_path, CAREFUL, "--url", stack.url, "--token", token) as careful:
        await careful.says("careful is ready")
        await stack.stop("gateway")
        await careful.says("Trying again.")
        await stack.start("gateway")
        await careful.says("Connected again.")
        table = await api.game(1, bots=["careful"] * 2, rules=QUICK)
        await table.finish()
        assert {move["by"] for seat in (1, 2) for move in moves_of(await table.log(), seat)} == {
            "bot"
        }
        await admin("revoke", "careful")
        await careful.says("It may have been revoked")
        assert await until(careful.process.poll) == 1


async def test_the_kit_works_under_a_sub_path_with_its_settings_in_variables(idle_stack, tmp_path):
    async with behind_a_proxy(idle_stack, strips=True) as proxy:
        token = await idle_stack.bot_token("careful")
        with worker(tmp_path, CAREFUL, TENK_URL=proxy.site, TENK_BOT_TOKEN=token) as careful:
            await careful.says(f"tenk play --bots careful --url {proxy.site}")


async def test_an_author_on_the_socket_is_told_why_the_fallback_played(api, stack, tmp_path):
    (tmp_path / "bot.py").write_text(TROUBLED)
    arguments = (f"{tmp_path / 'bot.py'}:move", "--url", stack.url)
    with worker(tmp_path, *arguments, TENK_BOT_TOKEN=await stack.bot_token("mine")) as mine:
        await mine.says("mine is ready")
        table = await api.game(1, preset="solo", bots=["mine"] * 3, rules={"opening": 2000})
        while (await table.move())["table"]["turn"]["seat"] == 0:
            pass
        for words in ("KeyError: 'oops'", "invalid. ", "late. No answer came within 3 s."):
            await mine.says(words)


async def test_a_wrong_token_name_or_address_gets_one_line(gateway_with, idle_stack, tmp_path):
    await gateway_with()
    url, token = idle_stack.url, await idle_stack.bot_token("mine")
    for arguments, cause in (
        (("--url", url, "--token", "bot-wrong"), "This token belongs to no bot"),
        (("--url", url, "--token", token, "--name=other"), "is for the bot mine, and not other"),
        (("--url", f"{url}/elsewhere", "--token", token), "Cannot open the bots' socket"),
        (("--url", "dice.example", "--token", token), "is not an address"),
        (("--url", url, "--name=mine"), "--url needs the bot's token"),
        ((), "Give --token"),
    ):
        line = one_line_error(await asyncio.to_thread(tenk, tmp_path, "bot", CAREFUL, *arguments))
        assert (cause in line, token in line) == (True, False), line


@pytest.mark.local_programs
@pytest.mark.slow
async def test_under_tenk_up_both_kinds_of_bot_are_online_after_nats_reloads(up, up_api):
    async def issue(*words):
        return (await asyncio.to_thread(tenk, up.home, "admin", "bot", *words)).stdout.strip()

    token, nats_url = await issue("token", "remote"), await issue("add", "direct")
    with (
        worker(up.home, CAREFUL, "--token", token),
        worker(up.home, CAREFUL, "--name=direct", TENK_NATS_URL=nats_url),
    ):
        await lists_outside_bots(up_api, {"remote": True, "direct": True})
        table = await up_api.game(1, bots=["remote", "direct"], rules={"target": 4000})
        await table.finish()
    log = await table.log()
    assert {move["by"] for seat in (1, 2) for move in moves_of(log, seat)} == {"bot"}
    await lists_outside_bots(up_api, {"remote": False})
    assert not [path for path in (up.data / "logs").iterdir() if token in path.read_text()]


@pytest.mark.slow
async def test_the_terminal_warns_of_a_bot_that_is_not_online(stack, tmp_path):
    arguments = ("--name=Ana", "--friends", "--bots=mine,exprt,easy")
    with Terminal(tmp_path, "play", *arguments, TENK_URL=stack.url) as terminal:
        await terminal.answer("Did you mean expert", "no\n")
        await terminal.shows(r"Not online: exprt, mine\. Medium moves")
        async with bot_socket(stack, await stack.bot_token("mine")):
            await terminal.shows(r"Not online: exprt\. ")
            await terminal.answer("Enter start", "\n")
            await terminal.shows(r"Enter ready[\s\S]*Not online: exprt\. ")
