"""Announce, drain and reopen in the console, and what players see meanwhile."""

import pytest
from playwright.async_api import expect

from tests.support.console import barriers, give_reason, open_console
from tests.support.devices import HOST, NO_CLOCK
from tests.support.http_proxy import HttpProxy
from tests.support.players import QUICK, ok

pytestmark = pytest.mark.slow

MAINTENANCE = "/v1/operator/maintenance"
MESSAGE = "Back at 14:00. <img src=x onerror=alert(1)>"
LONGEST = ("We are moving to a new server, and expect to be back within the hour. " * 3)[:200]
POLL_MS = 10_000
WAKE = "document.dispatchEvent(new Event('visibilitychange'))"


def notice(device):
    return device.page.locator(".notice [aria-live]")


async def is_refused(device, button):
    await device.press(button)
    await expect(device.page.get_by_role("dialog")).to_contain_text(MESSAGE)
    await device.press("Close")
    device.ignore_errors("503")


async def test_an_operator_announces_drains_and_reopens(room, api, operator):
    table = await api.game(rules=QUICK | NO_CLOCK)
    playing, at_home = await room.at(table), await room.device()
    await at_home.page.clock.install()
    await at_home.visit("/")
    console = await open_console(room, operator, "maintenance")
    games_left = console.page.locator(".tile", has_text="Games left").get_by_role("link")

    await console.page.get_by_label("Message").fill(MESSAGE)
    await expect(console.page.locator(".notice")).to_have_text(MESSAGE)
    await console.press("Publish")
    await expect(notice(playing)).to_have_text(MESSAGE)
    await at_home.page.clock.fast_forward(POLL_MS)
    await expect(notice(at_home)).to_have_text(MESSAGE)
    await playing.press("Dismiss the notice")
    await expect(notice(playing)).to_be_empty()

    await console.page.get_by_label("Close to new games").check()
    await console.press("Publish")
    await expect(notice(playing)).to_have_text(f"Closed to new games: {MESSAGE}")
    await is_refused(at_home, "Play with friends")
    await at_home.press("Find a game")
    await at_home.is_on("Closed for maintenance")
    await expect(games_left).to_have_text("1")
    await table.finish()
    await is_refused(playing, "Rematch")
    await expect(games_left).to_have_text("0")
    await console.sees("Every game has ended")
    assert await barriers(console) == []

    await console.press("Reopen")
    await give_reason(console, "Done")
    await expect(console.page.get_by_label("Close to new games")).not_to_be_checked()
    await expect(notice(playing)).to_be_empty()
    await at_home.page.evaluate(WAKE)
    await expect(notice(at_home)).to_be_empty()
    await at_home.press("Try again")
    await at_home.sees("Looking for other players")
    await playing.press("Rematch")
    await playing.is_on("How to play")
    await expect(games_left).not_to_have_text("0")


@pytest.mark.parametrize("upgrades", ["pass", "strip"])
async def test_a_table_does_not_poll_and_drops_a_notice_that_it_missed_the_end_of(
    room, stack, api, operator, upgrades
):
    table = await api.game(bots=["easy"] * 4, rules=NO_CLOCK)
    await table.persons_turn()
    small = {"viewport": {"width": 320, "height": 454}, "is_mobile": True, "has_touch": True}
    async with HttpProxy(stack.url, upgrades) as proxy:
        phone = await room.at(table, kind=small, url=proxy.url.replace("127.0.0.1", HOST))
        phone.ignore_errors("WebSocket", "net::ERR")
        felt = phone.page.locator(".felt")
        before = await felt.bounding_box()
        ok(await operator.ask("PUT", MAINTENANCE, json={"message": LONGEST}))
        await expect(notice(phone)).to_have_text(LONGEST)
        await phone.page.wait_for_function(
            "top => document.querySelector('.felt').getBoundingClientRect().top === top",
            arg=before["y"],
        )
        proxy.cut()
        await phone.sees("Reconnecting")
        assert (await operator.ask("DELETE", MAINTENANCE)).is_success
        proxy.restore()
        await phone.page.evaluate(WAKE)
        await expect(notice(phone)).to_be_empty()
        assert proxy.count("/v1/notice") == 0
        await phone.page.close()
