"""The list of forbidden words, by an operator's routes and commands."""

import asyncio
import json

from tenthousand.game.word_list import MAX_ENTRIES
from tests.support import up
from tests.support.forked import tenk
from tests.support.http import http_client
from tests.support.players import ok, refusal
from tests.support.ports import free_port
from tests.support.up import one_line_error

WORDS = "/v1/operator/words"
INVALID = (400, "invalid")


async def test_a_new_name_is_refused_at_once_on_every_gateway_and_an_old_one_stays(
    api, stack, operator
):
    async def put(words, **more):
        return await operator.ask("PUT", WORDS, json={"words": words, **more})

    async def check(**body):
        return await operator.post(f"{WORDS}/check", json=body)

    await stack.start("gateway 2", port=(port := free_port()))
    assert ok(await operator.ask("GET", WORDS)) == {"words": []}
    async with http_client(base_url=f"http://127.0.0.1:{port}") as other:
        ok(await other.post("/v1/guests", json={"name": "Weasel"}))
        early = await api.guest("Rat")
        for _ in range(2):
            stored = ok(await put([" rat ", "", "*weasel*", "rat"], reason="Rodents"))
        assert stored == ok(await operator.ask("GET", WORDS)) == {"words": ["rat", "*weasel*"]}
        refused = await other.post("/v1/guests", json={"name": "xW3ASELx"})
    assert refusal(refused) == INVALID
    assert "weasel" not in refused.text.lower()
    assert refusal(await early.ask("PATCH", "/v1/guests/me", json={"name": "R.4.T"})) == INVALID
    assert ok(await early.ask("GET", "/v1/guests/me"))["name"] == "Rat"
    ok(await early.ask("PATCH", "/v1/guests/me", json={"name": "Pirate"}))

    assert ok(await check(name="Big Rat")) == {"forbidden_by": "rat"}
    assert ok(await check(name="Big Rat", words=[])) == {"forbidden_by": None}
    for bad in (check(name="\0"), put(["a\0"]), put(["a"], reason=""), put("rat"), put([1])):
        assert refusal(await bad) == INVALID
    actions = ok(await operator.ask("GET", "/v1/operator/actions"))["actions"]
    assert [a["reason"] for a in actions if a["action"] == "set_words"] == ["Rodents"]

    longest = [f"word{number:09}" for number in range(MAX_ENTRIES)]
    assert ok(await put(longest))["words"] == longest
    assert ok(await check(name=longest[-1]))["forbidden_by"] == longest[-1]
    ok(await put([]))
    await api.guest("Rat")


async def test_the_command_reads_a_file_as_an_editor_saves_it(idle_stack, tmp_path):
    async def words(*arguments, **more):
        more["TENK_DATABASE_URL"] = idle_stack.database_url
        return await asyncio.to_thread(tenk, tmp_path, "admin", "words", *arguments, **more)

    file = tmp_path / "words.txt"
    file.write_bytes("\ufeffrat \r\n\r\n# Others\r\n\t*wéasel*\r\n".encode())
    assert (await words("set", str(file))).stdout == "The list now has 2 words.\n"
    assert (await words("try", "R4T")).stdout == "Forbidden by: rat\n"
    for encoding, line in (("cp1252", 2), ("utf-16", 1)):
        file.write_bytes("vole\nwéasel".encode(encoding))
        assert f"Line {line} of {file} is not UTF-8" in one_line_error(
            await words("set", str(file))
        )
    assert "No such file" in one_line_error(await words("set", str(tmp_path / "none")))
    assert "is empty" in one_line_error(await words("set", "-", typed="\n"))
    assert (await words()).stdout == "rat\n*wéasel*\n"
    await words("set", "-", typed="vole\n")
    assert (await words("show", "--json")).stdout == '{"words":["vole"]}\n'
    assert (await words("clear")).stdout == "The list now has 0 words.\n"


async def test_a_word_that_the_locale_cannot_encode_is_printed_escaped(stack, operator, tmp_path):
    ok(await operator.ask("PUT", WORDS, json={"words": ["wéasel"]}))
    variables = {"TENK_DATABASE_URL": stack.database_url, "PYTHONIOENCODING": "ascii"}
    done = await asyncio.to_thread(up.tenk, tmp_path, "admin", "words", **variables)
    assert (done.returncode, done.stdout) == (0, "w\\xe9asel\n")


async def test_an_outside_bots_name_is_checked_too(api, operator):
    ok(await operator.ask("PUT", WORDS, json={"words": ["rat", "hard"]}))
    ana = await api.guest()
    opening = {"preset": "classic", "bots": ["bo-is-a-rat"]}
    assert refusal(await ana.post("/v1/tables", json=opening)) == INVALID
    table = (await ana.open(bots=["hard"]))["id"]
    assert refusal(await ana.send(table, type="add_bot", bot="bo-is-a-r4t")) == INVALID
    ok(await ana.send(table, type="add_bot", bot="pirate"))


async def test_the_longest_list_fits_a_request_with_every_letter_escaped(operator):
    words = [chr(0x430 + n // 32) + chr(0x430 + n % 32) * 19 for n in range(1_000)]
    answer = await operator.ask("PUT", WORDS, content=json.dumps({"words": words}))
    assert ok(answer) == {"words": words}
