"""The Watch page, which shows one listed game after another with nobody at the controls."""

import json

import pytest
from playwright.async_api import expect

from tenthousand.bus.messages import Intervene
from tests.support.devices import HOST, LAPTOP, NO_CLOCK
from tests.support.http_proxy import HttpProxy
from tests.support.players import QUICK, Table
from tests.support.waiting import until

pytestmark = pytest.mark.slow

STALL_MS = 60_000
LOST = ("WebSocket connection to", "net::ERR_")
FAKE_WAKE_LOCK = """Object.defineProperty(navigator, "wakeLock", {value: {
  request: async (kind) => (window.locked = kind, {released: false, release() {}}),
}})"""


async def game_of(api, name, listing="watch"):
    """A game at the turn of the guest with this name."""
    guests = [await api.guest(name), await api.guest(f"Not {name}")]
    table = (await guests[0].open(rules=QUICK | NO_CLOCK, listing=listing))["id"]
    await guests[1].do(table, type="join")
    await guests[0].do(table, type="start")
    for guest in guests:
        await guest.do(table, type="ready", entropy="00")
    return Table(api, table, guests)


async def watching(room, **options):
    tv = await room.device(LAPTOP, **options)
    await tv.page.clock.install()
    await tv.page.add_init_script(FAKE_WAKE_LOCK)
    await tv.visit("/watch")
    return tv


async def shows(tv, name):
    await expect(tv.page.locator("score-board .who").first).to_have_text(name)


async def test_it_picks_up_a_game_shows_its_result_and_moves_on(room, api, stack, throws):
    await game_of(api, "Private", listing="none")
    tv = await watching(room)
    await tv.is_on("No game is on")
    await tv.sees(f"Play at {HOST}:{stack.port}/open")
    history = await tv.page.evaluate("history.length")

    first = await game_of(api, "Ana")
    await shows(tv, "Ana")
    second = await game_of(api, "Bo")
    others = tv.page.get_by_role("list", name="Other games")
    await expect(others).to_have_text("Bo0Not Bo0")
    throws("1 1 1 1 2 3")
    await second.play_until(lambda view: view["turn"]["seat"] == 1)
    await expect(others).to_have_text("Bo2,000Not Bo0")

    throws("1 1 1 1 2 3", "2 2 3 3 4 6")
    await first.move()
    await expect(tv.dice.first).to_have_attribute("data-face", "1")
    await first.finish()
    await expect(tv.moment).to_have_text("Ana wins!")
    await shows(tv, "Bo")
    await expect(others).to_be_hidden()
    await stack.ask_owner(Intervene(second.id, "close", "Over"))
    await tv.is_on("No game is on")

    assert await tv.page.evaluate("[history.length, locked]") == [history, "screen"]
    assert await tv.page.evaluate("localStorage['tenk.guest']") is None
    assert await stack.sql.fetchval("SELECT count(*) FROM guests") == 6


async def test_the_other_games_are_the_newest(room, api, throws):
    await game_of(api, "Ana")
    tv = await watching(room)
    await shows(tv, "Ana")
    others = tv.page.get_by_role("list", name="Other games")
    for name in ("Bo", "Cy", "Di", "Ed"):
        await game_of(api, name)
        await tv.page.clock.fast_forward(5000)
        await expect(others.get_by_role("listitem").first).to_contain_text(name)
    await expect(others).not_to_contain_text("Bo")


async def test_it_leaves_a_paused_game_and_returns_when_that_resumes(room, api, stack, throws):
    older, newer = await game_of(api, "Ana"), await game_of(api, "Bo")
    tv = await watching(room)
    await shows(tv, "Bo")
    await stack.ask_owner(Intervene(newer.id, "pause", "Lunch"))
    await shows(tv, "Ana")
    await stack.ask_owner(Intervene(older.id, "pause", "Lunch"))
    await tv.is_on("No game is on")
    await stack.ask_owner(Intervene(newer.id, "resume", "Back"))
    await shows(tv, "Bo")


async def test_it_leaves_a_stalled_game_only_for_one_that_may_be_better(room, api, throws):
    await game_of(api, "Ana")
    newer = await game_of(api, "Bo")
    tv = await watching(room)
    await shows(tv, "Bo")
    await tv.page.clock.fast_forward(STALL_MS)
    await shows(tv, "Ana")

    await tv.page.clock.fast_forward(STALL_MS)
    for _ in range(2):  # the second read begins after the first has been judged
        async with tv.page.expect_response("**/v1/tables?*"):
            pass
    await shows(tv, "Ana")
    await newer.move()
    await shows(tv, "Bo")


async def test_it_passes_over_a_game_that_is_refused(room, api, throws):
    await game_of(api, "Ana")
    refused = await game_of(api, "Bo")
    tv = await room.device(LAPTOP)
    frame = {"type": "refused", "command": None, "code": "not_found", "detail": "No such table."}
    hellos = []

    def refuse(socket):
        socket.on_message(lambda hello: (hellos.append(hello), socket.send(json.dumps(frame))))

    await tv.page.route_web_socket(f"**/{refused.id}/socket", refuse)
    await tv.visit("/watch")
    await shows(tv, "Ana")
    assert len(hellos) == 1


@pytest.mark.parametrize("upgrades", ["pass", "strip"])
async def test_it_goes_on_after_an_outage(room, api, stack, throws, upgrades):
    first = await game_of(api, "Ana")
    async with HttpProxy(stack.url, upgrades) as proxy:
        tv = await watching(room, url=proxy.url.replace("127.0.0.1", HOST))
        tv.ignore_errors(*LOST)
        await shows(tv, "Ana")
        proxy.cut()
        await tv.sees("Reconnecting")
        await stack.ask_owner(Intervene(first.id, "close", "Over"))
        second = await game_of(api, "Bo")
        proxy.restore()
        await shows(tv, "Bo")
        await second.move()
        await expect(tv.dice).to_have_count(6)
        await expect(tv.page.get_by_text("Reconnecting")).to_have_count(0)
        await tv.page.close()


async def test_games_that_it_has_left_hold_no_memory(room, api, stack, throws):
    tv = await room.device(LAPTOP)
    tables = [await game_of(api, f"Ana {letter}") for letter in "ABCDEF"]
    await tv.visit("/watch")
    for table in reversed(tables):
        await shows(tv, table.guests[0].name)
        await stack.ask_owner(Intervene(table.id, "close", "Over"))
    await tv.is_on("No game is on")
    session = await tv.page.context.new_cdp_session(tv.page)

    async def instances(module, name):
        main = "document.querySelector('script[type=module]').src"
        expression = f"import(new URL('{module}', {main})).then((it) => it.{name}.prototype)"
        found = await session.send(
            "Runtime.evaluate", {"expression": expression, "awaitPromise": True}
        )
        query = {"prototypeObjectId": found["result"]["objectId"], "objectGroup": "counted"}
        array = (await session.send("Runtime.queryObjects", query))["objects"]
        # A subclass's prototype is found too, but has no id.
        counting = "function () { return this.filter((each) => each.id).length }"
        call = {"objectId": array["objectId"], "functionDeclaration": counting}
        counted = await session.send("Runtime.callFunctionOn", call)
        await session.send("Runtime.releaseObjectGroup", {"objectGroup": "counted"})
        return counted["result"]["value"]

    async def none_is_left():
        kinds = (("listed/shown-game.js", "ShownGame"), ("api/client.js", "TableLink"))
        return [await instances(*kind) for kind in kinds] == [0, 0]

    await until(none_is_left)
