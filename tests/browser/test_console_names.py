"""The console's queue of reports, and its list of forbidden words."""

import pytest
from playwright.async_api import expect

from tests.support.console import barriers, give_reason, go_to, open_console, rows
from tests.support.players import ok, refusal

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>"


async def test_an_operator_clears_the_queue_and_forbids_a_word(room, api, operator):
    ana = await api.guest("Ana")
    table = (await ana.open())["id"]
    rude, marked, fine = [await api.guest(name) for name in ("Big Rat", MARKUP, "Cassie")]
    for guest in (rude, marked, fine):
        await guest.do(table, type="join")
        await ana.post(f"/v1/tables/{table}/reports", json={"name": guest.name})
    ok(await rude.ask("PATCH", "/v1/guests/me", json={"name": "Angel"}))

    device = await open_console(room, operator, "reports")
    page = device.page
    await expect(rows(device, "Big Rat")).to_contain_text("Now called Angel")
    await expect(page.get_by_role("link", name=MARKUP)).to_have_attribute(
        "href", f"#/guests/{marked.id}"
    )
    assert await barriers(device) == []
    decisions = (
        ("Big Rat", "Ban", "Abuse"),
        (MARKUP, "Erase name", "Spam"),
        ("Cassie", "Dismiss", ""),
    )
    for name, decision, reason in decisions:
        await device.touch_on(rows(device, name).get_by_role("button", name=decision))
        await give_reason(device, reason)
        await expect(rows(device, name)).to_have_count(0)
    await device.sees("No report is waiting.")

    await go_to(device, "Forbidden words")
    device.ignore_errors("400")
    words = page.get_by_label("Words, one on each line")
    await words.fill("rat\n\nw*asel")
    await device.press("Save")
    await device.sees("Line 3 has a star inside it.")
    await words.fill("rat\n\n *weasel* ")
    for name, verdict in (("Pirate", "Pirate is allowed."), ("R4T", "R4T is forbidden by rat")):
        await page.get_by_label("Name", exact=True).fill(name)
        await device.press("Try")
        await device.sees(verdict)
    assert await barriers(device) == []
    await go_to(device, "Reports")
    await go_to(device, "Forbidden words")
    await device.sees("Not saved")
    await page.get_by_label("Reason").fill("Rodents")
    await device.press("Save")
    await device.sees("2 words in force")
    await expect(words).to_have_value("rat\n*weasel*")

    assert refusal(await api.http.post("/v1/guests", json={"name": "R4T"})) == (400, "invalid")
    actions = ok(await operator.ask("GET", "/v1/operator/actions?limit=4"))["actions"]
    assert [(a["action"], a["target"], a["reason"]) for a in reversed(actions)] == [
        ("ban", rude.id, "Abuse"),
        ("erase_name", marked.id, "Spam"),
        ("dismiss_reports", fine.id, None),
        ("set_words", "site", "Rodents"),
    ]
