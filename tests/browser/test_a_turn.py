"""What a player sees and can do in a turn, on scripted dice."""

import json
from itertools import pairwise

import pytest
from playwright.async_api import expect

from tenthousand.game.times import to_ms
from tests.support.devices import LAPTOP, NO_CLOCK, centre
from tests.support.players import QUICK, ok

pytestmark = pytest.mark.slow

WATCH_THE_FELT = """() => {
  window.seen = [];
  const faces = (query) => [...document.querySelectorAll(query)].map((die) => die.dataset.face);
  new MutationObserver(() => {
    const dice = faces("dice-tray:not([inert]) .die:not([hidden])").join(" ");
    const kept = faces(".die[aria-pressed=true]").join(" ");
    const what = [dice, kept, document.querySelector(".moment b")?.textContent ?? ""].join("|");
    if (seen.at(-1)?.what !== what) seen.push({what, atMs: performance.now()});
  }).observe(document.querySelector(".felt"), {subtree: true, childList: true, attributes: true});
}"""
LET_TIME_PASS = """(ms) => {
  const now = performance.now();
  window.gone = ms;
  performance.now = () => now + gone;
}"""


async def test_two_dice_tapped_50_ms_apart_are_both_chosen(room, api, throws):
    throws("1 5 2 3 4 4")
    phone = await room.at(await api.game(rules=NO_CLOCK))
    await phone.roll()
    await expect(phone.chosen).to_have_count(0)
    one, five = await centre(phone.dice.nth(0)), await centre(phone.dice.nth(1))
    await phone.page.touchscreen.tap(*one)
    await phone.page.wait_for_timeout(50)
    await phone.page.touchscreen.tap(*five)
    await expect(phone.chosen).to_have_count(2)
    await expect(phone.page.locator(".worth")).to_have_text("+150")
    for _ in range(3):
        await phone.page.touchscreen.tap(*five)
    await expect(phone.page.locator(".worth")).to_have_text("+100")


async def test_each_step_of_a_bot_is_shown_and_its_farkle_can_be_read(room, api, throws):
    throws("2 2 3 3 4 6", "1 2 2 3 4 6", "2 3 3 4 6", "1 1 1 2 3 4")
    table = await api.game(1, preset="solo", bots=["easy", "easy"])
    phone = await room.at(table, settings={})
    await phone.page.evaluate(WATCH_THE_FELT)
    await phone.press("Roll")
    await phone.sees("Easy bot 2 banks 1,000")
    await phone.is_on("Your turn")

    seen = await phone.page.evaluate("seen")
    shown = [step["what"] for step in seen if step["what"] != "||"]
    assert shown == [
        "2 2 3 3 4 6||",
        "2 2 3 3 4 6||Farkle!",
        "1 2 2 3 4 6||",
        "1 2 2 3 4 6|1|",
        "2 3 3 4 6||",
        "2 3 3 4 6||Farkle!",
        "1 1 1 2 3 4||",
        "1 1 1 2 3 4|1 1 1|",
        "1 1 1 2 3 4|1 1 1|+1,000",
    ]
    # A timer never fires early, so a slow machine cannot fail this.
    for step, following in pairwise(seen):
        if step["what"].endswith("Farkle!"):
            assert following["atMs"] - step["atMs"] > 1200


@pytest.mark.parametrize("wrong_by_ms", [90_000, -90_000], ids=["fast", "slow"])
async def test_the_countdown_starts_at_15_s_whatever_the_phones_clock(room, api, wrong_by_ms):
    table = await api.game(1, preset="solo", bots=["easy"], rules={"turn_seconds": 600})
    phone = await room.device(guest=table.guests[0])
    phones_s = (room.stack.clock() + wrong_by_ms) / 1000
    await phone.page.clock.install(time=phones_s - 60)
    await phone.page.clock.pause_at(phones_s)
    views = []
    phone.page.on("websocket", lambda socket: socket.on("framereceived", lambda f: views.append(f)))
    await phone.visit(f"/table/{table.id}")
    await phone.is_on("Your turn")
    view = json.loads(views[0])["table"]
    left_ms = to_ms(view["turn"]["deadline"]) - to_ms(view["now"])

    # The page's timers stand still, and only its own count of the time that passes moves.
    timer = phone.page.locator("count-down")
    await phone.page.evaluate(LET_TIME_PASS, left_ms - 15_100)
    await phone.page.clock.run_for(200)
    await expect(timer).to_be_hidden()
    await phone.page.evaluate("gone += 200")
    await phone.page.clock.run_for(200)
    await expect(timer).to_have_text("15 s")
    await phone.sees("You have 15 s left.")


async def test_the_die_that_was_chosen_is_the_one_kept_and_the_focus_stays(room, api, throws):
    throws("5 2 3 4 4 5", "1 1 2 3 4")
    laptop = await room.at(await api.game(rules={**NO_CLOCK, "opening": 0}), kind=LAPTOP)
    await laptop.roll()
    await laptop.tab_to("Die 6")
    for key in ("6", "Space"):
        await laptop.page.keyboard.press(key)
    await laptop.next_move()
    await expect(laptop.dice.first).to_be_focused()
    await laptop.page.evaluate(WATCH_THE_FELT.replace("die.dataset.face", "die.textContent[4]"))
    for key in ("2", "b"):
        await laptop.page.keyboard.press(key)
    await laptop.is_on("Bo\N{RIGHT SINGLE QUOTATION MARK}s turn")
    assert "1 2 3 4 5|2|+150" in [step["what"] for step in await laptop.page.evaluate("seen")]


async def test_bank_says_how_many_points_are_missing(room, api, throws):
    throws("4 4 4 5 2 3", "5 2")
    phone = await room.at(await api.game(1, preset="solo", bots=["easy"]))
    await phone.roll()
    await phone.choose(0, 1, 2, 3)
    bank = phone.control("Bank")
    await expect(bank).to_contain_text("needs 50 more")
    await phone.touch_on(bank, even_if_off=True)
    await expect(phone.advice).to_contain_text("You need 500 to bank: 50 more.")
    await phone.roll()
    await expect(phone.page.locator(".kept [role=img]")).to_have_accessible_name("4 4 4 5")
    await expect(phone.page.locator(".stake b")).to_have_text("450")
    await phone.choose(0)
    await phone.press("Bank 500")
    await expect(phone.page.locator(".total").first).to_have_text("500")


async def test_strays_go_back_in_classic_and_are_explained_in_solo(room, api, throws):
    throws("3 3 3 3 4 4", "1 2", "3 3 3 3 4 4")
    classic = await room.at(await api.game(rules=NO_CLOCK))
    await classic.roll()
    await classic.choose(*range(6))
    await expect(classic.page.locator("[data-mark=stray] .tag")).to_have_text(["goes back"] * 2)
    assert await classic.roll() == [1, 2]
    await classic.sees("Going back: 4, 4.")

    solo = await room.at(await api.game(1, preset="solo", bots=["easy"]))
    await solo.roll()
    await solo.choose(0)
    await expect(solo.advice).to_have_text("That die scores nothing by itself.")
    await solo.choose(*range(1, 6))
    await solo.touch_on(solo.control("Roll"), even_if_off=True)
    await expect(solo.advice).to_contain_text("Every die you keep must score. Put back the 4 and 4")
    assert [frame["keep"] for frame in solo.sent if frame["type"] == "roll"] == [[]]


async def test_a_hint_marks_its_dice_and_gives_its_reason_where_hints_are_on(room, api, throws):
    throws("2 1 3 1 1 4")
    phone = await room.at(await api.game(1, preset="solo", bots=["easy"]))
    await phone.roll()
    await phone.press("Hint")
    await expect(phone.page.locator(".die.hinted[data-face='1']")).to_have_count(3)
    await expect(phone.advice).to_contain_text("%")

    classic = await room.at(await api.game(rules=NO_CLOCK))
    await expect(classic.control("Hint")).to_have_count(0)


async def test_the_final_round_warns_of_a_losing_bank_and_a_tie_is_shared(room, api, throws):
    throws("1 1 1 1 2 3", "1 1 1 5 5 5", "5 5 5 2 3 4")
    table = await api.game(rules={**QUICK, **NO_CLOCK})
    ana, bo = await room.at(table, 0), await room.at(table, 1)
    await ana.make({"dice": await ana.roll()})
    await expect(bo.page.locator(".goal")).to_have_text("Beat 2,000")
    await bo.next_move()
    await bo.roll()
    await bo.choose(*range(6))
    await bo.is_on("Your last turn")
    await expect(bo.advice).to_contain_text("You need 500 more to draw level.")
    await bo.press("Bank")
    await bo.sees("You would end on 1,500, which is 500 short of 2,000.")
    await bo.press("Keep playing")
    await ana.page.evaluate(WATCH_THE_FELT)
    await bo.make({"dice": await bo.roll()})
    await ana.is_on("You and Bo share the win!")
    await bo.is_on("You and Ana share the win!")
    moments = [step["what"].split("|")[2] for step in await ana.page.evaluate("seen")]
    assert moments[-1] == "You and Bo share the win!"


async def test_names_stay_text_on_every_screen(room, api, throws):
    names = ["<b>Zoë</b>", "=1+1", "李雷"]
    table = await api.game(3, rules={**QUICK, **NO_CLOCK})
    for guest, name in zip(table.guests, names, strict=True):
        ok(await guest.ask("PATCH", "/v1/guests/me", json={"name": name}))
    watcher = await room.device()
    lobby = await table.guests[0].open()
    await watcher.visit(f"/join/{lobby['code']}")
    await watcher.sees("At the table: <b>Zoë</b>.")
    await watcher.press("Just watch")
    await expect(watcher.page.locator(".seats .grow")).to_have_text(names[:1])

    await watcher.visit(f"/table/{table.id}")
    await expect(watcher.page.locator(".who")).to_have_text(names)
    await watcher.sees("You are watching.")
    throws("1 1 1 1 2 3", "2 2 3 3 4 6", "2 2 3 3 4 6")
    await table.finish()
    await watcher.is_on("<b>Zoë</b> wins!")
    await watcher.press("Review the game")
    await expect(watcher.page.locator("tbody th")).to_have_text(names)
    await watcher.press("Replay")
    await expect(watcher.page.locator(".who")).to_have_text(names)
