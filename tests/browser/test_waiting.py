"""Nobody waits for someone who has gone, and each wait says what it is for and when it ends."""

import re

import pytest
from playwright.async_api import expect

from tenthousand.bus.messages import Intervene
from tests.support.players import QUICK, Table, ok
from tests.support.waiting import until

pytestmark = pytest.mark.slow

SET_HIDDEN = """(hidden) => {
  Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
  document.dispatchEvent(new Event("visibilitychange"));
}"""
# Stops the page's polling, since a request in flight could take a new ticket after the cancel.
BETWEEN_REQUESTS = "() => new Promise((resolve) => (window.setTimeout = () => resolve()))"


async def footer_says(device, pattern):
    await expect(device.page.locator(".footer p").first).to_have_text(re.compile(pattern))


async def test_find_a_game_seats_no_closed_tab_locked_phone_or_lost_network(room, api, stack):
    async def queue_is(*guests):
        rows = await stack.sql.fetch("SELECT guest FROM tickets")
        return {row["guest"] for row in rows} == {guest.id for guest in guests}

    async def finding(guest):
        phone = await room.device(guest=guest)
        async with phone.page.expect_response("**/matchmaking"):
            await phone.visit("/find")
        return phone

    await stack.stop("scheduler")  # so that no ticket expires, and nobody is seated yet
    ana, bo, cy = [await api.guest(name) for name in ("Ana", "Bo", "Cy")]
    stays, closes, locks = [await finding(guest) for guest in (ana, bo, cy)]
    await closes.page.evaluate(BETWEEN_REQUESTS)
    await closes.page.close()
    async with locks.page.expect_request(lambda request: request.method == "DELETE"):
        await locks.page.evaluate(SET_HIDDEN, True)
    await stays.sees("Looking for other players")
    await locks.page.evaluate(SET_HIDDEN, False)
    await stays.sees("1 other player is waiting too.")
    await until(lambda: queue_is(ana, cy))

    await locks.page.context.set_offline(True)
    await locks.sees("Reconnecting")
    stack.skip(20)
    await stays.sees("Checking who is still here.")
    await stack.start("scheduler")
    await stack.serve_for(15)
    await stays.is_on("How to play")
    assert [seat["guest"] for seat in (await api.view(stays.table))["seats"]] == [
        ana.id,
        None,
        None,
    ]
    await locks.page.close()
    locks.ignore_errors("ERR_INTERNET_DISCONNECTED")


async def test_a_result_follows_its_rematch_from_the_countdown_to_the_end(room, api, stack):
    table = await api.game(rules={**QUICK, "turn_seconds": 0})
    await table.finish()
    ana, bo = table.guests
    asks, stays = await room.at(table, 0), await room.at(table, 1)
    await stack.stop("scheduler")  # so that the briefing lasts, however slow the test is
    await asks.press("Rematch")
    await footer_says(stays, r"A rematch starts in \d+ s")
    await asks.press("Got it")
    await footer_says(asks, r"Waiting for Bo \(away\)\. Starts anyway in \d+ s")

    rematch = Table(api, asks.table, [ana, bo])
    await stack.start("scheduler")
    await stack.serve_for(41)
    await footer_says(stays, r"The rematch has begun without you\.")
    await stays.press("Join the rematch")
    await stays.page.locator("dice-tray").wait_for()
    assert stays.table == rematch.id
    await stays.page.go_back()
    await stays.control("Join the rematch").wait_for()
    await rematch.finish()
    await footer_says(stays, r"The rematch is over\.")
    await stays.press("See the rematch")
    await stays.control("Rematch").wait_for()

    closed = (await ana.do(rematch.id, type="rematch"))["table"]["rematch"]
    await stack.ask_owner(Intervene(closed, "close", "Moving house"))
    await footer_says(stays, "The rematch closed before it was finished")


async def test_an_open_result_and_its_review_lose_an_erased_name(room, api):
    table = await api.game(rules=QUICK)
    winner = (await table.finish())["winners"][0]
    phone = await room.at(table, 1 - winner)
    await phone.press("Review the game")
    await phone.sees("Luck and skill")
    ok(await table.guests[winner].ask("PATCH", "/v1/guests/me", json={"name": "Zelda"}))
    await expect(phone.page).to_have_title(re.compile("Zelda"))
    for part in ("h1", ".standings", "details[open]"):
        await expect(phone.page.locator(part).first).to_contain_text("Zelda")
    assert (await table.guests[winner].ask("DELETE", "/v1/guests/me")).is_success
    await expect(phone.page.locator("main")).not_to_contain_text("Zelda")
    await expect(phone.page).not_to_have_title(re.compile("Zelda"))
    await phone.sees("Luck and skill")
