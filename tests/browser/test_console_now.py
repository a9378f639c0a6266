"""The console's first screen shows the load, and names a fault."""

import re

import pytest
from playwright.async_api import expect

from tests.support.console import barriers, open_console, rows

pytestmark = pytest.mark.slow


async def test_now_shows_the_load_and_names_faults(api, stack, room, operator):
    table = await api.game(rules={"turn_seconds": 0})
    device = await open_console(room, operator)
    page = device.page
    verdict = page.locator("[role=status] .banner")

    def tile(label):
        return page.locator(".tile", has_text=label).locator(".figure")

    await expect(verdict).to_have_text("Healthy")
    async with api.socket(table.id, token=table.guests[0].token):
        await table.move()
        await expect(tile("Players connected")).to_have_text("1")
    await expect(tile("Live tables")).to_have_text("1")
    await expect(tile("Median wait")).to_have_text(re.compile(r"\d ms"))
    await expect(rows(device, "64 100%")).to_have_count(1)
    await expect(rows(device, "Gateway")).to_have_count(1)

    plot = page.get_by_role("slider", name="Live tables")
    await plot.hover(position={"x": 1, "y": 1})
    await expect(plot).to_have_attribute("aria-valuenow", "0")
    await plot.press("ArrowRight")
    await expect(plot).to_have_attribute("aria-valuenow", "1")
    await plot.press("End")
    await expect(plot).to_have_attribute("aria-valuetext", re.compile("UTC, Tables 1$"))

    await stack.stop("bots")
    await stack.sql.execute("DELETE FROM wake_ups")
    await expect(verdict.locator("b")).to_have_text("Not healthy: Bot workers, Tables")
    await expect(page.locator(".checks li", has_text="Bot workers")).to_have_text(
        re.compile("WRONG.*0 answering")
    )
    assert await barriers(device) == []
    await device.press("Show 1 stuck table")
    await expect(page).to_have_url(re.compile(r"#/tables\?stuck=1$"))
