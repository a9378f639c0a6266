"""Signing in to the console and out of it, and what every screen shares."""

import pytest
from playwright.async_api import expect

from tests.support.console import go_to, rows, sign_in
from tests.support.devices import LAPTOP

pytestmark = pytest.mark.slow

WRONG = "That is not an operator\u2019s token."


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
