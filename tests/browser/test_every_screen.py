"""Walk through every screen. With TENK_SCREENSHOTS set to a folder, it keeps a picture of each."""

import os
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.devices import LAPTOP, PHONE
from tests.support.players import QUICK, Table, ok

pytestmark = pytest.mark.slow

SIDEWAYS = {**PHONE, "viewport": {"width": 640, "height": 360}}
LOOKS = {"phone": (PHONE, "light"), "laptop": (LAPTOP, "dark")}
FOLDER = os.environ.get("TENK_SCREENSHOTS")


async def inspect(device, look, screen):
    if FOLDER:
        await device.page.screenshot(path=Path(FOLDER) / f"{look}-{screen}.png", full_page=True)
    assert await device.barriers() == [], screen


@pytest.mark.parametrize("look", LOOKS)
async def test_the_screens_before_a_game_have_no_barrier(room, api, look):
    kind, scheme = LOOKS[look]
    device = await room.device(kind, color_scheme=scheme)
    for path, text in {
        "/": "Play with friends",
        "/bots": "How many bots",
        "/rules": "Common questions",
        "/today": "Nobody has finished",
        "/find": "Looking for other players",
    }.items():
        await device.visit(path)
        await device.sees(text)
        await inspect(device, look, path[1:] or "home")
    await device.press("Cancel")
    await device.sees("Play with friends")  # arriving there would close a dialog
    await device.press("Settings")
    await inspect(device, look, "settings")
    await device.press("Close")

    await device.press("Play with friends")
    await device.press("Add a bot")
    await device.sees("Medium bot")
    await device.press("More house rules")
    await inspect(device, look, "lobby")
    await device.press("Start the game")
    await device.is_on("How to play")
    await inspect(device, look, "briefing")

    table = await (await api.guest("Bo")).open()
    await device.visit(f"/join/{table['code']}")
    await device.is_on("Join Bo\N{RIGHT SINGLE QUOTATION MARK}s table")
    await inspect(device, look, "join")
    await device.press("Take a seat")
    await device.sees("Waiting for Bo")
    await inspect(device, look, "lobby-guest")
    await device.visit("/")
    await device.sees("Your games in progress")
    await inspect(device, look, "home-again")


@pytest.mark.parametrize("look", [*LOOKS, "sideways"])
async def test_six_seats_play_with_no_barrier_and_no_scrolling(room, api, throws, look):
    kind, scheme = LOOKS.get(look, (SIDEWAYS, "dark"))
    throws("1 1 1 5 5 5", "5 3 1 3 6 2", "2 3 4 6 6")
    bots = ["easy", "medium", "hard", "expert"]
    table = await api.game(bots=bots, rules={"hints": True, "turn_seconds": 0})
    ok(await table.guests[1].ask("PATCH", "/v1/guests/me", json={"name": "W" * 32}))
    device = await room.at(table, kind=kind, color_scheme=scheme)

    async def fits(screen):
        await inspect(device, look, screen)
        assert await device.overflow() == (0, 0), screen

    await fits("first-roll")
    await device.roll()
    await device.choose(0, 1, 2, 3, 4, 5)
    await device.press("Roll")
    await expect(device.advice).to_have_text("Tap the dice you want to keep.")
    await device.choose(1, 2)
    await fits("choosing")
    await device.press("Hint")
    await expect(device.advice).to_contain_text("%")
    await fits("hint")
    await device.press("This table")
    await fits("table-rules")


async def test_six_big_totals_fit_a_phone(room, api, throws):
    throws(*["1 1 1 1 1 1"] * 12)
    table = await api.game(3, bots=["easy"] * 3, rules={"target": 20_000, "turn_seconds": 0})
    await table.play_until(lambda view: view["seats"][4]["total"] > 10_000)
    phone = await room.at(table)
    await inspect(phone, "phone", "totals")
    cut = (
        "(parts) => parts.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.innerText)"
    )
    assert await phone.page.locator(".total").evaluate_all(cut) == []
    assert await phone.overflow() == (0, 0)


@pytest.mark.parametrize("look", LOOKS)
async def test_the_screens_after_a_game_have_no_barrier(room, api, look):
    kind, scheme = LOOKS[look]
    table = await api.game(people=1, preset="solo", bots=["easy", "hard"], rules=QUICK)
    await table.finish()
    device = await room.at(table, kind=kind, color_scheme=scheme)
    await device.press("Review the game")
    await device.sees("Luck and skill")
    await device.press("Check the dice")
    await device.sees("Every die checks out")
    await inspect(device, look, "ending")
    await device.press("Replay")
    await device.page.get_by_role("slider").press("End")
    await expect(device.moment).to_contain_text("win")
    await inspect(device, look, "replay")
    assert await device.overflow() == (0, 0)

    guest = table.guests[0]
    daily = ok(await guest.post("/v1/daily/table", json={"bot_pace_ms": 0}))["id"]
    await guest.do(daily, type="ready")
    await Table(api, daily, [guest], sealed=True).finish()
    await device.visit(f"/table/{daily}")
    await device.sees("Ranking")
    await inspect(device, look, "daily-ending")
