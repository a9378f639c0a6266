"""Names, the list of turns and the pace, while others play."""

import json

import pytest
from playwright.async_api import expect

from tests.support.devices import LAPTOP, NO_CLOCK
from tests.support.logs import of_type
from tests.support.players import QUICK, ok
from tests.support.waiting import until

pytestmark = pytest.mark.slow

LONG = "Maximiliane von Hohenberg-Lind"
ARABIC = "عبد الرحمن بن محمد بن خلدون"
FARKLE = "2 2 3 3 4 6"
IS_WHOLE = """(words) => {
  const [box, felt] = [words, words.closest(".felt")].map((each) => each.getBoundingClientRect());
  return words.scrollWidth <= words.clientWidth && box.left >= felt.left && box.right <= felt.right;
}"""
# With the page's clock run forward, the link would miss its heartbeats, reconnect and catch up.
DROP_LONG_TIMERS = """() => {
  const set = setTimeout;
  window.setTimeout = (then, ms) => (ms < 3000 ? set(then, ms) : 0);
}"""
WATCH_BANNERS = """() => {
  window.banners = [];
  const moments = document.querySelector(".moments");
  new MutationObserver(() => {
    if (moments.textContent) banners.push(moments.querySelector("span").textContent);
  }).observe(moments, {childList: true});
}"""


async def rename(guest, name):
    ok(await guest.ask("PATCH", "/v1/guests/me", json={"name": name}))


async def test_only_a_name_is_shortened_and_at_its_own_end(room, api, throws):
    throws("1 1 1 1 2 3", "4 4 4 2 3 6", "2 3 6")
    table = await api.game(3, rules={**QUICK, **NO_CLOCK})
    await rename(table.guests[1], LONG)
    await rename(table.guests[2], ARABIC)
    await table.play_until(lambda view: view["turn"]["seat"] == 1)
    phone = await room.at(table, settings={})
    last_turn = phone.page.locator("h1").get_by_text("s last turn")
    assert await last_turn.evaluate(IS_WHOLE)
    await expect(phone.page.locator(".who bdi").last).to_have_css("direction", "rtl")

    await table.move()
    view = await table.view()
    await phone.stop_clock()
    await phone.page.reload()
    await expect(phone.dice).to_have_count(6)
    await table.guests[1].do(
        table.id, type="roll", decision=view["turn"]["decision"], keep=[4, 4, 4]
    )
    await expect(phone.chosen).to_have_count(3)
    await phone.page.clock.run_for(2000)
    assert await phone.moment.get_by_text("loses 400").evaluate(IS_WHOLE)


async def test_a_laptop_lists_every_turn_and_forgets_an_erased_name(room, api, throws):
    throws("1 1 1 2 3 4", *[FARKLE] * 29)
    table = await api.game(rules=NO_CLOCK)
    for _ in range(29):
        await table.move()
    laptop = await room.at(table, 1, kind=LAPTOP)
    await table.move()
    await table.move()
    replay = await room.device(LAPTOP)
    await replay.visit(f"/replay/{table.id}?at=9999).")
    for device in (laptop, replay):
        turns = device.page.get_by_role("list", name="Turns so far").get_by_role("listitem")
        await expect(turns).to_have_count(30)
        await expect(turns.first).to_have_text("Ana banked 1,000, total 1,000")
        await expect(turns.last).to_be_in_viewport()
        await device.sees("Three pairs")
        assert await device.overflow() == (0, 0)
    assert await laptop.barriers() == []

    assert (await table.guests[0].ask("DELETE", "/v1/guests/me")).is_success
    for device in (laptop, replay):
        await expect(device.page.locator("body")).not_to_contain_text("Ana")
        assert "Ana" not in await device.page.content()


@pytest.mark.parametrize(
    ("bot_pace_ms", "pace", "rules"),
    [(0, "Relaxed", NO_CLOCK), (0, "Relaxed", {"turn_seconds": 600}), (1, "Instant", NO_CLOCK)],
    ids=["slower", "slower on a clock", "faster"],
)
async def test_a_change_of_pace_skips_no_turn(room, api, throws, bot_pace_ms, pace, rules):
    throws(*[FARKLE] * 6)
    table = await api.game(1, bots=["easy"] * 5, rules=rules, bot_pace_ms=bot_pace_ms)
    phone, received = await room.device(guest=table.guests[0], settings={"pace": "quick"}), []

    def note(frame):
        received.extend(json.loads(frame).get("events", []))

    phone.page.on("websocket", lambda socket: socket.on("framereceived", note))
    await phone.visit(f"/table/{table.id}")
    await phone.is_on("Your turn")
    await phone.press("Settings")
    await phone.page.get_by_label(pace).check()
    await phone.sees("but not in a rematch")
    await phone.press("Close")
    await phone.page.evaluate(WATCH_BANNERS)
    await phone.stop_clock()
    await phone.page.evaluate(DROP_LONG_TIMERS)
    await phone.press("Roll")
    await expect(phone.dice).to_have_count(6)
    await until(lambda: len(of_type(received, "farkled")) == 6)

    async def shown_to_the_end():
        await phone.page.clock.run_for(5000)
        return "Tap Roll" in await phone.advice.text_content()

    await until(shown_to_the_end)
    assert len(set(await phone.page.evaluate("banners"))) == 6
