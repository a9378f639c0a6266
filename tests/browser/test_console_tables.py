"""An operator's jobs with tables, in the console."""

import asyncio
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.console import give_reason, go_to, open_console, rows
from tests.support.devices import NO_CLOCK
from tests.support.players import QUICK, Table, ok

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=alert(1)>"
PAGE_ROWS = 50


async def test_an_operator_finds_watches_pauses_verifies_and_downloads_a_game(room, api, operator):
    await (await api.guest("Cy")).open()
    table = await api.game(rules=QUICK | NO_CLOCK)
    ok(await table.guests[0].ask("PATCH", "/v1/guests/me", json={"name": HOSTILE}))
    code = (await table.view())["code"]
    device = await open_console(room, operator, "tables")
    page = device.page
    await expect(rows(device)).to_have_count(2)
    await page.get_by_label("Code, id or player").fill(code.lower())
    await expect(rows(device)).to_have_count(1)
    await expect(rows(device)).to_contain_text(HOSTILE)
    await device.press(code)
    await device.is_on(f"Table {code}")
    guest_link = rows(device).get_by_role("link", name=HOSTILE)
    await expect(guest_link).to_have_attribute("href", f"#/guests/{table.guests[0].id}")

    await guest_link.focus()
    await page.locator(".facts .id").first.evaluate("(id) => getSelection().selectAllChildren(id)")
    dice = (await table.with_dice_on_show())["turn"]["dice"]
    shown = page.locator(".on-show").get_by_role("img")
    await expect(shown).to_have_accessible_name(" ".join(map(str, dice)))
    await device.sees(f"rolls {', '.join(map(str, dice))}.")
    await expect(guest_link).to_be_focused()
    assert await page.evaluate("String(getSelection())") == table.id
    await expect(page.locator("img")).to_have_count(0)

    await device.press("Pause")
    await give_reason(device, "A dispute")
    await device.sees("Paused: A dispute")
    await device.press("Verify")
    await device.sees("Unfinished, but sound so far.")
    await device.press("Resume")
    await give_reason(device, "Settled")
    await table.finish()
    await device.sees("Winner")
    await device.press("Verify")
    await device.sees("The committed seed gives all")
    async with page.expect_download() as download:
        await device.press("Download log")
    saved = await asyncio.to_thread(Path(await (await download.value).path()).read_bytes)
    assert saved == (await api.http.get(f"/v1/tables/{table.id}/events")).content

    await go_to(device, "Actions")
    await expect(rows(device).first).to_contain_text("OlgaResume")
    await rows(device, "A dispute").get_by_role("link").click()
    await device.is_on(f"Table {code}")


async def test_stuck_tables_are_listed_first_and_a_sealed_one_is_watched_and_closed(
    room, api, stack, operator
):
    ana = await api.guest("Ana")
    daily = ok(await ana.post("/v1/daily/table", json={"bot_pace_ms": 0}))["id"]
    stuck = await ana.open()
    for _ in range(PAGE_ROWS // 5):
        guest = await api.guest("Bo")
        await asyncio.gather(*(guest.open() for _ in range(5)))
    await stack.sql.execute("DELETE FROM wake_ups WHERE table_id = $1", stuck["id"])

    device = await open_console(room, operator, "tables?stuck=1")
    device.ignore_errors("400", "404")
    page = device.page
    await expect(rows(device)).to_have_count(1)
    await page.get_by_label("Only stuck").uncheck()
    await expect(rows(device)).to_have_count(PAGE_ROWS)
    await expect(rows(device).first).to_contain_text(f"{stuck['code']}Stuck")
    await device.press("Next")
    await expect(rows(device)).to_have_count(2)
    await device.press(daily)

    await ana.do(daily, type="ready")
    await Table(api, daily, [ana], sealed=True).with_dice_on_show()
    await device.sees("Ana rolls")
    await device.press("Close")
    await page.get_by_label("Reason").fill(" ")
    await device.press("Close table")
    await device.sees("A reason is one line")
    await give_reason(device, "A test")
    await device.sees("Closed (operator): A test")
    await expect(device.control("Close")).to_have_count(0)

    await page.go_back()
    await device.sees("51\u201351")
    await device.visit(f"/console#/tables/{stuck['code']}")
    await device.sees("None, so it is stuck")
    await device.visit("/console#/tables/nothing")
    await device.sees("There is no such table")
