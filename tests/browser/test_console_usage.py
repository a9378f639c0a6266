"""The console's Usage and Dice screens."""

import csv

import pytest
from playwright.async_api import expect

from tenthousand.game.days import DAY_MS, day_at, opens_ms
from tests.support.console import barriers, go_to, open_console, rows
from tests.support.devices import NO_CLOCK
from tests.support.players import QUICK

pytestmark = pytest.mark.slow


def figure(device, label):
    return device.page.locator(".tile", has_text=label).locator(".figure")


async def test_an_operator_sees_how_many_played_yesterday_and_whether_the_dice_were_fair(
    stack, api, room, operator, tmp_path
):
    yesterday, today = (day_at(stack.clock() + days * DAY_MS) for days in (1, 2))
    stack.skip((opens_ms(yesterday) + DAY_MS // 2 - stack.clock()) / 1000)
    await (await api.game(3, rules=QUICK | NO_CLOCK, bots=["easy"])).finish()
    await (await api.guest("Only in a lobby")).open()
    stack.skip(DAY_MS / 1000)
    await api.game(2, rules=NO_CLOCK)

    device = await open_console(room, operator)
    page = device.page
    await go_to(device, "Usage")
    await expect(figure(device, "Players yesterday")).to_have_text("3")
    await expect(figure(device, "Players today")).to_have_text("2")
    await expect(rows(device)).to_have_count(30)
    await device.press("Last 7 days")
    await expect(rows(device)).to_have_count(7)
    plot = page.get_by_role("slider", name="People a day")
    await plot.press("ArrowLeft")
    await expect(plot).to_have_attribute("aria-valuetext", f"{yesterday}, Players 3, New guests 4")
    assert await barriers(device) == []

    device.ignore_errors("400")
    await page.get_by_label("To", exact=True).fill("2020-01-01")
    await device.sees("must not be after")
    await expect(plot).to_be_hidden()
    await page.get_by_label("To", exact=True).fill(today)
    await page.get_by_label("From").fill(yesterday)
    await expect(rows(device)).to_have_count(2)
    async with page.expect_download() as started:
        await device.press("Download CSV")
    download = await started.value
    assert download.suggested_filename == f"usage-{yesterday}-to-{today}.csv"
    await download.save_as(tmp_path / "usage.csv")
    sheet = csv.DictReader((tmp_path / "usage.csv").read_text().splitlines())
    days = [(row["day"], row["players"], row["games_finished"]) for row in sheet]
    assert days == [(yesterday, "3", "1"), (today, "2", "0")]

    await go_to(device, "Dice")
    await expect(figure(device, "Games")).to_have_text("1")
    dice = (await operator.ask("GET", "/v1/operator/dice")).json()["statistics"]
    await device.sees(dice["summary"])
    sixes = page.get_by_role("table", name="All throws").locator("tr", has_text="Face 6")
    await expect(sixes).to_contain_text("16.67%")
    await page.locator("summary", has_text="Easy bots").wait_for()
    assert await barriers(device) == []
