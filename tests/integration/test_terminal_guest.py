"""`tenk guest`, and a terminal's part in a guest who has several devices."""

import asyncio
import json
import re

import pytest

from tests.support.forked import tenk
from tests.support.players import QUICK, ok, refusal
from tests.support.terminal import Terminal
from tests.support.up import one_line_error

pytestmark = pytest.mark.slow


async def test_a_guest_comes_to_a_terminal_lists_their_games_and_is_erased(api, stack, tmp_path):
    async def run(*arguments, **options):
        return await asyncio.to_thread(tenk, tmp_path, *arguments, TENK_URL=stack.url, **options)

    assert "Nobody has played" in one_line_error(await run("guest", "games"))
    table = await api.game(1, bots=["easy"], rules={**QUICK, "turn_seconds": 0})
    ana, view = table.guests[0], await table.persons_turn()
    await ana.open()
    daily = ok(await ana.post("/v1/daily/table"))["id"]
    link = f"({stack.url}/transfer#{ok(await ana.post('/v1/guests/me/transfer'))['code']})."
    assert "You are Ana" in (await asyncio.to_thread(tenk, tmp_path, "guest", "take", link)).stdout
    assert "was used" in one_line_error(await run("guest", "take", link))

    lines = (await run("guest", "games")).stdout.splitlines()
    assert f"{view['code']}  your turn. You 0, Easy bot" in lines[0]
    assert [" starting. " in lines[1], " not started. " in lines[2]] == [True, True]
    assert json.loads((await run("guest", "export")).stdout)["id"] == ana.id
    with Terminal(tmp_path, "watch", daily, TENK_URL=stack.url) as terminal:
        await terminal.shows("Ana sits down")
    code = re.search(r"/transfer#(\w+)", (await run("guest", "transfer")).stdout)[1]
    assert ok(await api.http.post("/v1/guests/transfer", json={"code": code}))["id"] == ana.id
    with Terminal(tmp_path, "play", f"{stack.url}/join/{view['code']}.") as terminal:
        await terminal.answer(r"Your name\? \[Ana\]", "\n")
        await terminal.shows(r"Ana \(you\)[\s\S]*Your turn")
        await terminal.has_title("Your turn · Ten Thousand")

    assert (await run("guest", "erase", typed="\n")).returncode == 1
    assert "erased" in (await run("guest", "erase", typed="yes\n")).stdout
    assert refusal(await ana.ask("GET", "/v1/guests/me")) == (401, "unauthenticated")
    assert next(tmp_path.rglob("guests.json")).read_text() == "[]"


async def test_a_terminal_does_not_offer_the_name_of_a_guest_erased_elsewhere(api, stack, tmp_path):
    ana = await api.guest()
    code = ok(await ana.post("/v1/guests/me/transfer"))["code"]
    await asyncio.to_thread(tenk, tmp_path, "guest", "take", code, TENK_URL=stack.url)
    await ana.ask("DELETE", "/v1/guests/me")
    with Terminal(tmp_path, "play", TENK_URL=stack.url) as terminal:
        await terminal.shows(r"Your name\? \[Player\]")


async def test_reading_from_a_service_with_other_data_does_not_lose_the_saved_token(
    api, stack, tmp_path
):
    async def run(*arguments):
        return await asyncio.to_thread(tenk, tmp_path, "guest", *arguments, TENK_URL=stack.url)

    await run("take", ok(await (await api.guest()).post("/v1/guests/me/transfer"))["code"])
    await stack.sql.execute("CREATE TABLE away AS TABLE guest_tokens; DELETE FROM guest_tokens")
    assert (await run("export")).returncode == 1
    await stack.sql.execute("INSERT INTO guest_tokens TABLE away; DROP TABLE away")
    assert json.loads((await run("export")).stdout)["name"] == "Ana"
