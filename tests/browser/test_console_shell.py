"""Signing in to the console and out of it, and what every screen shares."""

from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from tests.support.console import go_to, rows, sign_in
from tests.support.devices import LAPTOP
from tests.support.players import ok

pytestmark = pytest.mark.slow

WRONG = "That is not an operator\u2019s token."
SET_HIDDEN = """(value) => {
  Object.defineProperty(document, "hidden", {value, configurable: true});
  document.dispatchEvent(new Event("visibilitychange"));
}"""


async def test_only_an_operator_signs_in_and_stays_until_signed_out_or_revoked(
    room, api, stack, operator
):
    device = await room.device(LAPTOP)
    device.ignore_errors("401")
    page, addresses = device.page, []
    page.on("request", lambda request: addresses.append(request.url))
    for wrong in ("operator-wrong", (await api.guest("Ana")).token, "\u05d0 b"):
        await page.goto("about:blank")
        await device.visit("/console/#/actions")
        await sign_in(device, wrong)
        await device.sees(WRONG)

    await sign_in(device, f" {operator.token} ")
    await device.is_on("Actions")
    await expect(rows(device, "Add operator")).to_contain_text("Olga")
    await page.reload()
    await device.sees("Signed in as Olga")
    await device.press("Sign out")
    await device.is_on("Sign in")
    assert await page.evaluate("sessionStorage.length") == 0

    await sign_in(device, operator.token)
    await go_to(device, "Tables")
    async with stack.staff("operator") as staff:
        await staff.revoke("Olga", by="the tests")
    await page.goto(f"{device.url}/console/#/actions")
    await device.sees("Your token no longer works.")
    await device.is_on("Sign in")
    assert not [address for address in addresses if operator.token in address]


async def test_the_console_rides_out_refusals_shows_the_notice_and_rests_while_hidden(
    room, api, operator
):
    table = await (await api.guest("Ana")).open()
    device = await room.device()
    device.ignore_errors("429", "503")
    page, asked = device.page, []
    await device.stop_clock()
    await device.visit("/console#/tables")
    limited = {"status": 429, "headers": {"Retry-After": "6"}}
    await page.route("**/operator/me", lambda route: route.fulfill(**limited), times=1)
    await sign_in(device, operator.token)
    await device.sees("Too many tries. Wait 6 seconds")
    await device.press("Sign in")
    await device.sees(table["code"])

    await page.route("**/operator/tables?*", lambda route: route.fulfill(status=503), times=1)
    await page.clock.run_for(5000)
    await device.sees("not available just now (error 503). What is below may be out of date.")
    await device.sees(table["code"])
    await device.press("Try again")
    await expect(page.get_by_text("may be out of date")).to_have_count(0)

    await page.evaluate(SET_HIDDEN, True)
    page.on("request", lambda request: asked.append(urlsplit(request.url).path))
    await page.clock.run_for(20_000)
    notice = {"message": "Back at noon", "closed": True}
    ok(await operator.ask("PUT", "/v1/operator/maintenance", json=notice))
    await page.evaluate(SET_HIDDEN, False)
    await device.sees("Closed to new games.")
    assert asked.count("/v1/notice") == 1
    await go_to(device, "Actions")
    await expect(page.locator(".banner")).to_contain_text("Back at noon")
