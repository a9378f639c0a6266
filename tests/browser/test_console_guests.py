"""An operator finds a guest in the console, and bans or erases them."""

import json

import pytest
from playwright.async_api import expect

from tests.support.console import barriers, give_reason, go_to, open_console, rows
from tests.support.devices import PHONE
from tests.support.players import ok, refusal
from tests.support.rankings import TODAY, YESTERDAY, finish_todays_game, start_on_the_second_day

pytestmark = pytest.mark.slow

ABUSIVE = "<img src=x onerror=alert()> Rude"


@pytest.fixture
async def stack(idle_stack):
    return await start_on_the_second_day(idle_stack, winners=3)


async def test_an_abusive_name_is_found_on_the_ranking_and_its_guest_is_banned(room, api, operator):
    rude = await api.guest(ABUSIVE)
    table = await finish_todays_game(rude)
    player = await room.device(guest=await api.guest())
    ranked = player.page.locator(".ranking tbody th")
    others = [f"{rank}. Someone" for rank in (1, 2, 3)]
    await player.visit("/today")
    await expect(ranked).to_have_text([*others, f"4. {ABUSIVE}"])

    console = await open_console(room, operator, f"ranking?day={YESTERDAY}")
    await expect(rows(console)).to_have_count(3)
    await console.page.get_by_label("Day").fill(TODAY)
    await expect(rows(console)).to_have_count(4)
    assert await barriers(console) == []
    await console.page.get_by_role("link", name=ABUSIVE).click()
    game = rows(console, "Today\u2019s game").get_by_role("link")
    await expect(game).to_have_attribute("href", f"#/tables/{table}")
    await console.press("Ban…")
    await give_reason(console, "An abusive name")
    await console.sees("An abusive name")
    assert await barriers(console) == []

    await player.page.reload()
    await expect(ranked).to_have_text(others)
    assert refusal(await rude.post("/v1/tables", json={})) == (403, "banned")
    await go_to(console, "Ranking")
    await expect(console.page.get_by_label("Day")).to_have_value(TODAY)
    await expect(rows(console)).to_have_count(3)

    await go_to(console, "Guests")
    await console.page.get_by_label("Show").select_option("Banned")
    await expect(rows(console)).to_have_count(1)
    await console.page.get_by_role("link", name=ABUSIVE).click()
    await console.press("Lift ban…")
    await give_reason(console, "A mistake")
    await player.page.reload()
    await expect(ranked).to_have_text([*others, f"4. {ABUSIVE}"])


async def test_a_guest_is_searched_for_exported_and_erased_on_a_phone(room, api, operator):
    await api.guest("Ana")
    zoe = await api.guest("Zoë")
    for _ in range(21):
        await zoe.open()
    console = await open_console(room, operator, "guests", kind=PHONE)
    await expect(rows(console)).to_have_count(2)
    await console.page.get_by_label("Name or id").fill("OË")
    await expect(rows(console)).to_have_count(1)
    assert await barriers(console) == []
    await console.touch_on(console.page.get_by_role("link", name="Zoë"))
    await expect(rows(console)).to_have_count(20)
    await console.press("Older")
    await expect(rows(console)).to_have_count(1)

    async with console.page.expect_download() as saving:
        await console.press("Export")
    export = json.loads((await (await saving.value).path()).read_text())
    assert (export["name"], len(export["tables"])) == ("Zoë", 21)

    await console.press("Erase name…")
    await console.sees("This cannot be undone.")
    ok(await zoe.ask("PATCH", "/v1/guests/me", json={"name": "Saint"}))
    await give_reason(console, "Reported")
    await console.sees("No name")
    assert refusal(await zoe.ask("PATCH", "/v1/guests/me", json={"name": "Zoë"}))[1] == "invalid"
    await console.press("Erase guest…")
    await give_reason(console, "They asked")
    await console.is_on("Guests")
    await expect(rows(console)).to_have_count(1)
    await expect(rows(console)).to_contain_text("Ana")
    assert refusal(await zoe.ask("GET", "/v1/guests/me")) == (401, "unauthenticated")
