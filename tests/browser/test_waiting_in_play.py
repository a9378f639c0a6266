"""Waits during a game, stand-ins, the tab's title and the wake lock."""

import pytest
from playwright.async_api import expect

from tests.support.devices import HOST, NO_CLOCK
from tests.support.proxy import Proxy

pytestmark = pytest.mark.slow

HIDE = """() => {
  Object.defineProperty(document, "hidden", {value: true});
  document.dispatchEvent(new Event("visibilitychange"));
}"""
WAKE_LOCK_THAT_NEEDS_A_TAP = """
  window.locks = [];
  let tapped = false;
  addEventListener("pointerup", () => (tapped = true), true);
  navigator.wakeLock = {
    async request() {
      if (!tapped) throw new DOMException("", "NotAllowedError");
      locks.push({released: false, release() { this.released = true; }});
      return locks.at(-1);
    },
  };
"""


async def test_a_wait_for_someone_who_has_gone_says_when_it_ends(room, stack, api, throws):
    timed = await room.at(await api.game(rules={"turn_seconds": 600}), 1)
    await expect(timed.advice).to_have_text("Ana is away.")
    await expect(timed.page.locator(".wait")).to_contain_text("Their turn ends in")

    table = await api.game(rules=NO_CLOCK)
    bo = await room.at(table, 1)
    await expect(bo.advice).to_have_text("Ana is away.")
    await expect(bo.page.locator(".wait")).to_contain_text("A bot can be called in")
    await expect(bo.control("Roll")).to_be_hidden()
    ana = await room.at(table, 0)
    await expect(bo.advice).to_have_text("Waiting for Ana.")
    await ana.page.close()

    stack.skip(121)
    await bo.page.reload()
    await bo.press("Let a bot play for Ana")
    await bo.is_on("Your turn")
    await table.guests[1].do(table.id, type="leave")
    await expect(bo.page.locator(".wait")).to_contain_text("the game closes in 5 min.")


async def test_a_reconnect_leaves_the_seat_with_the_stand_in(room, stack, api, throws):
    table = await api.game(rules=NO_CLOCK)
    async with Proxy(stack.url) as signal:
        ana = await room.at(table, url=signal.url.replace("127.0.0.1", HOST))
        signal.cut()
        await ana.sees("Reconnecting")
        stack.skip(121)
        await table.guests[1].do(table.id, type="call_stand_in", seat=0)
        signal.restore()
        await expect(ana.advice).to_have_text("A bot is playing for you.")
        await table.play_until(lambda view: view["turn"]["dice"])
        await expect(ana.dice).to_have_count(6)
        assert "join" not in [frame["type"] for frame in ana.sent]
        await ana.page.reload()
        await ana.sees("You are back.")
        await ana.page.close()
    ana.ignore_errors("WebSocket connection to", "net::ERR_")


async def test_a_hidden_tab_whose_timers_stand_still_says_whose_turn_it_is(room, api, throws):
    table = await api.game(rules={**NO_CLOCK, "opening": 0})
    bo = await room.at(table, 1, settings={"pace": "relaxed"})
    await expect(bo.page).to_have_title("Ana\N{RIGHT SINGLE QUOTATION MARK}s turn · Ten Thousand")
    await bo.stop_clock()
    await table.move()
    await expect(bo.dice).to_have_count(6)
    await bo.page.evaluate(HIDE)
    await table.play_until(lambda view: view["turn"]["seat"] == 1)
    await expect(bo.page).to_have_title("Your turn · Ten Thousand")
    await bo.is_on("Your turn")


async def test_a_refused_wake_lock_is_asked_for_again_on_a_tap(room, api, throws):
    table = await api.game(rules=NO_CLOCK)
    phone = await room.device(guest=table.guests[0])
    await phone.page.add_init_script(WAKE_LOCK_THAT_NEEDS_A_TAP)
    await phone.visit(f"/table/{table.id}")
    await phone.roll()
    await phone.choose(0)
    await phone.press("Ten Thousand, home")
    await phone.sees("Play with friends")
    assert await phone.page.evaluate("locks.map((lock) => lock.released)") == [True]


async def test_a_watcher_is_offered_a_way_to_bring_their_seat(room, api):
    table = await api.game(rules=NO_CLOCK)
    phone = await room.device()
    await phone.visit(f"/table/{table.id}")
    await phone.press("Bring my seat")
    await expect(phone.page).to_have_url(f"{phone.url}/transfer?then=/table/{table.id}")
